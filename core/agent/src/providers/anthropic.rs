//! Anthropic's Messages API.

use super::{
    adapt::{ANSWER_TOOL, wire_name},
    draft::{Draft, DraftCall, Parsed, Progress, extend, parse, push, vendor_fault},
    options,
    schemas::{self, Choices},
    turns::{alternate, system_text, without_nulls},
    vendor::{Format, Vendor},
};
use crate::{
    ModelFault,
    definition::ModelConfig,
    model::{ModelMessage, Prompt, finish},
    records::{Attachment, MediaType, Role, TokenUsage},
};
use kit_util::json::whole_number;
use regex::Regex;
use serde_json::{Map, Value, json};
use std::{iter::once, sync::LazyLock};

const DATA: &str = "anthropic";
const CONTAINER: &str = "anthropicContainer";

pub const VENDOR: Vendor = Vendor {
    name: "anthropic",
    variable_prefix: "ANTHROPIC",
    default_url: "https://api.anthropic.com/v1",
    format: |_| Box::new(Anthropic),
    refuses_temperature,
};

struct Anthropic;

fn is_thinking(model: &ModelConfig) -> bool {
    model.options.as_ref().and_then(|options| options.get("thinking")).is_some_and(|it| it["type"] != "disabled")
}

/// These have no structured output. Unlike some later ones, they can be made to call a tool.
fn is_before_4_1(model: &ModelConfig) -> bool {
    static OLDER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^claude-(3|(sonnet|opus)-4(-0|-\d{8})?$)").expect("a fixed pattern"));
    OLDER.is_match(&model.name)
}

fn refuses_temperature(model: &ModelConfig) -> bool {
    static NEWER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^claude-(opus-4-[7-9]|[a-z]+-[5-9]\b)").expect("a fixed pattern"));
    is_thinking(model) || NEWER.is_match(&model.name) || model.top_p.is_some() && !is_before_4_1(model)
}

/// From the fifth generation on, a model thinks unasked, and that counts towards the length.
fn usual_length(model: &ModelConfig) -> u32 {
    static THINKERS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^claude-[a-z]+-[5-9]\b").expect("a fixed pattern"));
    if THINKERS.is_match(&model.name) { 16_384 } else { 4096 }
}

fn text_block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn attachment_block(attachment: &Attachment) -> Value {
    let kind = if attachment.media_type == MediaType::Pdf { "document" } else { "image" };
    let source = json!({ "type": "base64", "media_type": attachment.media_type, "data": attachment.data });
    json!({ "type": kind, "source": source })
}

fn result_block(message: &ModelMessage) -> Value {
    let id = wire_name(message.tool_call_id.as_deref().unwrap_or_default(), 64);
    let content: Value = match message.attachments() {
        [] => message.content.as_str().into(),
        images => once(text_block(&message.content)).chain(images.iter().map(attachment_block)).collect(),
    };
    without_nulls(json!({ "type": "tool_result", "tool_use_id": id, "content": content, "is_error": message.is_error }))
}

fn blocks_of(message: &ModelMessage) -> Vec<Value> {
    if message.role == Role::Tool {
        return vec![result_block(message)];
    }
    let mut calls = message.calls().iter().map(
        |call| json!({ "type": "tool_use", "id": wire_name(&call.id, 64), "name": call.name, "input": call.args }),
    );
    // A turn with thinking goes back block for block, in its own order.
    if let Some(blocks) = message.provider_data.as_ref().and_then(|data| data[DATA].as_array()) {
        let resend = |block: &Value| match block["type"].as_str() {
            Some("tool_use") => calls.next().map(|mut call| {
                call["caller"] = block["caller"].clone();
                without_nulls(call)
            }),
            Some("text") if block["text"].as_str().is_none_or(|text| text.trim().is_empty()) => None,
            _ => Some(block.clone()),
        };
        return blocks.iter().filter_map(resend).collect();
    }
    let text = (!message.content.trim().is_empty()).then(|| text_block(&message.content));
    message.attachments().iter().map(attachment_block).chain(text).chain(calls).collect()
}

/// The container in which the last turn's code waits, for a tool's result or after a pause. Any other may have expired.
fn waiting_container(messages: &[ModelMessage]) -> Option<&Value> {
    let turn = messages.iter().rfind(|message| message.role == Role::Assistant)?;
    let is_from_code = |block: &Value| block["type"] == "tool_use" && block["caller"]["tool_id"].is_string();
    let is_waiting = turn.calls().is_empty() || turn.provider_data.as_ref()?[DATA].as_array()?.iter().any(is_from_code);
    messages.iter().rev().find_map(|message| message.provider_data.as_ref()?.get(CONTAINER)).filter(|_| is_waiting)
}

fn start_block(block: &Value, index: Option<u64>, draft: &mut Draft) {
    let text = |field: &str| block[field].as_str().unwrap_or_default();
    match text("type") {
        "text" => draft.text += text("text"),
        "thinking" => draft.reasoning += text("thinking"),
        "tool_use" => {
            let arguments = block["input"].as_object().filter(|it| !it.is_empty()).map(|_| block["input"].to_string());
            draft.calls.push(DraftCall::new(index, text("id"), text("name"), arguments.unwrap_or_default()));
        }
        _ => {}
    }
    push(&mut draft.provider_data[DATA], block.clone());
}

