//! Results as an HTML page or as JUnit XML, whatever ran them.

mod junit;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema, TS)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum Status {
    Pass,
    Fail,
    #[default]
    Error,
}

pub struct Report {
    pub title: String,
    pub cases: Vec<Case>,
}

#[derive(Default)]
pub struct Case {
    pub name: String,
    /// A region, or an agent.
    pub group: Option<String>,
    pub status: Status,
    pub duration_ms: u64,
    pub message: Option<String>,
    pub details: Option<Value>,
}
