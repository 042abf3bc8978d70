//! Chat Completions, as OpenAI and compatible servers speak it.

use super::{
    chat_messages::{DATA, Rules, WireMessage},
    dialect::Dialect,
    wire::{bearer, read_usage, schema_fields},
};
use crate::{
    ModelFault,
    definition::ModelConfig,
    model::{Prompt, finish},
    providers::{
        draft::{Draft, DraftCall, Parsed, Progress, extend, parse, vendor_fault},
        turns::without_nulls,
        vendor::Format,
    },
};
use kit_util::json::{self, whole_number};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub struct Chat(Rules);

impl Chat {
    pub fn new(dialect: Dialect, model: &ModelConfig) -> Self {
        Self(Rules::new(dialect, model))
    }
}

/// A stream has one for each word. What is large or seldom there is boxed, so that little is moved as it is read.
#[derive(Deserialize)]
struct Completion {
    choices: Option<Vec<Choice>>,
    usage: Option<Box<Value>>,
    x_groq: Option<Box<Value>>,
    error: Option<Box<Value>>,
}

#[derive(Deserialize)]
struct Choice {
    index: Option<u64>,
    delta: Option<Box<Delta>>,
    message: Option<Box<Delta>>,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
struct Delta {
    /// Text, or a list of parts.
    content: Option<Value>,
    refusal: Option<String>,
    reasoning_content: Option<String>,
    reasoning: Option<Box<Value>>,
    reasoning_details: Option<Vec<Value>>,
    tool_calls: Option<Vec<Value>>,
}

/// OpenRouter streams a block of reasoning in pieces, and wants it back whole.
fn add_reasoning(draft: &mut Draft, piece: Value) {
    let details = &mut draft.provider_data[DATA]["reasoning_details"];
    let Value::Array(blocks) = details else { return *details = json!([piece]) };
    let is_same = |last: &&mut Value| {
        last["type"] == piece["type"] && last["index"] == piece["index"] && piece.get("data").is_none()
    };
    let Some(Value::Object(last)) = blocks.last_mut().filter(is_same) else { return blocks.push(piece) };
    for (field, value) in piece.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        let kept = last.entry(field).or_insert(Value::Null);
        match value.as_str() {
            Some(more) if ["text", "summary"].contains(&field.as_str()) || more.is_empty() => extend(kept, more),
            _ => *kept = value.clone(),
        }
    }
}

/// Servers leave `index` out, or give every call index 0, so a new id is what starts a call.
fn add_call(draft: &mut Draft, wire: &Value, is_whole: bool) {
    let (index, function) = (whole_number(&wire["index"]), &wire["function"]);
    let [id, name] = [&wire["id"], &function["name"]].map(|text| text.as_str().unwrap_or_default());
    let continues = |call: &DraftCall| match (id, index) {
        ("", None) => name.is_empty(),
        ("", index) => call.index == index,
        (id, index) => call.id == id && (index.is_none() || call.index == index),
    };
    let at = draft.calls.iter().rposition(continues).filter(|_| !is_whole).unwrap_or_else(|| {
        draft.calls.push(DraftCall::new(index, id, name, String::new()));
        draft.calls.len() - 1
    });
    let call = &mut draft.calls[at];
    if call.name.is_empty() {
        call.name = name.into();
    }
    match &function["arguments"] {
        Value::Null => {}
        Value::String(text) => call.arguments += text,
        parsed => call.arguments = parsed.to_string(),
    }
    if let Some(extra) = wire.get("extra_content") {
        draft.provider_data[DATA]["extra_content"][&call.id] = extra.clone();
    }
}

/// Some servers give the same reasoning in two of these fields.
fn note_reasoning(delta: &Delta, draft: &mut Draft) {
    if let Some(text) = &delta.reasoning_content
        && !text.is_empty()
    {
        draft.reasoning += text;
    } else if let Some(Value::String(text)) = delta.reasoning.as_deref()
        && !text.is_empty()
    {
        draft.reasoning += text;
    } else if let Some(details) = &delta.reasoning_details {
        draft.reasoning.extend(details.iter().filter_map(|it| it["text"].as_str().or(it["summary"].as_str())));
    }
}

