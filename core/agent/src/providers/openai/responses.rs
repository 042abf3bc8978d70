//! OpenAI's Responses API. Nothing is stored at the vendor, so each request carries the items of the earlier steps.

use super::{
    chat_options,
    wire::{bearer, data_url, file_fields, read_usage, schema_fields, with_type},
};
use crate::{
    ModelFault,
    definition::ModelConfig,
    model::{ModelMessage, Prompt, ToolCall, finish},
    providers::{
        adapt::{SOURCE, wire_name},
        draft::{Draft, DraftCall, Parsed, Progress, parse, push, vendor_fault},
        options,
        turns::{system_text, without_nulls},
        vendor::Format,
    },
    records::{Attachment, MediaType, Role},
};
use kit_util::json::whole_number;
use regex::Regex;
use serde_json::{Map, Value, json};
use std::{borrow::Cow, iter::once, sync::LazyLock};

const DATA: &str = "openaiResponses";
const MAX_CALL_ID: usize = 64;
/// A reply that ends with one of these waits for something that an agent's tools cannot give.
const UNANSWERABLE: [&str; 7] = [
    "apply_patch_call",
    "computer_call",
    "custom_tool_call",
    "local_shell_call",
    "mcp_approval_request",
    "shell_call",
    "tool_search_call",
];

pub struct Responses;

fn option<'a>(model: &'a ModelConfig, key: &str) -> Option<&'a Value> {
    model.options.as_ref()?.get(key)
}

/// Other models refuse a request for encrypted reasoning.
fn reasons(model: &ModelConfig) -> bool {
    static REASONING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(^|[/.:])(o\d|gpt-[5-9]|codex|grok-[4-9])").expect("a fixed pattern"));
    REASONING.is_match(&model.name) && !model.name.starts_with("gpt-5-chat")
        || option(model, "reasoning").or(option(model, "reasoning_effort")).is_some()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn call_id(id: &str) -> Cow<'_, str> {
    if id.len() > MAX_CALL_ID { wire_name(id, MAX_CALL_ID) } else { id.into() }
}

fn attachment_part(attachment: &Attachment) -> Value {
    match attachment.media_type {
        MediaType::Pdf => with_type("input_file", file_fields(attachment)),
        _ => json!({ "type": "input_image", "image_url": data_url(attachment), "detail": "auto" }),
    }
}

fn content_of(message: &ModelMessage) -> Value {
    if message.attachments().is_empty() {
        return message.content.as_str().into();
    }
    let text = json!({ "type": "input_text", "text": message.content });
    once(text).chain(message.attachments().iter().map(attachment_part)).collect()
}

fn call_item(call: &ToolCall) -> Value {
    json!({ "type": "function_call", "call_id": call_id(&call.id), "name": call.name, "arguments": call.args.to_string() })
}

/// A turn of this model goes back item for item, in its own order.
fn own_items(message: &ModelMessage, model: &ModelConfig) -> Option<Vec<Value>> {
    let data = message.provider_data.as_ref().filter(|data| data[SOURCE]["model"] == model.name)?;
    let items = data[DATA].as_array()?;
    if items.iter().filter(|item| item["type"] == "function_call").count() != message.calls().len() {
        return None;
    }
    // Reasoning that has only an id would be looked up in vain, and so would it be for the ids that followed it.
    let is_stored = option(model, "store").is_some_and(|store| store == true);
    let is_lost = |item: &Value| {
        item["type"] == "reasoning"
            && !is_stored
            && !item["encrypted_content"].is_string()
            && list(&item["content"]).is_empty()
    };
    let has_lost_reasoning = items.iter().any(is_lost);
    let mut calls = message.calls().iter().map(call_item);
    let resend = |item: &Value| {
        let mut item = item.clone();
        if has_lost_reasoning && (item["type"] == "function_call" || item["type"] == "message") {
            item["id"] = Value::Null;
        }
        if item["type"] == "function_call"
            && let Some(call) = calls.next()
        {
            options::merge(&mut item, &call);
        }
        // A hosted tool's item has fields that are required though null.
        if ["function_call", "message", "reasoning"].contains(&text_of(&item["type"])) {
            without_nulls(item)
        } else {
            item
        }
    };
    Some(items.iter().filter(|item| !is_lost(item)).map(resend).collect())
}

