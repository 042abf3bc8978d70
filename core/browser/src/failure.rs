use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Why a step failed. The names are part of the protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "FailureClass")]
pub enum Class {
    ElementNotFound,
    ElementAmbiguous,
    ElementNotActionable,
    Timeout,
    CheckFailed,
    EffectFailed,
    CheckProtocolError,
    SeeProtocolError,
    ExtractProtocolError,
    ExtractValidationFailed,
    PauseAborted,
    Interrupted,
    PrimitiveNotImplemented,
    InvalidCommand,
    EvaluateFailed,
    NavigationFailed,
    BrowserError,
    McpError,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, TS, thiserror::Error)]
#[error("{detail}")]
pub struct Failure {
    pub class: Class,
    pub detail: String,
}

impl Class {
    pub fn because(self, detail: impl Into<String>) -> Failure {
        Failure { class: self, detail: detail.into() }
    }
}
