//! A prompt, as the options of `doGenerate` and `doStream`.

use super::{
    super::{
        schemas::closed,
        turns::{system_text, without_nulls},
    },
    package::Package,
};
use crate::{
    model::{ModelMessage, Prompt, ToolCall},
    records::{Attachment, Role},
};
use serde_json::{Value, json};

/// The key of this format in `providerData`.
pub const DATA: &str = "aiSdk";

fn text_part(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn file_part(Attachment { media_type, data, name }: &Attachment, package: &Package) -> Value {
    let data = match package.specification_version.as_str() {
        "v2" | "v3" => json!(data),
        _ => json!({ "type": "data", "data": data }),
    };
    without_nulls(json!({ "type": "file", "mediaType": media_type, "data": data, "filename": name }))
}

fn user_message(text: &str, files: &[Attachment], package: &Package) -> Value {
    let text = (!text.is_empty() || files.is_empty()).then(|| text_part(text));
    let content: Vec<_> = text.into_iter().chain(files.iter().map(|file| file_part(file, package))).collect();
    json!({ "role": "user", "content": content })
}

fn call_part(ToolCall { id, name, args, .. }: &ToolCall) -> Value {
    json!({ "type": "tool-call", "toolCallId": id, "toolName": name, "input": args })
}

fn assistant_content(message: &ModelMessage, package: &Package) -> Vec<Value> {
    let data = message.provider_data.as_ref().map(|data| &data[DATA]).filter(|data| data["model"] == package.label());
    let mut calls = message.calls().iter().map(call_part);
    let Some(kept) = data.and_then(|data| data["content"].as_array()) else {
        return (!message.content.is_empty()).then(|| text_part(&message.content)).into_iter().chain(calls).collect();
    };
    let restore = |part: &Value| {
        if part["type"] != "tool-call" || part["providerExecuted"] == true {
            return Some(part.clone());
        }
        let mut call = calls.next()?;
        call["providerOptions"] = part["providerOptions"].clone();
        Some(without_nulls(call))
    };
    kept.iter().filter_map(restore).collect()
}

/// Other packages write a result's images out as JSON, so that the model would read base64.
fn takes_images_in_results(package: &Package) -> bool {
    package.is_any_of(&["anthropic", "bedrock", "openai.responses", "azure.responses"])
        && !package.provider.ends_with("chat")
}

fn result_part(message: &ModelMessage, images: &[Attachment], package: &Package) -> Value {
    let image_part = |image: &Attachment| match package.specification_version.as_str() {
        "v2" => json!({ "type": "media", "mediaType": image.media_type, "data": image.data }),
        "v3" => json!({ "type": "image-data", "mediaType": image.media_type, "data": image.data }),
        _ => file_part(image, package),
    };
    let output = if images.is_empty() {
        json!({ "type": if message.is_error == Some(true) { "error-text" } else { "text" }, "value": message.content })
    } else {
        let value: Vec<_> = [text_part(&message.content)].into_iter().chain(images.iter().map(image_part)).collect();
        json!({ "type": "content", "value": value })
    };
    let (id, name) = (&message.tool_call_id, &message.tool_name);
    json!({ "type": "tool-result", "toolCallId": id, "toolName": name, "output": output })
}

/// A step's results go in one message.
fn result_messages(results: &[ModelMessage], package: &Package) -> Vec<Value> {
    let is_inline = takes_images_in_results(package);
    let parts = results.iter().map(|it| result_part(it, if is_inline { it.attachments() } else { &[] }, package));
    let mut messages = vec![json!({ "role": "tool", "content": parts.collect::<Vec<_>>() })];
    for result in results.iter().filter(|it| !is_inline && !it.attachments().is_empty()) {
        let caption = format!("Images in the result of call {}:", result.tool_call_id.as_deref().unwrap_or_default());
        messages.push(user_message(&caption, result.attachments(), package));
    }
    messages
}

fn messages(prompt: &Prompt, package: &Package) -> Vec<Value> {
    let system = Some(system_text(&prompt.messages)).filter(|text| !text.is_empty());
    let mut messages: Vec<_> = system.iter().map(|text| json!({ "role": "system", "content": text })).collect();
    for group in prompt.messages.chunk_by(|a, b| a.role == Role::Tool && b.role == Role::Tool) {
        let first = &group[0];
        match first.role {
            Role::System => {}
            Role::User => messages.push(user_message(&first.content, first.attachments(), package)),
            Role::Tool => messages.extend(result_messages(group, package)),
            Role::Assistant => {
                let content = Some(assistant_content(first, package)).filter(|content| !content.is_empty());
                messages.extend(content.map(|content| json!({ "role": "assistant", "content": content })));
            }
        }
    }
    if prompt.model.prompt_caching == Some(true) {
        let last = messages.len().saturating_sub(1);
        for (_, message) in messages.iter_mut().enumerate().filter(|(at, it)| *at == last || it["role"] == "system") {
            message["providerOptions"] = json!({
                "anthropic": { "cacheControl": { "type": "ephemeral" } },
                "bedrock": { "cachePoint": { "type": "default" } },
            });
        }
    }
    messages
}

pub fn call_options(prompt: &Prompt, package: &Package) -> Value {
    let model = &prompt.model;
    let mut provider_options = model.options.clone().unwrap_or_default();
    let response_format = prompt.output_schema.as_ref().map(|output| {
        let is_openai = package.is_any_of(&["openai", "azure"]);
        let closed =
            package.is_any_of(&["openai", "azure", "anthropic", "bedrock"]).then(|| closed(&output.schema, is_openai));
        let closed = closed.flatten();
        if is_openai && closed.is_none() {
            // Strict mode is on by default, and would refuse the schema. Azure's key, if given, hides OpenAI's.
            provider_options.entry("openai").or_insert(json!({}));
            let own = provider_options.iter_mut().filter(|(key, _)| *key == "openai" || *key == "azure");
            for settings in own.filter_map(|(_, settings)| settings.as_object_mut()) {
                settings.entry("strictJsonSchema").or_insert(false.into());
            }
        }
        json!({ "type": "json", "name": output.name, "schema": closed.as_ref().unwrap_or(&output.schema) })
    });
    let tools = prompt.tools().iter().map(|tool| {
        json!({ "type": "function", "name": tool.name, "description": tool.description, "inputSchema": tool.parameters })
    });
    let tools = Some(tools.collect::<Vec<_>>()).filter(|tools| !tools.is_empty());
    without_nulls(json!({
        "prompt": messages(prompt, package),
        "temperature": model.temperature,
        "topP": model.top_p,
        "maxOutputTokens": model.max_tokens,
        "responseFormat": response_format,
        "toolChoice": tools.as_ref().map(|_| json!({ "type": "auto" })),
        "tools": tools,
        "providerOptions": provider_options,
    }))
}