fn items_of(message: &ModelMessage, model: &ModelConfig) -> Vec<Value> {
    match message.role {
        Role::System => Vec::new(),
        Role::User => vec![json!({ "role": "user", "content": content_of(message) })],
        Role::Tool => {
            let id = call_id(message.tool_call_id.as_deref().unwrap_or_default());
            vec![json!({ "type": "function_call_output", "call_id": id, "output": content_of(message) })]
        }
        Role::Assistant => own_items(message, model).unwrap_or_else(|| {
            let text =
                (!message.content.is_empty()).then(|| json!({ "role": "assistant", "content": message.content }));
            text.into_iter().chain(message.calls().iter().map(call_item)).collect()
        }),
    }
}

/// Commentary would spoil a structured answer, so there it counts as reasoning.
fn is_remark(item: &Value, draft: &Draft) -> bool {
    draft.is_structured && item["phase"] == "commentary"
}

/// Starts the call, or brings it up to date.
fn note_call(item: &Value, index: Option<u64>, draft: &mut Draft) {
    let [id, name, arguments] = ["call_id", "name", "arguments"].map(|field| text_of(&item[field]));
    match draft.calls.iter_mut().find(|call| if id.is_empty() { call.index == index } else { call.id == id }) {
        Some(_) if arguments.is_empty() => {}
        Some(call) => call.arguments = arguments.into(),
        None => draft.calls.push(DraftCall::new(index, id, name, arguments.into())),
    }
}

/// Reads a whole reply, or the one that ends a stream, which adds what the events left out.
fn read_response(mut response: Value, draft: &mut Draft) -> Parsed {
    if !response["error"].is_null() {
        return Err(vendor_fault(&response["error"], None));
    }
    draft.usage = read_usage(&response["usage"]);
    let mut reason = match (text_of(&response["status"]), text_of(&response["incomplete_details"]["reason"])) {
        (status @ ("queued" | "in_progress"), _) => {
            return Err(ModelFault::new(format!("the reply is still {status}: `background` works only in a stream")));
        }
        (_, "max_output_tokens" | "max_tokens") => finish::LENGTH,
        (_, "content_filter") => finish::CONTENT_FILTER,
        ("incomplete" | "failed" | "cancelled", _) => finish::ERROR,
        _ => finish::STOP,
    };
    let streamed = draft.provider_data[DATA].take();
    let items = response.get_mut("output").map(Value::take).filter(|it| !list(it).is_empty()).unwrap_or(streamed);
    let mut text = String::new();
    for (index, item) in (0..).zip(list(&items)) {
        if item["type"] == "function_call" {
            note_call(item, Some(index), draft);
        } else if item["type"] == "message" && !is_remark(item, draft) {
            for part in list(&item["content"]) {
                text.extend([text_of(&part["text"]), text_of(&part["refusal"])]);
                if part["type"] == "refusal" {
                    reason = finish::CONTENT_FILTER;
                }
            }
        }
    }
    if let Some(rest) = text.strip_prefix(&draft.text) {
        draft.text += rest;
    }
    if let Some(kind) = list(&items).last().map(|item| text_of(&item["type"]))
        && reason == finish::STOP
        && UNANSWERABLE.contains(&kind)
    {
        return Err(ModelFault::new(format!(
            "the model waits for an answer to its `{kind}`, but only function tools are run"
        )));
    }
    draft.provider_data[DATA] = items;
    (draft.finish_reason, draft.progress) = (draft.finish_reason.or(Some(reason)), Progress::Closed);
    Ok(())
}

impl Format for Responses {
    fn path(&self, _: &str, _: bool) -> (Vec<String>, Option<&'static str>) {
        (vec!["responses".into()], None)
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        bearer(key)
    }

