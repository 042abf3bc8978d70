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

/// Why nothing ran.
#[derive(Debug, Serialize, TS, thiserror::Error)]
#[serde(tag = "code", content = "data", rename_all = "SCREAMING_SNAKE_CASE", rename_all_fields = "camelCase")]
pub enum RunnerError {
    #[error("One or more runners not found")]
    RunnerNotFound { missing_runners: Vec<String>, available_runners: Vec<String> },
    #[error("Runner input validation failed")]
    InputValidationFailed { runner_name: String, issues: Vec<Issue> },
    #[error("Runner execution failed")]
    ExecutionFailed { details: String },
    #[error("{0}")]
    InvalidConfig(String),
}

impl From<Thrown> for RunnerError {
    fn from(thrown: Thrown) -> Self {
        Self::ExecutionFailed { details: thrown.message }
    }
}
