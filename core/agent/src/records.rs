//! What stores hold. Times are kept as they were written.

use kit_util::time::Timestamp;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use serde_with::skip_serializing_none;
use std::ops::AddAssign;
use ts_rs::TS;

/// A definition with every field kept, known or not.
#[derive(Clone, Deserialize, Serialize)]
pub struct StoredAgent {
    pub id: String,
    #[serde(flatten)]
    pub fields: Map<String, Value>,
}

impl StoredAgent {
    pub fn text(&self, field: &str) -> Option<&str> {
        self.fields.get(field)?.as_str()
    }

    pub fn summary(&self) -> AgentSummary {
        let name = self.text("name").unwrap_or_default().into();
        AgentSummary { id: self.id.clone(), name, description: self.text("description").map(Into::into) }
    }
}

#[skip_serializing_none]
#[derive(Deserialize, Serialize, TS)]
#[ts(optional_fields)]
pub struct AgentSummary {
    pub id: String,
    pub name: String,
    pub description: Option<String>,
}

/// Users' code may measure in fractions, or leave a count undefined.
fn whole<'de, D: Deserializer<'de>>(source: D) -> Result<u64, D::Error> {
    Ok(Option::<f64>::deserialize(source)?.unwrap_or(0.0).round() as u64)
}

fn now() -> String {
    Timestamp::now().to_string()
}

#[skip_serializing_none]
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, TS)]
#[serde(default, rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct TokenUsage {
    /// Cached input included.
    #[serde(deserialize_with = "whole")]
    pub prompt_tokens: u64,
    /// Reasoning included.
    #[serde(deserialize_with = "whole")]
    pub completion_tokens: u64,
    #[serde(deserialize_with = "whole")]
    pub total_tokens: u64,
    /// Prompt tokens that were read from the vendor's cache.
    pub cached_tokens: Option<u64>,
    /// Prompt tokens that were written to it.
    pub cache_write_tokens: Option<u64>,
    pub reasoning_tokens: Option<u64>,
}

impl AddAssign for TokenUsage {
    fn add_assign(&mut self, more: Self) {
        let sum = |a: Option<u64>, b: Option<u64>| a.into_iter().chain(b).reduce(u64::saturating_add);
        *self = Self {
            prompt_tokens: self.prompt_tokens.saturating_add(more.prompt_tokens),
            completion_tokens: self.completion_tokens.saturating_add(more.completion_tokens),
            total_tokens: self.total_tokens.saturating_add(more.total_tokens),
            cached_tokens: sum(self.cached_tokens, more.cached_tokens),
            cache_write_tokens: sum(self.cache_write_tokens, more.cache_write_tokens),
            reasoning_tokens: sum(self.reasoning_tokens, more.reasoning_tokens),
        };
    }
}

#[skip_serializing_none]
#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[ts(optional_fields)]
pub struct ToolCallRecord {
    pub id: String,
    pub name: String,
    /// As the model sent it.
    #[serde(default)]
    #[ts(type = "unknown")]
    pub input: Value,
    #[serde(default)]
    #[ts(type = "unknown")]
    pub output: Value,
    #[serde(default, deserialize_with = "whole")]
    pub duration: u64,
    pub error: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Deserialize, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    System,
    #[default]
    User,
    Assistant,
    Tool,
}

impl Role {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::Tool => "tool",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, TS)]
pub enum MediaType {
    #[serde(rename = "image/png")]
    Png,
    #[serde(rename = "image/jpeg")]
    Jpeg,
    #[serde(rename = "image/gif")]
    Gif,
    #[serde(rename = "image/webp")]
    Webp,
    #[serde(rename = "application/pdf")]
    Pdf,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Attachment {
    pub media_type: MediaType,
    /// Base64.
    pub data: String,
    pub name: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Message {
    pub role: Role,
    pub content: String,
    #[serde(default = "now")]
    pub timestamp: String,
    pub tool_calls: Option<Vec<ToolCallRecord>>,
    pub tool_call_id: Option<String>,
    pub attachments: Option<Vec<Attachment>>,
    #[serde(flatten)]
    pub details: MessageDetails,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct MessageDetails {
    /// The `messageId` that a user's message was sent with.
    pub id: Option<String>,
    /// Whether it takes the place of the earlier message with that id, and of all between.
    pub replaces: Option<bool>,
    /// On each part of a turn that paused for approval.
    pub invocation_id: Option<String>,
    /// Why the turn failed after its tools had run.
    pub error: Option<String>,
}

impl Message {
    pub fn new(role: Role, content: String) -> Self {
        let details = MessageDetails::default();
        Self { role, content, timestamp: now(), tool_calls: None, tool_call_id: None, attachments: None, details }
    }
}

#[skip_serializing_none]
#[derive(Clone, Default, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct SessionSummary {
    pub session_id: String,
    pub agent_id: Option<String>,
    pub message_count: u64,
    pub created_at: String,
    pub updated_at: String,
}

#[derive(Clone, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ContextEntry {
    #[serde(default)]
    pub context_id: String,
    pub agent_id: String,
    #[serde(default)]
    pub invocation_id: String,
    pub content: String,
    #[serde(default = "now")]
    pub created_at: String,
}

#[skip_serializing_none]
#[derive(Clone, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct InvocationLog {
    /// The invocation's id.
    pub id: String,
    pub agent_id: String,
    pub session_id: Option<String>,
    pub input: String,
    pub output: String,
    pub tool_calls: Vec<ToolCallRecord>,
    pub usage: TokenUsage,
    #[serde(deserialize_with = "whole")]
    pub duration: u64,
    pub model: String,
    pub error: Option<String>,
    pub timestamp: String,
    #[serde(flatten)]
    pub details: LogDetails,
}

#[skip_serializing_none]
#[derive(Clone, Default, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct LogDetails {
    /// With that of the agents that it called. Absent unless every model had a price.
    pub cost: Option<f64>,
    /// The invocation whose tool started it.
    pub parent_id: Option<String>,
    /// What the model was sent last.
    pub messages: Option<Vec<SentMessage>>,
}

#[skip_serializing_none]
#[derive(Clone, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct SentMessage {
    pub role: Role,
    pub content: String,
    /// The tools that an assistant's message calls, or the one whose result this is.
    pub tools: Option<Vec<String>>,
    /// The types of its attachments.
    pub attachments: Option<Vec<MediaType>>,
}

#[skip_serializing_none]
#[derive(Default, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct LogFilter {
    pub agent_id: Option<String>,
    pub session_id: Option<String>,
    /// Inclusive.
    #[ts(optional, type = "string")]
    pub since: Option<Timestamp>,
    pub limit: Option<u64>,
    pub offset: Option<u64>,
}
