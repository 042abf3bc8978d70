//! Options in the terms of Chat Completions, for a call that may go to the Responses API.

use super::wire::with_type;
use crate::{definition::ModelConfig, providers::options::merge};
use serde_json::{Map, Value, json};

const WITHOUT_COUNTERPART: [&str; 12] = [
    "audio",
    "frequency_penalty",
    "function_call",
    "functions",
    "logit_bias",
    "logprobs",
    "modalities",
    "prediction",
    "presence_penalty",
    "seed",
    "stop",
    "web_search_options",
];
/// The Responses API refuses a lower limit.
const MIN_OUTPUT_TOKENS: u64 = 16;

/// Whether the call asks for something that only Chat Completions has.
pub fn needs_chat(model: &ModelConfig) -> bool {
    let is_too_short = |limit: u64| limit < MIN_OUTPUT_TOKENS;
    let is_chat_only = |(key, value): (&String, &Value)| match key.as_str() {
        "n" => value != 1,
        "max_tokens" | "max_completion_tokens" => value.as_u64().is_some_and(is_too_short),
        key => WITHOUT_COUNTERPART.contains(&key),
    };
    ["-search-", "-audio"].iter().any(|mark| model.name.contains(mark))
        || model.max_tokens.is_some_and(|limit| is_too_short(limit.into()))
        || model.options.iter().flatten().any(is_chat_only)
}

/// `{ type: "x", x: { a } }` becomes `{ type: "x", a }`, as do the tools in it.
fn flatten(value: &Value) -> Value {
    let Some(kind) = value["type"].as_str().filter(|kind| value[kind].is_object()) else { return value.clone() };
    let mut flat = with_type(kind, value[kind].clone());
    if let Some(Value::Array(tools)) = flat.get_mut("tools") {
        *tools = tools.iter().map(flatten).collect();
    }
    flat
}

pub fn for_responses(options: &Map<String, Value>) -> Map<String, Value> {
    let mut translated = json!({});
    for (key, value) in options {
        let fields = match (key.as_str(), value) {
            ("input", _) => continue,
            ("n", count) if count == 1 => continue,
            ("stream_options", fields) if fields.get("include_usage").is_some() => continue,
            ("max_tokens" | "max_completion_tokens", _) => json!({ "max_output_tokens": value }),
            ("reasoning_effort", _) => json!({ "reasoning": { "effort": value } }),
            ("verbosity", _) => json!({ "text": { "verbosity": value } }),
            ("response_format", _) => json!({ "text": { "format": flatten(value) } }),
            ("tool_choice", _) => json!({ key: flatten(value) }),
            ("tools", Value::Array(tools)) => json!({ key: tools.iter().map(flatten).collect::<Value>() }),
            _ => json!({ key: value }),
        };
        merge(&mut translated, &fields);
    }
    translated.as_object_mut().map(std::mem::take).unwrap_or_default()
}
