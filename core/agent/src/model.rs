//! One model call, in no vendor's terms.

use crate::{
    Result,
    content::{Part, text_of},
    definition::ModelConfig,
    records::{Attachment, Role, TokenUsage, ToolCallRecord},
};
use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::{DefaultOnNull, serde_as, skip_serializing_none};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, TS)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    #[serde(default = "no_arguments")]
    #[ts(type = "unknown")]
    pub args: Value,
    /// Set when the arguments were not JSON. `args` is then their text.
    #[serde(skip)]
    pub malformed: Option<String>,
}

pub fn no_arguments() -> Value {
    Value::Object(Default::default())
}

#[skip_serializing_none]
#[derive(Clone, Default, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ModelMessage {
    pub role: Role,
    pub content: String,
    /// A user's files, or the images in a tool's result.
    pub attachments: Option<Vec<Attachment>>,
    pub tool_calls: Option<Vec<ToolCall>>,
    /// What the provider attached to this turn, handed back unchanged.
    #[ts(optional, type = "unknown")]
    pub provider_data: Option<Value>,
    pub tool_call_id: Option<String>,
    pub tool_name: Option<String>,
    pub is_error: Option<bool>,
}

impl ModelMessage {
    pub fn new(role: Role, content: impl Into<String>) -> Self {
        Self { role, content: content.into(), ..Self::default() }
    }

    pub fn result_of(record: &ToolCallRecord, parts: Vec<Part>) -> Self {
        let text = text_of(&parts);
        let images: Vec<_> = parts.into_iter().filter_map(Part::into_attachment).collect();
        // Vendors refuse a block of empty text.
        let content = if !images.is_empty() && text.trim().is_empty() { "(see the image)".into() } else { text };
        Self {
            attachments: (!images.is_empty()).then_some(images),
            tool_call_id: Some(record.id.clone()),
            tool_name: Some(record.name.clone()),
            is_error: record.error.as_ref().map(|_| true),
            ..Self::new(Role::Tool, content)
        }
    }

    pub fn attachments(&self) -> &[Attachment] {
        self.attachments.as_deref().unwrap_or_default()
    }

    pub fn calls(&self) -> &[ToolCall] {
        self.tool_calls.as_deref().unwrap_or_default()
    }
}

#[derive(Clone, Deserialize, Serialize, TS)]
pub struct ToolSpec {
    pub name: String,
    #[serde(default)]
    pub description: String,
    #[ts(type = "Record<string, unknown>")]
    pub parameters: Value,
}

#[derive(Clone, Deserialize, Serialize, TS)]
pub struct OutputSchema {
    pub name: String,
    #[ts(type = "Record<string, unknown>")]
    pub schema: Value,
}

#[skip_serializing_none]
#[derive(Clone, Default, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields, rename = "ModelRequest")]
pub struct Prompt {
    pub model: ModelConfig,
    pub messages: Vec<ModelMessage>,
    pub tools: Option<Vec<ToolSpec>>,
    pub output_schema: Option<OutputSchema>,
}

impl Prompt {
    /// An instruction and one message to apply it to.
    pub fn instructing(model: &ModelConfig, instruction: &str, text: String) -> Self {
        let messages = vec![ModelMessage::new(Role::System, instruction), ModelMessage::new(Role::User, text)];
        Self { model: model.clone(), messages, ..Self::default() }
    }

    pub fn tools(&self) -> &[ToolSpec] {
        self.tools.as_deref().unwrap_or_default()
    }
}

pub mod finish {
    pub const STOP: &str = "stop";
    pub const LENGTH: &str = "length";
    pub const TOOL_CALLS: &str = "tool-calls";
    pub const CONTENT_FILTER: &str = "content-filter";
    pub const ERROR: &str = "error";
    /// Of an invocation that has paused, and never of a reply.
    pub const APPROVAL: &str = "approval";
    pub const OTHER: &str = "other";
}

#[serde_as]
#[skip_serializing_none]
#[derive(Debug, Default, PartialEq, Deserialize, Serialize, TS)]
#[serde(default, rename_all = "camelCase")]
#[ts(optional_fields, rename = "GenerateTextResult")]
pub struct Reply {
    #[serde_as(deserialize_as = "DefaultOnNull")]
    #[ts(type = "string")]
    pub text: String,
    pub tool_calls: Option<Vec<ToolCall>>,
    pub usage: TokenUsage,
    /// `stop`, `length`, `tool-calls`, `content-filter`, `error` or `other`.
    pub finish_reason: String,
    /// Opaque. It is handed back on this turn's message in later steps.
    #[ts(optional, type = "unknown")]
    pub provider_data: Option<Value>,
}

/// A piece of a reply that is being streamed.
#[derive(Clone, Copy, Serialize, TS)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
pub enum Delta<'a> {
    #[serde(rename = "text-delta")]
    Text { text: &'a str },
    #[serde(rename = "reasoning-delta")]
    Reasoning { text: &'a str },
    /// Part of the JSON of a call's arguments. `id` is that of the call in the reply.
    #[serde(rename = "tool-input-delta")]
    ToolInput { id: &'a str, name: &'a str, text: &'a str },
}

impl Delta<'_> {
    pub fn is_empty(self) -> bool {
        matches!(self, Self::Text { text } | Self::Reasoning { text } | Self::ToolInput { text, .. } if text.is_empty())
    }
}

pub type OnDelta<'a> = &'a (dyn Fn(Delta) + Sync);

#[async_trait]
pub trait ModelProvider: Send + Sync {
    /// With `on_delta`, the reply is streamed, and all of its text passes through there first.
    async fn generate(&self, prompt: &Prompt, on_delta: Option<OnDelta<'_>>) -> Result<Reply>;
}
