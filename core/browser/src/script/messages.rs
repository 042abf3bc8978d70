//! What the injected script is asked, and what it answers.

use crate::{
    identity::{Candidate, Identity},
    locate::{Locator, Part},
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// An option of a `<select>`. A bare string is its value or else its label.
#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(untagged, deny_unknown_fields, expecting = "expected a string, {value}, {label}, {index} or an array of these")]
pub enum Choice {
    Text(String),
    Value { value: String },
    Label { label: String },
    Index { index: u32 },
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, TS)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, PartialEq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Gesture {
    Hover,
    Click,
    Keys,
}

/// What to make ready, or do, once the element is found.
#[derive(Clone, Copy, Serialize, TS)]
#[serde(tag = "to", rename_all = "snake_case")]
pub enum Intent<'a> {
    Find,
    Point { gesture: Gesture, attempt: u32 },
    Toggle { checked: bool, attempt: u32 },
    Focus,
    Fill,
    Select { choices: &'a [Choice] },
    Upload { count: usize },
    Outline,
    Identify { is_acted_on: bool },
}

#[derive(Serialize, TS)]
#[serde(tag = "call", rename_all = "snake_case")]
pub enum Call<'a> {
    Look {
        path: &'a [Part],
        intent: Intent<'a>,
    },
    /// Where each of these routes leads.
    Survey {
        scope: &'a [Part],
        routes: &'a [Locator],
        is_acted_on: bool,
    },
    /// A look at one of the latest survey's candidates, for as long as `path` matches nothing.
    Adopt {
        path: &'a [Part],
        index: usize,
        intent: Intent<'a>,
    },
    PassThrough {
        point: Point,
    },
    SetPicked {
        value: &'a str,
    },
    ConfirmToggle {
        path: &'a [Part],
        checked: bool,
    },
    Shield {
        gesture: Gesture,
    },
    Lower,
    /// Answered with `Field` by the document that keys would go to.
    Focused,
    Settle {
        always_frame: bool,
        next: Option<&'a [Part]>,
    },
}

#[derive(Debug, PartialEq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FieldKind {
    Text,
    Password,
    Number,
    Picked,
}

#[derive(Debug, Deserialize, TS)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Look {
    /// The search goes on in a frame, without the first `used` parts.
    Frame {
        used: usize,
        visible: bool,
    },
    Missing {
        part: usize,
    },
    Ambiguous {
        part: usize,
        count: usize,
        first: Vec<String>,
    },
    NoOption {
        wanted: String,
        present: Vec<String>,
    },
    Blocked {
        reason: String,
    },
    Unfit {
        reason: String,
    },
    Invalid {
        reason: String,
    },
    Moving {
        element: String,
    },
    Replaced,
    Closing,
    Found {
        element: String,
        visible: bool,
    },
    Field {
        kind: FieldKind,
        origin: String,
    },
    Outline {
        nodes: Vec<OutlineNode>,
    },
    Ready {
        #[ts(optional)]
        point: Option<Point>,
    },
    Identified {
        target: Box<Identity>,
        fallbacks: Vec<Locator>,
    },
    Surveyed {
        candidates: Vec<Candidate>,
        /// For each route, positions among the candidates.
        matches: Vec<Vec<usize>>,
    },
    Done,
}

#[derive(Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum OutlineNode {
    Text { depth: usize, text: String },
    Frame { depth: usize, index: usize },
    Element { depth: usize, role: String, name: String, states: Vec<String>, properties: Vec<(String, String)> },
}

/// Where the first event of an input arrived.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "landed", rename_all = "snake_case")]
pub enum Landing {
    OnTarget,
    Elsewhere { on: String },
}

#[test]
fn the_injected_script_has_current_types() {
    let declarations = kit_util::typescript::Declarations::default().with::<Call>().with::<Look>().with::<Landing>();
    declarations.assert_committed("core/browser/injected/generated.d.ts");
}