    fn body(&self, prompt: &Prompt, is_streamed: bool) -> Value {
        let model = &prompt.model;
        let format = prompt.output_schema.as_ref().map(|output| with_type("json_schema", schema_fields(output)));
        let mut body = without_nulls(json!({
            "model": model.name,
            "instructions": Some(system_text(&prompt.messages)).filter(|text| !text.is_empty()),
            "temperature": model.temperature,
            "top_p": model.top_p,
            "max_output_tokens": model.max_tokens,
            "text": format.map(|format| json!({ "format": format })),
            "store": false,
            "include": reasons(model).then_some(["reasoning.encrypted_content"]),
            "stream": is_streamed.then_some(true),
        }));
        body["input"] = prompt.messages.iter().flat_map(|message| items_of(message, model)).collect();
        if !prompt.tools().is_empty() {
            // Strict mode, which is the default here, would make optional keys required.
            let tools = prompt.tools().iter().map(|tool| {
                json!({ "type": "function", "name": tool.name, "description": tool.description, "parameters": tool.parameters, "strict": false })
            });
            body["tools"] = tools.collect();
        }
        body
    }

    fn add_options(&self, body: &mut Value, given: &Map<String, Value>) {
        options::add(body, &chat_options::for_responses(given));
        // JSON mode wants the word "JSON" in the input, and does not look in the instructions.
        if body.pointer("/text/format/type").is_some_and(|kind| kind == "json_object")
            && let Some(system) = body.as_object_mut().and_then(|fields| fields.shift_remove("instructions"))
            && let Some(input) = body["input"].as_array_mut()
        {
            input.insert(0, json!({ "role": "system", "content": system }));
        }
    }

    fn read_reply(&self, json: &str, draft: &mut Draft) -> Parsed {
        let response: Value = parse(json)?;
        if !response["output"].is_array() && response["error"].is_null() {
            return Err(ModelFault::new("the reply has no output"));
        }
        for item in list(&response["output"]).iter().filter(|item| item["type"] == "reasoning") {
            let parts = list(&item["summary"]).iter().chain(list(&item["content"]));
            draft.reasoning += &parts.map(|part| text_of(&part["text"])).collect::<Vec<_>>().join("\n\n");
        }
        read_response(response, draft)
    }

    fn read_event(&self, data: &str, draft: &mut Draft) -> Parsed {
        if data == "[DONE]" {
            return Ok(());
        }
        let mut event: Value = parse(data)?;
        let (delta, index) = (text_of(&event["delta"]), whole_number(&event["output_index"]));
        match text_of(&event["type"]) {
            "response.output_text.delta" if draft.is_in_remark => draft.reasoning += delta,
            "response.output_text.delta" => draft.text += delta,
            "response.refusal.delta" => {
                draft.text += delta;
                draft.finish_reason = Some(finish::CONTENT_FILTER);
            }
            "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => draft.reasoning += delta,
            "response.reasoning_summary_part.added" if whole_number(&event["summary_index"]) > Some(0) => {
                draft.reasoning += "\n\n"
            }
            "response.function_call_arguments.delta" => {
                if let Some(call) = draft.calls.iter_mut().rfind(|call| call.index == index) {
                    call.arguments += delta;
                }
            }
            kind @ ("response.output_item.added" | "response.output_item.done") => {
                let item = &event["item"];
                draft.is_in_remark = is_remark(item, draft);
                if item["type"] == "function_call" {
                    note_call(item, index, draft);
                }
                if kind == "response.output_item.done" {
                    push(&mut draft.provider_data[DATA], event["item"].take());
                }
            }
            "response.completed" | "response.incomplete" | "response.failed" => {
                return read_response(event["response"].take(), draft);
            }
            _ if !event["error"].is_null() => return Err(vendor_fault(&event["error"], None)),
            "error" => return Err(vendor_fault(&event, None)),
            _ => {}
        }
        Ok(())
    }
}
