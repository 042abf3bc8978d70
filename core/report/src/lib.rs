//! Results as an HTML page or as JUnit XML, whatever ran them.

mod html;
mod junit;

pub use html::shell;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;
use ts_rs::TS;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema, TS)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
#[ts(rename = "Verdict")]
pub enum Status {
    Pass,
    Fail,
    #[default]
    Error,
}

#[derive(Deserialize)]
pub struct Report {
    pub title: String,
    pub cases: Vec<Case>,
}

/// In JSON, a runner's result with its region.
#[skip_serializing_none]
#[derive(Default, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Case {
    pub name: String,
    /// A region, or an agent.
    #[serde(rename = "region")]
    pub group: Option<String>,
    /// The test file, in a suite of them.
    pub file: Option<String>,
    pub status: Status,
    pub duration_ms: u64,
    #[serde(rename = "errorMessage")]
    pub message: Option<String>,
    /// The `file:line` at which it threw.
    pub location: Option<String>,
    #[ts(optional, type = "unknown")]
    pub details: Option<Value>,
    pub evidence: Option<Evidence>,
}

/// What the browser showed when a check failed.
#[skip_serializing_none]
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields, rename = "FailureEvidence")]
pub struct Evidence {
    /// A JPEG, in base64.
    pub screenshot: Option<String>,
    pub console_errors: Vec<String>,
    pub failed_requests: Vec<String>,
}

/// The `details` of a recorded check.
#[derive(Deserialize, Serialize, TS)]
pub struct Timeline {
    pub steps: Vec<Step>,
    pub healed: u32,
}

#[skip_serializing_none]
#[derive(Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields, rename = "TimelineStep")]
pub struct Step {
    pub title: String,
    pub passed: bool,
    pub start_ms: u32,
    pub duration_ms: u32,
    pub error: Option<String>,
    pub heal: Option<Heal>,
}

#[derive(Deserialize, Serialize, TS)]
#[ts(optional_fields, rename = "TimelineHeal")]
pub struct Heal {
    pub from: String,
    pub to: String,
    pub reason: Option<String>,
}
