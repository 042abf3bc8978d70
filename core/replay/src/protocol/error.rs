use kit_browser::{Class, Failure, LaunchError};
use kit_testfile::DestinationError;
use serde::Serialize;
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

impl From<DestinationError> for RunnerError {
    fn from(error: DestinationError) -> Self {
        match error {
            DestinationError::Exists(_) => Self::OutputExists(error.to_string()),
            _ => Self::UsageError(error.to_string()),
        }
    }
}

pub fn interrupted() -> Failure {
    Class::Interrupted.because("The runner was told to stop")
}
