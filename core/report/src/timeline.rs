use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use ts_rs::TS;

/// The `details` of a recorded check.
#[skip_serializing_none]
#[derive(Default, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Timeline {
    /// Those that ran.
    pub steps: Vec<Step>,
    pub healed: u32,
    pub not_run: Option<Vec<NotRun>>,
    /// The address at which it began.
    pub url: Option<String>,
}

#[skip_serializing_none]
#[derive(Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields, rename = "TimelineStep")]
pub struct Step {
    pub title: String,
    /// From 0, in a test of several blocks.
    pub block: Option<usize>,
    pub passed: bool,
    pub start_ms: u32,
    pub duration_ms: u32,
    pub error: Option<String>,
    pub heal: Option<Heal>,
}

#[skip_serializing_none]
#[derive(Deserialize, Serialize, TS)]
#[ts(optional_fields, rename = "StepNotRun")]
pub struct NotRun {
    pub title: String,
    pub block: Option<usize>,
}

#[derive(Deserialize, Serialize, TS)]
#[ts(optional_fields, rename = "TimelineHeal")]
pub struct Heal {
    pub from: String,
    pub to: String,
    pub reason: Option<String>,
}
