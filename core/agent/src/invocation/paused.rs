//! A run that waits for approval: what is stored of it, what its caller is told, and what takes it up.

use crate::{
    definition::ModelConfig,
    model::{ModelMessage, ToolCall, ToolSpec},
    records::{Message, TokenUsage, ToolCallRecord},
    tools::Grant,
};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;
use std::{collections::HashMap, num::NonZeroU32};
use ts_rs::TS;

#[derive(Serialize, TS)]
pub struct WaitingCall {
    pub id: String,
    pub name: String,
    /// As the model sent it.
    #[ts(type = "unknown")]
    pub input: Value,
}

#[skip_serializing_none]
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Pause {
    pub invocation_id: String,
    pub session_id: Option<String>,
    pub tool_calls: Vec<WaitingCall>,
}

impl Pause {
    pub fn new(invocation_id: &str, session_id: Option<&str>, waiting: Vec<ToolCall>) -> Self {
        let tool_calls =
            waiting.into_iter().map(|it| WaitingCall { id: it.id, name: it.name, input: it.args }).collect();
        Self { invocation_id: invocation_id.into(), session_id: session_id.map(Into::into), tool_calls }
    }
}

#[derive(Deserialize, TS)]
#[serde(untagged, expecting = "must be true, false or { approved, reason? }")]
pub enum Decision {
    Plain(bool),
    Reasoned {
        approved: bool,
        /// Told to the model, if the call is declined.
        #[ts(optional)]
        reason: Option<String>,
    },
}

/// By the id of each call.
pub type Decisions = HashMap<String, Decision>;

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Resumption {
    pub invocation_id: String,
    #[ts(type = "Record<string, boolean | { approved: boolean; reason?: string }>")]
    pub decisions: Decisions,
}

/// A stored format.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Paused {
    pub agent_id: String,
    pub input: String,
    pub context_ids: Option<Vec<String>>,
    pub model: Option<ModelConfig>,
    pub max_steps: Option<NonZeroU32>,
    pub parent_id: Option<String>,
    pub step: u32,
    /// Ends with the reply that made the calls, and the results of those that needed no approval.
    pub messages: Vec<ModelMessage>,
    /// As the model was told of them. Anthropic refuses its own earlier thinking beside other tools.
    pub tools: Option<Vec<ToolSpec>>,
    pub waiting: Vec<ToolCall>,
    pub tool_calls: Vec<ToolCallRecord>,
    pub usage: TokenUsage,
    pub cost: Option<f64>,
    pub duration: u64,
}

/// A paused run that this process has won.
pub(super) struct Resumed {
    pub invocation_id: String,
    pub paused: Paused,
    pub decisions: Decisions,
    pub grants: IndexMap<String, Grant>,
}

/// A session as it now reads, and its runs that wait for approval.
#[derive(Serialize, TS)]
pub struct Conversation {
    pub messages: Vec<Message>,
    pub pauses: Vec<Pause>,
}
