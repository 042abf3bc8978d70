use crate::evidence::Evidence;
use kit_util::time::Timestamp;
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
    /// When the run began.
    pub date: Option<Timestamp>,
    pub cases: Vec<Case>,
}

/// In JSON, a runner's result with its region.
#[skip_serializing_none]
#[derive(Default, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Case {
    pub name: String,
    pub subject: Option<Subject>,
    /// A region, or an agent.
    #[serde(rename = "region")]
    pub group: Option<String>,
    /// The test file, in a suite of them.
    pub file: Option<String>,
    pub status: Status,
    /// Set while it has no result, and so no status.
    #[serde(skip)]
    pub is_pending: bool,
    pub duration_ms: u64,
    pub attempts: Option<u32>,
    #[serde(rename = "errorMessage")]
    pub message: Option<String>,
    /// The `file:line` at which it threw.
    pub location: Option<String>,
    #[ts(optional, type = "unknown")]
    pub details: Option<Value>,
    pub evidence: Option<Evidence>,
}

/// What was asked for, whatever its result calls itself. Cases with one subject share a row.
#[skip_serializing_none]
#[derive(Clone, Default, PartialEq, Eq, Hash, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Subject {
    pub runner: String,
    /// The address that was checked, masked.
    pub url: Option<String>,
    /// Tells inputs apart. An input may hold secrets, so neither it nor this is shown.
    pub input_digest: Option<String>,
}
