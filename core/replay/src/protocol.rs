//! The lines written to the parent process.

use crate::{file::Block, placeholders::Profile};
use kit_browser::{ConsoleLine, Dialog, FailedRequest, Failure, LaunchError, Locator};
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
    #[error("{0}")]
    McpError(String),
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
    SelfHealEvent {
        block_index: usize,
        action_index: usize,
        primitive: String,
        #[serde(flatten)]
        heal: Heal,
    },
    CheckRequest {
        assertion: String,
        #[serde(flatten)]
        request: Request,
    },
    SeeRequest {
        question: String,
        #[serde(flatten)]
        request: Request,
    },
    ExtractRequest {
        schema: Value,
        #[serde(skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        hint: Option<String>,
        #[serde(flatten)]
        request: Request,
    },
    ReplayComplete(Replayed),
    SuiteComplete {
        passed: usize,
        failed: usize,
        healed: u32,
    },
    StopBrowser {
        project_id: String,
        stopped: bool,
    },
    RunnerError {
        error: RunnerError,
    },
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

#[derive(Serialize, TS)]
pub struct Replayed {
    pub status: Status,
    pub name: String,
    pub test_case_id: Option<String>,
    pub execution_id: Option<String>,
    pub duration_ms: u32,
    pub healed: u32,
    #[ts(as = "Vec<BlockReport>")]
    pub blocks: Vec<Reported>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Reported {
    Run(BlockReport),
    /// From the log of an earlier execution.
    Kept(Value),
}

#[derive(Clone, Serialize, TS)]
pub struct Heal {
    pub from: Locator,
    pub to: Locator,
}

/// What every question comes with.
#[derive(Serialize, TS)]
pub struct Request {
    pub request_id: String,
    pub page_url: String,
    pub snapshot: String,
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
    pub profile: Option<Profile>,
    /// For a model: the names that it may use.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(skip)]
    pub secrets: Option<Vec<String>>,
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
    #[serde(skip)]
    pub title: String,
    #[serde(skip)]
    pub arm: Vec<ActionResult>,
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
    pub healed: Option<Heal>,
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
    #[serde(skip)]
    pub screenshot: Option<String>,
}

impl BlockReport {
    pub(crate) fn skipped(index: usize, block: &Block) -> Self {
        let now = Timestamp::now();
        Self {
            block: index,
            block_type: block.kind,
            block_mode: block.mode,
            status: Status::Skipped,
            started_at: now,
            finished_at: now,
            actions: Vec::new(),
            error: None,
            console_capture: Vec::new(),
            network_failures: Vec::new(),
            screenshot: None,
        }
    }
}
