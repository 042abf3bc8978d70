//! What the injected script is asked, and what it answers.

use super::sight::{Holdings, Sight};
use crate::{
    identity::{Candidate, Identity, Purpose},
    locate::{Locator, Part},
};
use schemars::JsonSchema;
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

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, PartialEq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Gesture {
    Hover,
    Click,
    Drag,
    /// The end of a drag that is called off, which must not count as a click.
    Release,
    Keys,
}

/// When a drag's destination is looked at.
#[derive(Clone, Copy, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DropStage {
    /// Before the press, so nothing may scroll.
    Survey,
    /// It was in reach before the press. What covers it now is what is being dragged.
    Follow,
    Reach,
}

/// What to make ready, or do, once the element is found.
#[derive(Clone, Copy, Serialize, TS)]
#[serde(tag = "to", rename_all = "snake_case")]
pub enum Intent<'a> {
    Find,
    Point { gesture: Gesture, position: Option<Point>, attempt: u32 },
    Drop { position: Option<Point>, stage: DropStage, attempt: u32 },
    Toggle { checked: bool, attempt: u32 },
    Focus,
    Press,
    Fill,
    Select { choices: &'a [Choice] },
    Upload { count: usize, attempt: u32 },
    Inspect { attribute: Option<&'a str> },
    Count,
    Wheel { is_sideways: bool },
    Outline,
}

/// Asks for what a path matches, described.
#[derive(Serialize, TS)]
pub struct Survey<'a> {
    pub path: &'a [Part],
    pub purpose: Purpose,
    /// Adds the other elements that could be this one.
    pub like: Option<&'a Identity>,
    pub describes_rows: bool,
}

/// What an assertion may ask of an element.
#[derive(Debug, Deserialize, TS)]
pub struct Inspection {
    pub element: String,
    pub is_shown: bool,
    pub is_password: bool,
    pub text: String,
    /// None for what is not a field.
    pub value: Option<String>,
    /// As `aria-checked` has it. None for what cannot be checked.
    pub checked: Option<String>,
    pub is_enabled: bool,
    pub attribute: Option<String>,
}

#[derive(Debug, Deserialize, TS)]
pub struct Comparison {
    pub expected_size: (u32, u32),
    pub found_size: (u32, u32),
    pub changed_count: u32,
    /// A PNG in base64, if one was asked for.
    pub illustration: String,
}

/// The short timers that input has started.
#[derive(Debug, Default, Deserialize, TS)]
pub struct Timers {
    /// The longest delay among those that have fired since the last time of asking.
    pub longest_fired: u32,
    /// The delay of each other one, and the time that it has left.
    pub pending: Vec<(u32, u32)>,
}

#[derive(Serialize, TS)]
#[serde(tag = "call", rename_all = "snake_case")]
pub enum Call<'a> {
    Look {
        path: &'a [Part],
        intent: Intent<'a>,
    },
    Survey(Survey<'a>),
    /// A look at one of the latest survey's candidates.
    Adopt {
        index: usize,
        intent: Intent<'a>,
    },
    /// A locator that leads to one of them.
    Route {
        index: usize,
        scope: &'a [Part],
    },
    /// Some fixed texts of the page, or else those `among` these that it shows.
    Landmarks {
        among: Option<&'a [String]>,
    },
    Title,
    /// Of two PNGs in base64.
    Compare {
        expected: &'a str,
        found: &'a str,
        illustrates: bool,
    },
    FollowWheel {
        awaits_redraw: bool,
    },
    Timers,
    /// The page for a model. New refs count from `first_ref`.
    Sights {
        first_ref: u32,
    },
    /// A locator that leads to a ref's element, which is then held.
    RouteToRef {
        r#ref: u32,
        /// For an element whose text is meant to differ in the next run.
        ignores_text: bool,
    },
    Holdings,
    PassThrough {
        point: Point,
    },
    SetPicked {
        value: &'a str,
    },
    /// `Done` if the held editor took it. If not, the keys that follow are guarded.
    Paste {
        text: &'a str,
    },
    /// Guards further keys to the held editor.
    GuardEditor,
    ConfirmText {
        text: &'a str,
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
    Editor,
    /// An editor that draws only a part of its text, and tells the whole once that is selected.
    CodeEditor,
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
        is_any_shown: bool,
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
    /// A box of three states has gone to the other one that is not wanted.
    HalfToggled,
    Surveyed {
        candidates: Vec<Candidate>,
        match_count: usize,
    },
    Route {
        locator: Locator,
    },
    Texts {
        texts: Vec<String>,
    },
    Inspected(Inspection),
    Counted {
        count: u32,
    },
    Compared(Comparison),
    /// `extent` is how much of what will scroll is in view.
    Aimed {
        point: Point,
        extent: f64,
    },
    Scrolled {
        has_moved: bool,
    },
    Timers(Timers),
    Sights {
        nodes: Vec<Sight>,
        unused_ref: u32,
    },
    Holdings(Holdings),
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
