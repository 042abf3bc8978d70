use kit_host::Thrown;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use ts_rs::TS;

pub type Result<T> = std::result::Result<T, AgentError>;

fn because(cause: Option<&AgentError>) -> String {
    cause.map(|cause| format!(": {cause}")).unwrap_or_default()
}

/// The package's error classes take their messages from here too, even when a user constructs one.
#[derive(Debug, Deserialize, Serialize, TS, thiserror::Error)]
#[serde(tag = "code", rename_all = "SCREAMING_SNAKE_CASE", rename_all_fields = "camelCase")]
pub enum AgentError {
    #[error("Agent \"{agent_id}\" not found")]
    AgentNotFound { agent_id: String },
    #[error("Tool \"{tool_name}\" not found{}", because(cause.as_deref()))]
    ToolNotFound { tool_name: String, cause: Option<Box<AgentError>> },
    #[error("Tool \"{tool_name}\" failed{}", because(cause.as_deref()))]
    ToolExecutionError { tool_name: String, cause: Option<Box<AgentError>> },
    #[error("Model {provider}/{model} failed: {}", fault.message)]
    ModelError { provider: String, model: String, fault: Box<ModelFault> },
    #[error(
        "Provider \"{provider}\" not found. Use openai, anthropic or google, or give it a `baseURL` under `providers`"
    )]
    ProviderNotFound { provider: String },
    #[error("Invocation was cancelled")]
    InvocationCancelled,
    #[error("Agent \"{agent_id}\" exceeded its maximum of {max_steps} steps")]
    MaxStepsExceeded { agent_id: String, max_steps: u32 },
    #[error("Agent \"{agent_id}\" exceeded the maximum recursion depth of {max_depth}")]
    MaxRecursionDepth { agent_id: String, max_depth: u32 },
    #[error("Invocation \"{invocation_id}\" is not waiting for approval. It may have been resumed already")]
    NotPaused { invocation_id: String },
    #[error("All {attempts} attempts failed{}", because(cause.as_deref()))]
    RetryExhausted { attempts: u32, cause: Option<Box<AgentError>> },
    #[error("{message}")]
    ValidationError { message: String, details: Vec<String> },
    #[error("{message}")]
    StoreError { message: String, cause: Option<Box<AgentError>> },
    #[error("{message}")]
    McpError { message: String },
    /// From users' code, where the value itself is kept.
    #[error("{thrown}")]
    Thrown { thrown: Box<Thrown> },
}

#[skip_serializing_none]
#[derive(Debug, Default, Deserialize, Serialize, TS, thiserror::Error)]
#[error("{message}")]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ModelFault {
    pub message: String,
    pub status: Option<u16>,
    /// The wait that the server asked for.
    pub retry_after_ms: Option<f64>,
    /// What the server's `x-should-retry` said.
    pub should_retry: Option<bool>,
    pub partial_text: Option<String>,
    pub cause: Option<Box<AgentError>>,
    /// A failure with no status that another try may not meet.
    pub is_transient: bool,
}

impl ModelFault {
    pub fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), ..Self::default() }
    }

    pub fn transient(message: impl ToString) -> Self {
        Self { is_transient: true, ..Self::new(message) }
    }
}

impl AgentError {
    pub fn invalid(message: impl ToString) -> Self {
        Self::ValidationError { message: message.to_string(), details: Vec::new() }
    }

    pub fn violations(subject: &str, details: Vec<String>) -> Self {
        Self::ValidationError { message: format!("{subject}: {}", details.join("; ")), details }
    }

    pub fn store(message: impl ToString) -> Self {
        Self::StoreError { message: message.to_string(), cause: None }
    }

    pub(crate) fn mcp(message: impl ToString) -> Self {
        Self::McpError { message: message.to_string() }
    }

    /// Whether it ends the whole chain of invocations, rather than one tool call.
    pub(crate) fn ends_chain(&self) -> bool {
        match self {
            Self::Thrown { thrown } => {
                matches!(thrown.code.as_deref(), Some("INVOCATION_CANCELLED" | "MAX_RECURSION_DEPTH"))
            }
            other => matches!(other, Self::InvocationCancelled | Self::MaxRecursionDepth { .. }),
        }
    }
}

impl From<Thrown> for AgentError {
    fn from(thrown: Thrown) -> Self {
        Self::Thrown { thrown: thrown.into() }
    }
}
