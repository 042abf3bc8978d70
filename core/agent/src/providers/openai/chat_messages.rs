//! A conversation as Chat Completions takes it. It is written anew at each step, so it borrows what it can.

use super::{
    dialect::Dialect,
    wire::{data_url, file_fields},
};
use crate::{
    definition::ModelConfig,
    model::{ModelMessage, Prompt},
    providers::{
        adapt::{stable_hash, wire_name},
        draft::extend,
        turns::ask_for_json,
    },
    records::{Attachment, MediaType, Role},
};
use kit_util::json;
use serde::Serialize;
use serde_json::{Value, json};
use serde_with::skip_serializing_none;
use std::{borrow::Cow, iter::once};

const MAX_CALL_ID: usize = 40;
pub const DATA: &str = "openai";
const MISTRAL_FAMILIES: [&str; 7] =
    ["mistral", "mixtral", "ministral", "magistral", "codestral", "devstral", "pixtral"];

/// What one server and model ask of a request.
pub struct Rules {
    pub dialect: Dialect,
    /// Mistral's models bring its rules for ids and for the order of roles to any server.
    has_mistral_rules: bool,
}

#[skip_serializing_none]
#[derive(Serialize)]
pub struct WireMessage<'a> {
    role: Role,
    content: Value,
    tool_call_id: Option<Cow<'a, str>>,
    tool_calls: Option<Vec<WireCall<'a>>>,
    reasoning_content: Option<Cow<'a, Value>>,
    reasoning_details: Option<&'a Value>,
}

#[skip_serializing_none]
#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct WireCall<'a> {
    id: Cow<'a, str>,
    function: Function<'a>,
    extra_content: Option<&'a Value>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    arguments: String,
}

impl WireMessage<'_> {
    fn new(role: Role, content: impl Into<Value>) -> Self {
        let content = content.into();
        Self { role, content, tool_call_id: None, tool_calls: None, reasoning_content: None, reasoning_details: None }
    }
}

fn text_part(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn attachment_part(attachment: &Attachment) -> Value {
    match attachment.media_type {
        MediaType::Pdf => json!({ "type": "file", "file": file_fields(attachment) }),
        _ => json!({ "type": "image_url", "image_url": { "url": data_url(attachment) } }),
    }
}

/// Mistral takes only ids of nine letters and digits.
fn mistral_id(id: &str) -> Cow<'_, str> {
    let is_valid = id.len() == 9 && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
    if is_valid { id.into() } else { format!("{:09x}", stable_hash(id) >> 28).into() }
}

impl Rules {
    pub fn new(dialect: Dialect, model: &ModelConfig) -> Self {
        let name = model.name.to_ascii_lowercase();
        let is_by_mistral = MISTRAL_FAMILIES.iter().any(|family| name.contains(family));
        Self { dialect, has_mistral_rules: dialect == Dialect::Mistral || is_by_mistral }
    }

    pub fn takes_schema(&self, prompt: &Prompt) -> bool {
        match self.dialect {
            Dialect::DeepSeek => false,
            Dialect::Groq => prompt.tools().is_empty(),
            _ => true,
        }
    }

    fn call_id<'a>(&self, id: &'a str) -> Cow<'a, str> {
        match self.dialect {
            _ if self.has_mistral_rules => mistral_id(id),
            Dialect::OpenAi if id.len() > MAX_CALL_ID => wire_name(id, MAX_CALL_ID),
            _ => id.into(),
        }
    }

    /// A tool message holds only text, and nothing may come between a step's results. So a user message follows them
    /// with their images.
    pub fn messages<'a>(&self, prompt: &'a Prompt) -> Vec<WireMessage<'a>> {
        let mut wire = Vec::with_capacity(prompt.messages.len());
        for group in prompt.messages.chunk_by(|one, next| one.role == Role::Tool && next.role == Role::Tool) {
            wire.extend(group.iter().map(|message| self.message(message)));
            let images: Vec<_> = group.iter().flat_map(|message| self.images_of_result(message)).collect();
            if !images.is_empty() {
                wire.push(WireMessage::new(Role::User, images));
            }
        }
        if self.has_mistral_rules {
            // A user may not speak straight after a tool.
            while let Some(at) = wire.windows(2).position(|two| two[0].role == Role::Tool && two[1].role == Role::User)
            {
                wire.insert(at + 1, WireMessage::new(Role::Assistant, "OK"));
            }
        }
        if let Some(output) = prompt.output_schema.as_ref().filter(|_| !self.takes_schema(prompt)) {
            if wire.first().is_none_or(|first| first.role != Role::System) {
                wire.insert(0, WireMessage::new(Role::System, ""));
            }
            extend(&mut wire[0].content, &ask_for_json(&output.schema));
        }
        wire
    }

    fn images_of_result(&self, message: &ModelMessage) -> Vec<Value> {
        if message.role != Role::Tool || message.attachments().is_empty() {
            return Vec::new();
        }
        let id = self.call_id(message.tool_call_id.as_deref().unwrap_or_default());
        let label = text_part(&format!("From the result of tool call {id}:"));
        once(label).chain(message.attachments().iter().map(attachment_part)).collect()
    }

    fn message<'a>(&self, message: &'a ModelMessage) -> WireMessage<'a> {
        let mut wire = WireMessage::new(message.role, &*message.content);
        if message.role != Role::Tool && message.attachments.is_some() {
            let attachments = message.attachments().iter().map(attachment_part);
            wire.content = once(text_part(&message.content)).chain(attachments).collect();
        }
        wire.tool_call_id = message.tool_call_id.as_deref().map(|id| self.call_id(id));
        if !message.calls().is_empty() {
            let data = message.provider_data.as_ref().map_or(&Value::Null, |data| &data[DATA]);
            let calls = message.calls().iter().map(|call| WireCall {
                id: self.call_id(&call.id),
                function: Function { name: &call.name, arguments: json::to_string(&call.args) },
                extra_content: data["extra_content"].get(&call.id).filter(|extra| !extra.is_null()),
            });
            wire.tool_calls = Some(calls.collect());
            if message.content.is_empty() {
                wire.content = Value::Null;
            }
            wire.reasoning_content = data.get("reasoning_content").map(Cow::Borrowed);
            wire.reasoning_details = data.get("reasoning_details");
        }
        // DeepSeek wants the field on every turn of the model, and takes it empty where the reasoning was not kept.
        if self.dialect == Dialect::DeepSeek && message.role == Role::Assistant {
            wire.reasoning_content.get_or_insert(Cow::Owned("".into()));
        }
        wire
    }
}

#[test]
fn images_follow_all_of_a_steps_results() {
    let prompt = crate::providers::samples::after_two_tools("gpt-4o");
    let messages = json!(Rules { dialect: Dialect::OpenAi, has_mistral_rules: false }.messages(&prompt));
    let image = json!({ "type": "image_url", "image_url": { "url": "data:image/png;base64,AAAA" } });
    let expected = [
        json!({ "role": "tool", "content": "the page", "tool_call_id": "c1" }),
        json!({ "role": "tool", "content": "7", "tool_call_id": "c2" }),
        json!({ "role": "user", "content": [text_part("From the result of tool call c1:"), image] }),
    ];
    assert_eq!(messages.as_array().unwrap()[2..], expected);
}
