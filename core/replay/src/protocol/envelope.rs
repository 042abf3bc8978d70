//! The lines that are no step's result.

use super::{
    error::RunnerError,
    question::Question,
    results::{Heal, Replayed},
};
use crate::secrets::Profile;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use ts_rs::TS;

#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Envelope {
    AgenticPause(Pause),
    AgenticAborted {
        reason: String,
        block_index: usize,
    },
    RecordComplete(Saved),
    SelfHealEvent {
        block_index: usize,
        action_index: usize,
        primitive: String,
        #[serde(flatten)]
        heal: Heal,
    },
    ReplayComplete(Replayed),
    SuiteComplete {
        passed: usize,
        failed: usize,
        healed: u32,
        /// Only with `--retries`: how many passed after they had failed.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        flaky: Option<usize>,
    },
    StopBrowser {
        project_id: String,
        stopped: bool,
    },
    RunnerError {
        error: RunnerError,
    },
    #[serde(untagged)]
    Question(Question),
}

impl Envelope {
    /// In a suite, each envelope names its test's file.
    pub(crate) fn about(self, file: Option<&str>) -> impl Serialize + Sync {
        #[skip_serializing_none]
        #[derive(Serialize)]
        struct Labelled<'a> {
            #[serde(flatten)]
            envelope: Envelope,
            file: Option<&'a str>,
        }
        Labelled { envelope: self, file }
    }
}

/// A recording that has been written.
#[skip_serializing_none]
#[derive(Deserialize, Serialize, TS)]
#[ts(optional_fields)]
pub struct Saved {
    pub path: String,
    pub name: String,
    pub action_count: usize,
    pub failed_count: usize,
    pub ended_by: EndedBy,
    pub secrets: Vec<String>,
    /// Why it proves nothing, if it was kept only as a draft.
    pub draft: Option<String>,
    /// Whether it passed one replay in a fresh browser. That is tried for a model's recording, and with `reset`.
    pub verified: Option<bool>,
    pub verification: Option<Verification>,
    pub verification_error: Option<String>,
}

/// What a recording was replayed against.
#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Verification {
    /// Its own traffic, so that nothing reached the app.
    RecordedTraffic,
    /// The app itself, after a reset.
    Live,
    /// Neither could be done.
    None,
}

#[derive(Default, Deserialize, Serialize, TS)]
pub struct Pause {
    pub test_case_id: Option<String>,
    pub execution_id: Option<String>,
    pub block_index: usize,
    pub session_name: String,
    pub brief: String,
    pub expected_outcome: Option<String>,
    pub page_url: String,
    pub profile: Option<Profile>,
    /// For a model: the names that it may use.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(skip)]
    pub secrets: Option<Vec<String>>,
    /// For a model: whether it stands in for one step, and so asserts nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(skip)]
    pub is_repair: bool,
    #[serde(flatten)]
    pub arrival: Arrival,
}

/// How the first page of a recording turned out.
#[skip_serializing_none]
#[derive(Default, Deserialize, Serialize, TS)]
#[ts(optional_fields)]
pub struct Arrival {
    pub requested_url: Option<String>,
    pub redirected: Option<bool>,
    pub page_errors: Option<Vec<String>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum EndedBy {
    Continue,
    Eof,
}