fn open_block(provider_data: &mut Value) -> Option<&mut Value> {
    provider_data.get_mut(DATA)?.as_array_mut()?.last_mut().filter(|block| block.is_object())
}

fn extend_block(delta: &Value, index: Option<u64>, draft: &mut Draft) {
    let text = |field: &str| delta[field].as_str().unwrap_or_default();
    let field = match text("type") {
        "text_delta" => {
            draft.text += text("text");
            "text"
        }
        "thinking_delta" => {
            draft.reasoning += text("thinking");
            "thinking"
        }
        "signature_delta" => "signature",
        "compaction_delta" => "content",
        "input_json_delta" => {
            let call = draft.calls.iter_mut().rfind(|call| call.index == index);
            return call.map_or(&mut draft.hosted_input, |call| &mut call.arguments).push_str(text("partial_json"));
        }
        "citations_delta" => {
            if let Some(block) = open_block(&mut draft.provider_data) {
                push(&mut block["citations"], delta["citation"].clone());
            }
            return;
        }
        _ => return,
    };
    if let Some(block) = open_block(&mut draft.provider_data) {
        extend(&mut block[field], text(field));
    }
}

fn stop_block(draft: &mut Draft) {
    let input = std::mem::take(&mut draft.hosted_input);
    if let Some((block, input)) = open_block(&mut draft.provider_data).zip(parse(&input).ok()) {
        block["input"] = input;
    }
}

/// A whole reply, or the start of a streamed one, which may already hold calls and its ending.
fn read_message(message: &Value, draft: &mut Draft) {
    for block in message["content"].as_array().into_iter().flatten() {
        start_block(block, None, draft);
    }
    note_ending(message, &message["usage"], draft);
}

/// Later counts replace earlier ones. `input_tokens` leaves out what the cache gave or took.
fn note_counts(counts: &Value, usage: &mut TokenUsage) {
    let cache = |read: Option<u64>, written: Option<u64>| read.unwrap_or(0).saturating_add(written.unwrap_or(0));
    let earlier_input = usage.prompt_tokens - cache(usage.cached_tokens, usage.cache_write_tokens);
    usage.cached_tokens = whole_number(&counts["cache_read_input_tokens"]).or(usage.cached_tokens);
    usage.cache_write_tokens = whole_number(&counts["cache_creation_input_tokens"]).or(usage.cache_write_tokens);
    let input = whole_number(&counts["input_tokens"]).filter(|count| *count > 0).unwrap_or(earlier_input);
    usage.prompt_tokens = input.saturating_add(cache(usage.cached_tokens, usage.cache_write_tokens));
    usage.completion_tokens = whole_number(&counts["output_tokens"]).unwrap_or(usage.completion_tokens);
    usage.reasoning_tokens =
        whole_number(&counts["output_tokens_details"]["thinking_tokens"]).or(usage.reasoning_tokens);
}

fn note_ending(ending: &Value, counts: &Value, draft: &mut Draft) {
    note_counts(counts, &mut draft.usage);
    if let Some(iterations) = counts["iterations"].as_array() {
        draft.side_usage = TokenUsage::default();
        for compaction in iterations.iter().filter(|iteration| iteration["type"] == "compaction") {
            let mut usage = TokenUsage::default();
            note_counts(compaction, &mut usage);
            draft.side_usage += usage;
        }
    }
    if let Some(id) = ending["container"]["id"].as_str() {
        draft.provider_data[CONTAINER] = id.into();
    }

    let stop_reason = &ending["stop_reason"];
    draft.is_paused |= stop_reason == "pause_turn" || stop_reason == "compaction";
    let reason = stop_reason.as_str().map(|reason| match reason {
        "end_turn" | "stop_sequence" => finish::STOP,
        "max_tokens" | "model_context_window_exceeded" => finish::LENGTH,
        "tool_use" | "pause_turn" => finish::TOOL_CALLS,
        "refusal" => finish::CONTENT_FILTER,
        _ => finish::OTHER,
    });
    draft.finish_reason = reason.or(draft.finish_reason);
}

impl Format for Anthropic {
    fn path(&self, _: &str, _: bool) -> (Vec<String>, Option<&'static str>) {
        (vec!["messages".into()], None)
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        vec![("x-api-key", key.unwrap_or_default().into()), ("anthropic-version", "2023-06-01".into())]
    }

