//! What an invocation tells as it goes: stream events, and the starts and ends of spans.

use crate::{
    AgentError, Result,
    model::Delta,
    records::{TokenUsage, ToolCallRecord},
};
use serde::Serialize;
use serde_json::Value;
use serde_with::skip_serializing_none;
use std::sync::atomic::{AtomicU32, Ordering};
use ts_rs::TS;

#[derive(Serialize, TS)]
pub struct StartedCall<'a> {
    pub id: &'a str,
    pub name: &'a str,
}

/// A `position` counts the invocation's tool calls from 0.
#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Notice<'a> {
    ToolCallStart {
        tool_call: StartedCall<'a>,
        #[ts(type = "unknown")]
        input: &'a Value,
    },
    ApprovalRequest {
        tool_call: StartedCall<'a>,
        #[ts(type = "unknown")]
        input: &'a Value,
        invocation_id: &'a str,
    },
    /// What the error that follows is to carry.
    Failing {
        invocation_id: &'a str,
        tool_calls: &'a [ToolCallRecord],
        cost: Option<f64>,
    },
    ToolCallEnd {
        tool_call: &'a ToolCallRecord,
        position: usize,
    },
    StepComplete {
        step: u32,
        tool_calls: &'a [ToolCallRecord],
        position: usize,
    },
    EvalProgress {
        completed: usize,
        total: usize,
        name: &'a str,
    },
    Warning {
        message: &'a str,
    },
    SpanStart {
        span: u32,
        parent: Option<u32>,
        start: SpanStart<'a>,
    },
    SpanEnd {
        span: u32,
        result: Option<SpanResult<'a>>,
        error: Option<&'a AgentError>,
    },
    #[serde(untagged)]
    Delta(Delta<'a>),
}

#[skip_serializing_none]
#[derive(Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum SpanStart<'a> {
    Invoke {
        agent_id: &'a str,
        agent_name: &'a str,
        invocation_id: &'a str,
        model: &'a str,
        #[ts(optional)]
        session_id: Option<&'a str>,
        #[ts(optional)]
        context_ids: Option<&'a [String]>,
        input: &'a str,
    },
    ModelCall {
        model: &'a str,
        step: u32,
    },
    ToolCall {
        tool_name: &'a str,
        tool_call_id: &'a str,
    },
}

#[derive(Serialize, TS)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum SpanResult<'a> {
    Invoke {
        output: &'a str,
        usage: TokenUsage,
        duration: u64,
        tool_call_count: usize,
        step_count: u32,
        model: &'a str,
    },
    ModelCall {
        usage: TokenUsage,
        finish_reason: &'a str,
        tool_call_count: usize,
        model: &'a str,
    },
    ToolCall(&'a ToolCallRecord),
}

pub trait Observer: Send + Sync {
    fn tell(&self, notice: &Notice);
}

/// Ends once. One that is dropped unfinished was cancelled.
pub struct Span<'a> {
    pub id: Option<u32>,
    observer: Option<&'a dyn Observer>,
}

impl<'a> Span<'a> {
    pub fn start(observer: Option<&'a dyn Observer>, parent: Option<u32>, start: SpanStart) -> Self {
        static LAST: AtomicU32 = AtomicU32::new(0);
        let id = observer.map(|observer| {
            let span = LAST.fetch_add(1, Ordering::Relaxed);
            observer.tell(&Notice::SpanStart { span, parent, start });
            span
        });
        Self { id, observer }
    }

    pub fn end(&mut self, result: Option<SpanResult>, error: Option<&AgentError>) {
        if let Some((observer, span)) = self.observer.take().zip(self.id) {
            observer.tell(&Notice::SpanEnd { span, result, error });
        }
    }

    pub fn end_with<'r, T>(&mut self, outcome: &'r Result<T>, describe: impl FnOnce(&'r T) -> SpanResult<'r>) {
        self.end(outcome.as_ref().ok().map(describe), outcome.as_ref().err());
    }
}

impl Drop for Span<'_> {
    fn drop(&mut self) {
        self.end(None, Some(&AgentError::InvocationCancelled));
    }
}
