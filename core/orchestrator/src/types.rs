//! What the API reads and writes.

use indexmap::IndexMap;
use kit_checks::{Entry, Input, PageUrl, RunnerResult, Status};
use kit_util::time::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use std::num::NonZeroU32;
use ts_rs::TS;

pub const MAX_ENTRIES: usize = 10_000;
pub const MAX_RETRIES: u32 = 10;
pub const CANCELLED: &str = "cancelled";

/// Base URLs by region.
pub type Regions = IndexMap<String, PageUrl>;

/// A key of a monitor or an alert channel, and what is wrong with it.
pub type Fault = (&'static str, String);

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RunMode {
    Local,
    Remote,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunnerConfig {
    #[schemars(length(min = 1))]
    pub name: String,
    /// Required in remote mode.
    pub region: Option<String>,
    pub input: Option<Input>,
}

impl RunnerConfig {
    pub fn entry(&self) -> Entry {
        Entry { name: self.name.clone(), input: self.input.clone().unwrap_or_default() }
    }
}

#[skip_serializing_none]
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RunRequest {
    /// Entries with the same `input.url` and region form one job.
    #[schemars(length(min = 1, max = MAX_ENTRIES))]
    pub runners: Vec<RunnerConfig>,
    pub mode: RunMode,
    /// How many of the run's jobs are active at once. Default: all.
    pub concurrency: Option<NonZeroU32>,
    /// Milliseconds for the whole run, from submission.
    pub timeout: Option<NonZeroU32>,
    pub tags: Option<Vec<String>>,
    /// Generated when absent.
    pub run_id: Option<String>,
    /// Keeps the run away from private addresses, whoever the caller is.
    pub public_only: Option<bool>,
    /// Further tries of a runner after a failure or an error.
    #[schemars(range(max = MAX_RETRIES))]
    pub retries: Option<u32>,
    /// Milliseconds for each try of a runner.
    pub runner_timeout: Option<NonZeroU32>,
    /// Has recorded tests keep a picture and the requests of each step.
    pub trace: Option<bool>,
}

impl RunRequest {
    pub fn new(mode: RunMode, runners: Vec<RunnerConfig>) -> Self {
        Self {
            runners,
            mode,
            concurrency: None,
            timeout: None,
            tags: None,
            run_id: None,
            public_only: None,
            retries: None,
            runner_timeout: None,
            trace: None,
        }
    }
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Accepted {
    pub run_id: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum JobState {
    Queued,
    Running,
    Completed,
    Failed,
    TimedOut,
}

impl JobState {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Running => "running",
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::TimedOut => "timed_out",
        }
    }

    pub fn is_final(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }
}

#[derive(Deserialize, Serialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct RunStatus {
    pub run_id: String,
    pub state: JobState,
    pub total_jobs: u64,
    pub completed_jobs: u64,
    /// Failed and timed out.
    pub failed_jobs: u64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[skip_serializing_none]
#[derive(Deserialize, Serialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct JobResult {
    pub job_id: String,
    pub region: Option<String>,
    pub state: JobState,
    pub results: Vec<RunnerResult>,
    pub error: Option<String>,
    pub started_at: Option<Timestamp>,
    pub completed_at: Option<Timestamp>,
    pub duration_ms: Option<u32>,
    /// How many times the job was started.
    pub attempts: Option<u64>,
}

impl JobResult {
    pub fn was_cancelled(&self) -> bool {
        self.error.as_deref() == Some(CANCELLED)
    }
}

/// Counts results, not jobs.
#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema, TS)]
#[schemars(inline)]
pub struct Tally {
    pub total: usize,
    pub passed: usize,
    pub failed: usize,
    pub errored: usize,
}

#[skip_serializing_none]
#[derive(Deserialize, Serialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct RunSummary {
    pub run_id: String,
    pub state: JobState,
    pub jobs: Vec<JobResult>,
    pub summary: Tally,
    pub created_at: Timestamp,
    pub completed_at: Option<Timestamp>,
    pub duration_ms: Option<u32>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    #[default]
    Submitted,
    Monitors,
    All,
}

#[derive(Deserialize)]
pub struct RunFilter {
    pub state: Option<JobState>,
    pub tag: Option<String>,
    pub check: Option<String>,
    pub result: Option<Status>,
    pub monitor: Option<String>,
    #[serde(default)]
    pub source: Source,
    pub from: Option<Timestamp>,
    pub to: Option<Timestamp>,
    pub limit: Option<NonZeroU32>,
    pub before: Option<u64>,
}

/// Known from a moment after the run has ended.
#[skip_serializing_none]
#[derive(Default, Deserialize, Serialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct Digest {
    pub summary: Option<Tally>,
    /// The first few of its runners.
    pub checks: Option<Vec<String>>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct ListedRun {
    #[serde(flatten)]
    pub status: RunStatus,
    pub monitor: Option<String>,
    #[serde(flatten)]
    pub digest: Digest,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct RunList {
    /// Newest first.
    pub runs: Vec<ListedRun>,
    /// The `before` of the next page.
    pub next: Option<String>,
}
