//! How a step, a block and a test ended.

use super::seen::{SeenInBlock, SeenInStep};
use kit_browser::{ConsoleLine, Dialog, FailedRequest, Failure, Locator};
use kit_testfile::{Block, BlockMode, BlockType};
use kit_util::time::Timestamp;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;
use ts_rs::TS;

#[derive(Serialize, TS)]
pub struct Replayed {
    pub status: Status,
    pub name: String,
    pub test_case_id: Option<String>,
    pub execution_id: Option<String>,
    pub duration_ms: u32,
    pub healed: u32,
    /// Only with `--retries`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub attempts: Option<u32>,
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

#[derive(Clone, Deserialize, Serialize, TS)]
pub struct Heal {
    pub from: Locator,
    pub to: Locator,
    /// The recorded element, in words.
    pub was: String,
    /// The one that was taken for it.
    pub now: String,
    /// The evidence that decided.
    pub reason: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, TS)]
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
#[derive(Clone, Deserialize, Serialize, TS)]
#[ts(optional_fields)]
pub struct ActionResult {
    pub primitive: String,
    #[serde(skip)]
    pub title: String,
    #[serde(skip)]
    pub arm: Vec<ActionResult>,
    #[serde(skip)]
    pub(crate) seen: Box<SeenInStep>,
    pub status: Status,
    pub started_at: Timestamp,
    pub completed_at: Timestamp,
    pub error: Option<Failure>,
    pub evidence: Evidence,
}

#[skip_serializing_none]
#[derive(Clone, Default, Deserialize, Serialize, TS)]
#[ts(optional_fields)]
pub struct Evidence {
    #[serde(default, deserialize_with = "present")]
    pub result: Option<Value>,
    pub dialogs: Option<Vec<Dialog>>,
    pub opened_page: Option<String>,
    pub healed: Option<Heal>,
    /// The steps, in words, that a model took in its place.
    pub repaired: Option<Vec<String>>,
    pub page_url: Option<String>,
    pub snapshot: Option<String>,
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
    pub(crate) seen: Box<SeenInBlock>,
}

/// A script that gives `null` has a result.
fn present<'de, D: Deserializer<'de>>(source: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(source).map(Some)
}

impl ActionResult {
    /// Itself, then the steps that ran within it.
    pub(crate) fn with_arms(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.arm.iter().flat_map(Self::with_arms)).collect()
    }

    /// For a step whose fault showed only later.
    pub(crate) fn fail(&mut self, failure: Failure) {
        (self.status, self.error) = (Status::Failed, Some(failure));
    }

    pub(crate) fn new(primitive: &str, started_at: Timestamp, value: Option<Value>, error: Option<Failure>) -> Self {
        Self {
            primitive: primitive.into(),
            title: primitive.into(),
            arm: Vec::new(),
            seen: Box::default(),
            status: Status::of(error.is_none()),
            started_at,
            completed_at: Timestamp::now(),
            error,
            evidence: Evidence { result: value, ..Evidence::default() },
        }
    }
}

impl BlockReport {
    pub(crate) fn steps(&self) -> impl Iterator<Item = &ActionResult> {
        self.actions.iter().flat_map(ActionResult::with_arms)
    }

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
            seen: Box::default(),
        }
    }
}