    fn body(&self, prompt: &Prompt, is_streamed: bool) -> Value {
        let model = &prompt.model;
        let mut turns = alternate(&prompt.messages, blocks_of, text_block);
        let mut system = system_text(&prompt.messages);
        let answers_by_tool = prompt.tools().iter().any(|tool| tool.name == ANSWER_TOOL);
        let must_call = answers_by_tool && is_before_4_1(model) && !is_thinking(model);
        if answers_by_tool && !must_call {
            system += &format!("\n\nGive your final answer by calling the {ANSWER_TOOL} tool.");
        }
        let mut system = json!(Some(system).filter(|text| !text.is_empty()));
        // One breakpoint serves every conversation with this agent, and the other this conversation's next step.
        if model.prompt_caching == Some(true) {
            system = json!(system.as_str().map(|text| [text_block(text)]));
            let last_user_turn = turns.iter_mut().rfind(|turn| !turn.is_model);
            let ends = system.get_mut(0).into_iter().chain(last_user_turn.and_then(|turn| turn.parts.last_mut()));
            ends.for_each(|block| block["cache_control"] = json!({ "type": "ephemeral" }));
        }
        let messages = turns
            .into_iter()
            .map(|turn| json!({ "role": if turn.is_model { "assistant" } else { "user" }, "content": turn.parts }));
        let tools = prompt
            .tools()
            .iter()
            .map(|tool| json!({ "name": tool.name, "description": tool.description, "input_schema": tool.parameters }));
        let schema = prompt.output_schema.as_ref().and_then(|output| schemas::closed(&output.schema, false));
        without_nulls(json!({
            "model": model.name,
            "max_tokens": model.max_tokens.unwrap_or(usual_length(model)),
            "temperature": model.temperature,
            "top_p": model.top_p,
            "system": system,
            "container": waiting_container(&prompt.messages),
            "messages": messages.collect::<Value>(),
            "tools": (!prompt.tools().is_empty()).then(|| tools.collect::<Value>()),
            "tool_choice": must_call.then(|| json!({ "type": "any" })),
            "output_config": schema.map(|schema| json!({ "format": { "type": "json_schema", "schema": schema } })),
            "stream": is_streamed.then_some(true),
        }))
    }

    fn read_reply(&self, json: &str, draft: &mut Draft) -> Parsed {
        let reply: Value = parse(json)?;
        let no_content =
            || reply.get("error").map_or(ModelFault::new("the reply has no content"), |it| vendor_fault(it, None));
        reply["content"].as_array().ok_or_else(no_content)?;
        read_message(&reply, draft);
        Ok(())
    }

    fn read_event(&self, data: &str, draft: &mut Draft) -> Parsed {
        let event: Value = parse(data)?;
        match event["type"].as_str() {
            Some("message_start") => match draft.message_id.replace(event["message"]["id"].clone()) {
                None => read_message(&event["message"], draft),
                Some(id) if id == event["message"]["id"] => {}
                // A proxy that tries again may join two replies in one stream.
                Some(_) => return Err(ModelFault::transient("another reply began before the first one ended")),
            },
            Some("content_block_start") => start_block(&event["content_block"], whole_number(&event["index"]), draft),
            Some("content_block_delta") => extend_block(&event["delta"], whole_number(&event["index"]), draft),
            Some("content_block_stop") => stop_block(draft),
            Some("message_delta") => note_ending(&event["delta"], &event["usage"], draft),
            Some("message_stop") => draft.progress = Progress::Closed,
            Some("error") => return Err(vendor_fault(&event["error"], None)),
            _ => {}
        }
        Ok(())
    }

    fn add_options(&self, body: &mut Value, given: &Map<String, Value>) {
        let waiting = body.get("container").cloned();
        options::add(body, given);
        // Options may describe a container, such as by its skills.
        if let Some((id, container)) = waiting.zip(body.get_mut("container")) {
            *if container.is_object() { &mut container["id"] } else { container } = id;
        }
    }

    fn lacks_structured_output(&self, model: &ModelConfig, schema: &Value) -> bool {
        // The stated limit of optional keys is 24, but the grammar is reported to fail sooner.
        let is_too_open = |Choices { optional_keys, unions }| optional_keys > 10 || unions > 16;
        is_before_4_1(model)
            || schemas::closed(schema, false).is_none()
            || schemas::is_recursive(schema)
            || is_too_open(schemas::choices(schema, schema))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::providers::samples::after_two_tools;

    #[test]
    fn an_image_is_inside_its_result() {
        let body = Anthropic.body(&after_two_tools("claude-sonnet-4-6"), false);
        let source = json!({ "type": "base64", "media_type": "image/png", "data": "AAAA" });
        let content = [text_block("the page"), json!({ "type": "image", "source": source })];
        let results = [
            json!({ "type": "tool_result", "tool_use_id": "c1", "content": content }),
            json!({ "type": "tool_result", "tool_use_id": "c2", "content": "7" }),
        ];
        assert_eq!(body["messages"][2], json!({ "role": "user", "content": results }));
    }

    #[test]
    fn cached_input_counts_once_as_prompt_tokens() {
        let mut draft = Draft::default();
        note_ending(&Value::Null, &json!({ "input_tokens": 5, "cache_read_input_tokens": 100 }), &mut draft);
        note_ending(&Value::Null, &json!({ "output_tokens": 3, "cache_read_input_tokens": 100 }), &mut draft);
        assert_eq!((draft.usage.prompt_tokens, draft.usage.completion_tokens), (105, 3));
    }
}
