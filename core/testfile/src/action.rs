//! An action as it is written.

use crate::placeholder;
use kit_util::json;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, value::RawValue};
use serde_with::skip_serializing_none;
use ts_rs::TS;

/// With its placeholders still in it.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, TS)]
#[ts(optional_fields)]
pub struct SavedAction {
    pub primitive: String,
    #[serde(default = "no_arguments")]
    #[ts(type = "object")]
    pub args: Value,
    /// With `target`, what release 0.1.0 kept in place of `evidence`.
    #[ts(skip)]
    pub fallbacks: Option<Value>,
    #[ts(skip)]
    pub target: Option<Value>,
    pub opts: Option<ActionOptions>,
    pub description: Option<String>,
    /// Where this action's secrets may go, if not to the origin of `base_url`.
    pub secret_origin: Option<String>,
    /// The `id` of its record under `## Evidence`.
    pub evidence: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, TS)]
#[ts(optional_fields)]
pub struct ActionOptions {
    pub timeout_ms: Option<u32>,
}

fn no_arguments() -> Value {
    Map::new().into()
}

/// Visits a written action, and a branch's condition and all that is in its arms.
pub fn walk(primitive: &str, args: &mut Value, visit: &mut impl FnMut(&str, &mut Value)) {
    visit(primitive, args);
    if primitive != "branch" {
        return;
    }
    if let Some(condition) = args.get_mut("condition") {
        visit("wait_until", condition);
    }
    for arm in ["then", "else"] {
        for action in args.get_mut(arm).and_then(Value::as_array_mut).into_iter().flatten() {
            let primitive = action["primitive"].as_str().unwrap_or_default().to_owned();
            if let Some(args) = action.get_mut("args") {
                walk(&primitive, args, visit);
            }
        }
    }
}

/// One of the actions in a written branch's arms, counted from 0 through `then` and on through `else`.
pub fn in_arms(action: &mut Value, index: usize) -> Option<&mut Value> {
    let in_then = action["args"]["then"].as_array().map_or(0, Vec::len);
    let (arm, index) = index.checked_sub(in_then).map_or(("then", index), |rest| ("else", rest));
    action.get_mut("args")?.get_mut(arm)?.get_mut(index)
}

impl SavedAction {
    pub fn new(primitive: String, args: Value) -> Self {
        Self { primitive, args, ..Self::default() }
    }

    pub(crate) fn holds_secret(mut self) -> bool {
        let mut is_found = false;
        json::edit_strings(&mut self.args, &mut |text| is_found |= placeholder::has_secret(text));
        is_found
    }

    pub(crate) fn used_files(mut self) -> Vec<String> {
        let mut files = Vec::new();
        walk(&self.primitive, &mut self.args, &mut |primitive, args| {
            files.extend(args["file"].as_str().filter(|_| primitive == "use").map(String::from));
        });
        files
    }

    pub(crate) fn uploads(mut self) -> bool {
        let mut is_found = false;
        walk(&self.primitive, &mut self.args, &mut |primitive, _| is_found |= primitive == "upload");
        is_found
    }
}

/// An action that is kept as its text until it runs. As a tree it would take ten times the memory.
#[derive(Debug)]
pub struct StoredAction(Box<RawValue>);

impl StoredAction {
    pub(crate) fn check(text: &RawValue, tree: Value) -> Result<Self, String> {
        json::decode::<SavedAction>(tree).map(|_| Self(text.to_owned()))
    }

    pub fn read(&self) -> SavedAction {
        json::parse::<Value>(self.0.get()).ok().and_then(|tree| json::decode(tree).ok()).unwrap_or_default()
    }
}