fn read(completion: Completion, draft: &mut Draft, is_whole: bool) -> Parsed {
    if let Some(error) = completion.error {
        return Err(vendor_fault(&error, None));
    }
    if let Some(usage) = completion.usage.as_deref().or_else(|| completion.x_groq.as_ref()?.get("usage")) {
        draft.usage = read_usage(usage);
    }
    let Some(choice) = completion.choices.unwrap_or_default().into_iter().find(|choice| choice.index.unwrap_or(0) == 0)
    else {
        return if is_whole { Err(ModelFault::new("the reply has no choices")) } else { Ok(()) };
    };
    let delta = if is_whole { choice.message } else { choice.delta }.unwrap_or_default();
    note_reasoning(&delta, draft);
    match delta.content.unwrap_or_default() {
        Value::Null => {}
        Value::String(text) => draft.text += &text,
        Value::Array(parts) => {
            draft.text.extend(parts.iter().filter(|it| it["type"] == "text").filter_map(|it| it["text"].as_str()));
            let thoughts = parts.iter().filter_map(|it| it["thinking"].as_array()).flatten();
            draft.reasoning.extend(thoughts.filter_map(|it| it["text"].as_str()));
        }
        _ => return Err(ModelFault::new("the reply cannot be read: its `content` is neither text nor a list")),
    }
    if let Some(pieces) = delta.reasoning_details {
        for piece in pieces {
            add_reasoning(draft, piece);
        }
    }
    if let Some(refusal) = delta.refusal.filter(|text| !text.is_empty()) {
        draft.text += &refusal;
        draft.finish_reason = Some(finish::CONTENT_FILTER);
    }
    if let Some(reasoning) = delta.reasoning_content {
        extend(&mut draft.provider_data[DATA]["reasoning_content"], &reasoning);
    }
    if let Some(calls) = &delta.tool_calls {
        for call in calls {
            add_call(draft, call, is_whole);
        }
    }
    let reason = choice.finish_reason.filter(|reason| !reason.is_empty()).map(|reason| match reason.as_str() {
        "stop" => finish::STOP,
        "length" | "model_length" => finish::LENGTH,
        "tool_calls" | "function_call" => finish::TOOL_CALLS,
        "content_filter" => finish::CONTENT_FILTER,
        "error" | "aborted" | "insufficient_system_resource" => finish::ERROR,
        _ => finish::OTHER,
    });
    draft.finish_reason = draft.finish_reason.or(reason);
    Ok(())
}

impl Format for Chat {
    fn path(&self, _: &str, _: bool) -> (Vec<String>, Option<&'static str>) {
        (vec!["chat".into(), "completions".into()], None)
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        bearer(key)
    }

    fn body(&self, prompt: &Prompt, is_streamed: bool) -> Value {
        let model = &prompt.model;
        let tools: Vec<_> = prompt.tools().iter().map(|tool| json!({ "type": "function", "function": tool })).collect();
        let response_format = prompt.output_schema.as_ref().and_then(|output| {
            if self.0.takes_schema(prompt) {
                return Some(json!({ "type": "json_schema", "json_schema": schema_fields(output) }));
            }
            prompt.tools().is_empty().then(|| json!({ "type": "json_object" }))
        });
        let length_field = if self.0.dialect == Dialect::OpenAi { "max_completion_tokens" } else { "max_tokens" };
        // Mistral gives the counts unasked, and refuses fields that it does not know.
        let asks_for_usage = is_streamed && self.0.dialect != Dialect::Mistral;
        let mut body = without_nulls(json!({
            "model": model.name,
            "temperature": model.temperature,
            "top_p": model.top_p,
            length_field: model.max_tokens,
            "response_format": response_format,
            "stream": is_streamed.then_some(true),
            "stream_options": asks_for_usage.then(|| json!({ "include_usage": true })),
        }));
        if !tools.is_empty() {
            body["tools"] = tools.into();
        }
        body
    }

    fn write(&self, body: &Value, prompt: &Prompt) -> String {
        #[derive(Serialize)]
        struct Request<'a> {
            #[serde(flatten)]
            body: &'a Value,
            messages: Vec<WireMessage<'a>>,
        }
        json::to_string(&Request { body, messages: self.0.messages(prompt) })
    }

    fn read_reply(&self, json: &str, draft: &mut Draft) -> Parsed {
        read(parse(json)?, draft, true)
    }

    fn read_event(&self, data: &str, draft: &mut Draft) -> Parsed {
        if data.trim() == "[DONE]" {
            draft.progress = Progress::Closed;
            return Ok(());
        }
        read(parse(data)?, draft, false)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_id_starts_a_call_even_at_the_same_index() {
        let mut draft = Draft::default();
        for (id, arguments) in [("a", "{"), ("", "}"), ("b", "[]")] {
            add_call(&mut draft, &json!({ "index": 0, "id": id, "function": { "arguments": arguments } }), false);
        }
        let calls: Vec<_> = draft.calls.iter().map(|call| (&*call.id, &*call.arguments)).collect();
        assert_eq!(calls, [("a", "{}"), ("b", "[]")]);
    }
}
