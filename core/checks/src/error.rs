use kit_host::Thrown;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema, TS)]
#[serde(untagged)]
#[schemars(inline)]
pub enum PathStep {
    Key(String),
    Index(u64),
}

/// One thing that is wrong with a value.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema, TS)]
pub struct Issue {
    pub path: Vec<PathStep>,
    pub message: String,
    pub code: String,
}

impl Issue {
    pub fn new(path: impl IntoIterator<Item = PathStep>, message: impl ToString) -> Self {
        Self { path: path.into_iter().collect(), message: message.to_string(), code: "custom".into() }
    }

    /// The path as it would be written in code.
    pub fn field(&self) -> Option<String> {
        let steps = self.path.iter().map(|step| match step {
            PathStep::Key(key) => format!(".{key}"),
            PathStep::Index(index) => format!("[{index}]"),
        });
        (!self.path.is_empty()).then(|| steps.collect::<String>().trim_start_matches('.').into())
    }
}

impl From<&str> for PathStep {
    fn from(key: &str) -> Self {
        Self::Key(key.into())
    }
}

impl From<usize> for PathStep {
    fn from(index: usize) -> Self {
        Self::Index(index as u64)
    }
}

/// What the package's error classes say too.
pub mod message {
    use std::fmt::Display;

    pub const RUNNER_NOT_FOUND: &str = "One or more runners not found";
    pub const INPUT_VALIDATION_FAILED: &str = "Runner input validation failed";
    pub const EXECUTION_FAILED: &str = "Runner execution failed";
    pub const INVALID_REQUEST: &str = "Invalid request";

    pub fn timed_out(runner: &str, limit_ms: impl Display) -> String {
        format!("Runner \"{runner}\" exceeded timeout of {limit_ms}ms")
    }
}

/// Why nothing ran.
#[derive(Debug, Serialize, TS, thiserror::Error)]
#[serde(tag = "code", content = "data", rename_all = "SCREAMING_SNAKE_CASE", rename_all_fields = "camelCase")]
pub enum RunnerError {
    #[error("{}", message::RUNNER_NOT_FOUND)]
    RunnerNotFound { missing_runners: Vec<String>, available_runners: Vec<String> },
    #[error("{}", message::INPUT_VALIDATION_FAILED)]
    InputValidationFailed { runner_name: String, issues: Vec<Issue> },
    #[error("{}", message::EXECUTION_FAILED)]
    ExecutionFailed { details: String },
    #[error("{0}")]
    InvalidConfig(String),
}

impl From<Thrown> for RunnerError {
    fn from(thrown: Thrown) -> Self {
        Self::ExecutionFailed { details: thrown.message }
    }
}
