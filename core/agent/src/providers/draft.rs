//! A reply as it is read, whole or event by event.

use crate::{
    ModelFault,
    model::{Reply, ToolCall, finish, no_arguments},
    records::TokenUsage,
};
use kit_util::{id, json, text::clip};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub type Parsed<T = ()> = Result<T, ModelFault>;

#[derive(Default)]
pub struct DraftCall {
    pub index: Option<u64>,
    pub id: String,
    pub name: String,
    /// JSON text.
    pub arguments: String,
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
    pub text: String,
    pub calls: Vec<DraftCall>,
    pub usage: TokenUsage,
    pub finish_reason: Option<&'static str>,
    /// What the vendor wants back with this turn, under its format's name.
    pub provider_data: Value,
    pub progress: Progress,
}

impl Draft {
    pub fn finish(self) -> Reply {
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
            let id = if id.is_empty() { id::short("call") } else { id };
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

/// Reads the `error` value of any of the formats. `status` is the response's, unless that was a success.
pub fn vendor_fault(error: &Value, status: Option<u16>) -> ModelFault {
    let kind = error["type"].as_str().or(error["status"].as_str());
    let implied = match kind {
        Some("overloaded_error") => Some(529),
        Some("rate_limit_error") => Some(429),
        Some("api_error" | "server_error") => Some(500),
        _ => json::whole_number(&error["code"]).and_then(|code| code.try_into().ok()),
    };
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
