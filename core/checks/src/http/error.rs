use crate::{Issue, RunnerError, message::INVALID_REQUEST};
use axum::{
    Json,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use kit_host::Thrown;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};
use serde_with::skip_serializing_none;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[schemars(inline)]
pub enum Code {
    BadRequest,
    InputValidationFailed,
    Unauthorized,
    Forbidden,
    TargetNotAllowed,
    NotFound,
    RunnerNotFound,
    RunNotFound,
    MethodNotAllowed,
    RunAlreadyExists,
    PayloadTooLarge,
    Busy,
    ExecutionFailed,
    Unavailable,
}

impl Code {
    pub fn status(self) -> StatusCode {
        match self {
            Self::BadRequest | Self::InputValidationFailed => StatusCode::BAD_REQUEST,
            Self::Unauthorized => StatusCode::UNAUTHORIZED,
            Self::Forbidden | Self::TargetNotAllowed => StatusCode::FORBIDDEN,
            Self::RunAlreadyExists => StatusCode::CONFLICT,
            Self::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            Self::NotFound | Self::RunnerNotFound | Self::RunNotFound => StatusCode::NOT_FOUND,
            Self::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
            Self::PayloadTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Busy => StatusCode::TOO_MANY_REQUESTS,
            Self::ExecutionFailed => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }

    pub fn because(self, message: impl ToString) -> ApiError {
        ApiError { code: self, message: message.to_string(), data: None }
    }
}

#[skip_serializing_none]
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Error")]
pub struct ApiError {
    pub code: Code,
    pub message: String,
    #[schemars(with = "Option<ErrorData>")]
    data: Option<Box<Map<String, Value>>>,
}

/// Which fields there are depends on the code.
#[derive(JsonSchema)]
#[schemars(inline, rename_all = "camelCase")]
#[expect(dead_code, reason = "it only describes `data`")]
struct ErrorData {
    issues: Option<Vec<Issue>>,
    runner_name: Option<String>,
    missing_runners: Option<Vec<String>>,
    available_runners: Option<Vec<String>>,
    details: Option<String>,
}

impl ApiError {
    /// The service itself broke, for a reason that its operator must see.
    pub fn internal(message: String) -> Self {
        Code::ExecutionFailed.because(&message).with(&json!({ "details": message }))
    }

    fn with(self, data: &Value) -> Self {
        Self { data: data.as_object().cloned().map(Box::new), ..self }
    }
}

impl From<Issue> for ApiError {
    fn from(issue: Issue) -> Self {
        let message = match issue.field() {
            Some(field) => format!("{INVALID_REQUEST}: `{field}`: {}", issue.message),
            None => format!("{INVALID_REQUEST}: {}", issue.message),
        };
        Code::BadRequest.because(message).with(&json!({ "issues": [issue] }))
    }
}

impl From<RunnerError> for ApiError {
    fn from(error: RunnerError) -> Self {
        let code = match error {
            RunnerError::RunnerNotFound { .. } => Code::RunnerNotFound,
            RunnerError::InputValidationFailed { .. } => Code::InputValidationFailed,
            RunnerError::ExecutionFailed { .. } => Code::ExecutionFailed,
            RunnerError::InvalidConfig(details) => return RunnerError::ExecutionFailed { details }.into(),
        };
        code.because(&error).with(&json!(error)["data"])
    }
}

impl From<Thrown> for ApiError {
    fn from(thrown: Thrown) -> Self {
        RunnerError::from(thrown).into()
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let advice = match self.code {
            Code::Busy => Some([(header::RETRY_AFTER, "1")]),
            Code::Unauthorized => Some([(header::WWW_AUTHENTICATE, "Bearer")]),
            _ => None,
        };
        (self.code.status(), advice, Json(self)).into_response()
    }
}
