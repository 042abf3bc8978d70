//! What `injected/hand.ts` tells of a person's input, and what passes to and from `injected/toolbar.ts`.

use super::messages::{Point, Timers};
use crate::{
    identity::{Candidate, Identity, Purpose, complete},
    locate::Locator,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Deserialize, TS)]
#[serde(tag = "report", rename_all = "snake_case")]
pub enum Report {
    Deed {
        deed: Box<Deed>,
        scene: Box<Scene>,
        /// Whether the last one has turned out to be only the start of this, as a click is of a drag.
        replaces_last: bool,
    },
    Released,
    DoubleClick,
    /// From outside the browser. No step can do that.
    DroppedFiles,
    /// The pointer has come into a frame.
    Entered,
    /// The page itself is moving in the history.
    Traversed,
}

#[derive(Deserialize, TS)]
#[serde(tag = "did", rename_all = "snake_case")]
pub enum Deed {
    Hover,
    Click { button: String, modifiers: Vec<String>, position: Option<Point>, only_focuses: bool },
    Drag { to: Box<Subject>, position: Point, to_position: Point },
    Toggle { checked: bool },
    Fill { value: String },
    Type { text: String },
    Press { key: String, only_focuses: bool },
    Select { labels: Vec<String> },
    Upload { count: usize },
    Pick { locator: Locator, facts: Facts },
}

/// What a picked element shows, as `expect` takes it.
#[serde_with::skip_serializing_none]
#[derive(Default, PartialEq, Deserialize, Serialize, TS)]
#[ts(optional_fields)]
pub struct Facts {
    text: Option<String>,
    value: Option<String>,
    checked: Option<bool>,
}

/// The page just before it handled the input.
#[derive(Default, Deserialize, TS)]
pub struct Scene {
    /// The same for as long as the element lives.
    pub element: String,
    /// None for keys that follow the focus.
    pub subject: Option<Subject>,
    pub is_password: bool,
    pub origin: String,
    pub timers: Timers,
    /// None in a frame.
    pub texts: Option<Vec<ShownText>>,
}

#[derive(Deserialize, TS)]
pub struct Subject {
    pub locator: Locator,
    purpose: Purpose,
    /// The element, and then those like it.
    candidates: Vec<Candidate>,
}

impl Subject {
    /// `redact` takes secrets out of what the page says.
    pub fn identity(mut self, typed: &[String], redact: impl Fn(&mut Candidate)) -> Option<Identity> {
        self.candidates.iter_mut().for_each(redact);
        (!self.candidates.is_empty()).then(|| complete(&self.candidates, &self.locator, self.purpose, typed))
    }
}

#[derive(Clone, Deserialize, TS)]
pub struct ShownText {
    pub text: String,
    pub is_notice: bool,
    pub is_heading: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, TS)]
pub struct ToolbarView {
    pub steps: Vec<String>,
    pub suggestions: Vec<String>,
    pub message: String,
    pub is_picking: bool,
    pub is_busy: bool,
}

#[derive(Deserialize, TS)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum ToolbarCommand {
    Undo,
    Pick,
    Suggest,
    Accept { index: usize },
    Finish,
}
