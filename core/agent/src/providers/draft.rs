//! A reply as it is read, whole or event by event.

use crate::{
    ModelFault,
    model::{Delta, OnDelta, Reply, ToolCall, finish, no_arguments},
    records::TokenUsage,
};
use kit_util::{id, json, text::clip};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::mem::take;

pub type Parsed<T = ()> = Result<T, ModelFault>;

pub struct DraftCall {
    pub index: Option<u64>,
    pub id: String,
    pub name: String,
    /// JSON text.
    pub arguments: String,
    shown_length: usize,
}

impl DraftCall {
    /// A call that came without an id gets one now, since its pieces are shown under it.
    pub fn new(index: Option<u64>, id: &str, name: &str, arguments: String) -> Self {
        let id = if id.is_empty() { id::short("call") } else { id.into() };
        Self { index, id, name: name.into(), arguments, shown_length: 0 }
    }
}

#[derive(Default, PartialEq)]
pub enum Progress {
    #[default]
    Partial,
    /// The answer is all there, though counts may follow.
    Whole,
    Closed,
}

#[derive(Default)]
pub struct Draft {
    /// The vendor's id for the message that is being streamed.
    pub message_id: Option<Value>,
    pub text: String,
    shown_length: usize,
    /// What has not been shown yet.
    pub reasoning: String,
    pub calls: Vec<DraftCall>,
    /// The JSON text of the input to a tool that the vendor runs itself, until it is whole.
    pub hosted_input: String,
    /// The text must be JSON alone.
    pub is_structured: bool,
    /// The text that is arriving is a remark on the way to a structured answer.
    pub is_in_remark: bool,
    pub usage: TokenUsage,
    /// Billed for this request, but left out of its counts.
    pub side_usage: TokenUsage,
    earlier_usage: TokenUsage,
    pub finish_reason: Option<&'static str>,
    /// The vendor goes on when it is sent the turn so far.
    pub is_paused: bool,
    /// What the vendor wants back with this turn, under its format's name.
    pub provider_data: Value,
    pub progress: Progress,
}

impl Draft {
    pub fn new(is_structured: bool) -> Self {
        Self { is_structured, ..Self::default() }
    }

    /// Passes on what has arrived since the last time.
    pub fn show(&mut self, on_delta: OnDelta) {
        if !self.reasoning.is_empty() {
            on_delta(Delta::Reasoning { text: &self.reasoning });
            self.reasoning.clear();
        }
        if self.text.len() > self.shown_length {
            on_delta(Delta::Text { text: &self.text[self.shown_length..] });
            self.shown_length = self.text.len();
        }
        for call in &mut self.calls {
            if let Some(text) =
                call.arguments.get(call.shown_length..).filter(|text| !text.is_empty() && !call.name.is_empty())
            {
                on_delta(Delta::ToolInput { id: &call.id, name: &call.name, text });
                call.shown_length = call.arguments.len();
            }
        }
    }

    /// Makes ready for the rest of a paused turn.
    pub fn resume(&mut self) {
        self.earlier_usage += take(&mut self.usage);
        self.earlier_usage += take(&mut self.side_usage);
        self.message_id = None;
        (self.finish_reason, self.is_paused, self.progress) = (None, false, Progress::Partial);
    }

    pub fn finish(mut self) -> Reply {
        self.usage += self.earlier_usage;
        self.usage += self.side_usage;
        let finish_reason = match self.finish_reason.unwrap_or(finish::STOP) {
            finish::STOP if !self.calls.is_empty() => finish::TOOL_CALLS,
            reason => reason,
        };
        let is_cut = finish_reason == finish::LENGTH;
        let calls = self.calls.into_iter().map(|DraftCall { id, name, arguments, .. }| {
            let parsed = if arguments.trim().is_empty() && !is_cut {
                Ok(no_arguments())
            } else {
                json::from_javascript(&arguments)
            };
            let malformed = parsed.as_ref().err().map(ToString::to_string);
            ToolCall { id, name, args: parsed.unwrap_or(arguments.into()), malformed }
        });
        let tool_calls = Some(calls.collect::<Vec<_>>()).filter(|calls| !calls.is_empty());
        let (usage, reported) = (self.usage, |count: Option<u64>| count.filter(|count| *count > 0));
        Reply {
            text: self.text,
            usage: TokenUsage {
                total_tokens: usage.prompt_tokens.saturating_add(usage.completion_tokens).max(usage.total_tokens),
                cached_tokens: reported(usage.cached_tokens),
                cache_write_tokens: reported(usage.cache_write_tokens),
                reasoning_tokens: reported(usage.reasoning_tokens),
                ..usage
            },
            finish_reason: finish_reason.into(),
            provider_data: Some(self.provider_data).filter(|data| !data.is_null() && tool_calls.is_some()),
            tool_calls,
        }
    }
}

pub fn parse<T: DeserializeOwned>(json: &str) -> Parsed<T> {
    json::read_javascript(json).map_err(|why| ModelFault::new(format!("the reply cannot be read: {}", clip(&why, 300))))
}

/// Appends to a string field that may not be there yet.
pub fn extend(field: &mut Value, more: &str) {
    match field {
        Value::String(text) => text.push_str(more),
        other => *other = more.into(),
    }
}

/// Appends to a list that may not be there yet.
pub fn push(field: &mut Value, item: Value) {
    match field {
        Value::Array(items) => items.push(item),
        other => *other = vec![item].into(),
    }
}

/// Reads the `error` value of any of the formats. `status` is the response's, unless that was a success.
pub fn vendor_fault(error: &Value, status: Option<u16>) -> ModelFault {
    let code = error["code"].as_str();
    let kind = error["type"].as_str().filter(|kind| *kind != "error").or(error["status"].as_str()).or(code);
    let status_of = |name: &str| match name {
        "overloaded_error" => Some(529),
        "server_is_overloaded" => Some(503),
        "rate_limit_error" | "rate_limit_exceeded" => Some(429),
        "api_error" | "server_error" => Some(500),
        _ => None,
    };
    let numbered = json::whole_number(&error["code"]).and_then(|code| code.try_into().ok());
    let implied = kind.into_iter().chain(code).find_map(status_of).or(numbered);
    let status = status.or(implied);
    let said = error["message"].as_str().or(error.as_str()).map_or_else(|| error.to_string(), Into::into);
    let labels = status.map(|status| format!("HTTP {status}")).into_iter().chain(kind.map(Into::into));
    let mut delays =
        error["details"].as_array().into_iter().flatten().filter_map(|detail| detail["retryDelay"].as_str());
    ModelFault {
        status,
        retry_after_ms: delays.find_map(|delay| Some(1000.0 * delay.strip_suffix('s')?.parse::<f64>().ok()?)),
        ..ModelFault::new(labels.chain([said]).collect::<Vec<_>>().join(": "))
    }
}
