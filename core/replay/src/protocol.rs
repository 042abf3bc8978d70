//! The lines written to the parent process.

use kit_browser::{ConsoleLine, Dialog, FailedRequest, Failure, LaunchError};
use kit_common::time::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;
use ts_rs::TS;

/// Why work could not start.
#[derive(Debug, Serialize, TS, thiserror::Error)]
#[serde(tag = "class", content = "detail", rename_all = "snake_case")]
pub enum RunnerError {
    #[error("{0}")]
    UsageError(String),
    #[error("{0}")]
    OutputExists(String),
    #[error("{0}")]
    InvalidTestFile(String),
    #[error("{0}")]
    MissingSecret(String),
    #[error("{0}")]
    BrowserError(String),
    #[error("{0}")]
    NavigationFailed(String),
}

impl From<LaunchError> for RunnerError {
    fn from(error: LaunchError) -> Self {
        Self::BrowserError(error.to_string())
    }
}

#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Envelope {
    AgenticPause(Pause),
    AgenticAborted {
        reason: String,
        block_index: usize,
    },
    RecordComplete {
        path: String,
        name: String,
        action_count: usize,
        failed_count: usize,
        ended_by: EndedBy,
        secrets: Vec<String>,
    },
    ReplayComplete {
        status: Status,
        name: String,
        test_case_id: Option<String>,
        execution_id: Option<String>,
        duration_ms: u32,
        healed: u32,
        blocks: Vec<BlockReport>,
    },
    StopBrowser {
        project_id: String,
        stopped: bool,
    },
    RunnerError {
        error: RunnerError,
    },
}

#[derive(Default, Serialize, TS)]
pub struct Pause {
    pub test_case_id: Option<String>,
    pub execution_id: Option<String>,
    pub block_index: usize,
    pub session_name: String,
    pub brief: String,
    pub expected_outcome: Option<String>,
    pub page_url: String,
    pub profile: (),
    #[serde(flatten)]
    pub arrival: Arrival,
}

/// How the first page of a recording turned out.
#[skip_serializing_none]
#[derive(Default, Serialize, TS)]
#[ts(optional_fields)]
pub struct Arrival {
    pub requested_url: Option<String>,
    pub redirected: Option<bool>,
    pub page_errors: Option<Vec<String>>,
}

#[derive(Clone, Copy, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum EndedBy {
    Continue,
    Eof,
}

#[derive(Clone, Copy, PartialEq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    Failed,
    /// Only a block can be skipped.
    Skipped,
}

impl Status {
    pub fn of(has_passed: bool) -> Self {
        if has_passed { Self::Passed } else { Self::Failed }
    }
}

#[skip_serializing_none]
#[derive(Serialize, TS)]
#[ts(optional_fields)]
pub struct ActionResult {
    pub primitive: String,
    pub status: Status,
    pub started_at: Timestamp,
    pub completed_at: Timestamp,
    pub error: Option<Failure>,
    pub evidence: Evidence,
}

#[skip_serializing_none]
#[derive(Default, Serialize, TS)]
#[ts(optional_fields)]
pub struct Evidence {
    pub result: Option<Value>,
    pub dialogs: Option<Vec<Dialog>>,
    pub opened_page: Option<String>,
    pub page_url: Option<String>,
    pub snapshot: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum BlockType {
    #[default]
    Frontend,
    Backend,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum BlockMode {
    #[default]
    Scripted,
    Agentic,
}

#[skip_serializing_none]
#[derive(Serialize, TS)]
#[ts(optional_fields)]
pub struct BlockReport {
    pub block: usize,
    pub block_type: BlockType,
    pub block_mode: BlockMode,
    pub status: Status,
    pub started_at: Timestamp,
    pub finished_at: Timestamp,
    pub actions: Vec<ActionResult>,
    pub error: Option<Failure>,
    pub console_capture: Vec<ConsoleLine>,
    pub network_failures: Vec<FailedRequest>,
}
