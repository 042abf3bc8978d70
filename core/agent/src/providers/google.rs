//! Gemini's `generateContent`.

use super::{
    draft::{Draft, DraftCall, Parsed, Progress, extend, parse, vendor_fault},
    schemas::gemini_field,
    turns::{alternate, system_text, without_nulls},
    vendor::{Format, Vendor},
};
use crate::{
    ModelFault,
    model::{ModelMessage, Prompt, ToolSpec, finish},
    records::{Attachment, Role, TokenUsage},
};
use kit_util::json::{self, whole_number};
use serde_json::{Value, json};

const DATA: &str = "google";
/// Gemini's documented stand-in for calls that another model made.
const FOREIGN_SIGNATURE: &str = "skip_thought_signature_validator";

pub const VENDOR: Vendor = Vendor {
    name: "google",
    variable_prefix: "GOOGLE_GENERATIVE_AI",
    default_url: "https://generativelanguage.googleapis.com/v1beta",
    format: &Google,
    refuses_temperature: |_| false,
};

struct Google;

/// These models check no signatures, and take neither a response schema with tools nor images inside a result.
fn is_before_3(model: &str) -> bool {
    ["gemini-1", "gemini-2"].iter().any(|family| model.contains(family))
}

fn text_part(text: &str) -> Value {
    json!({ "text": text })
}

fn own_parts(message: &ModelMessage) -> Option<&Vec<Value>> {
    message.provider_data.as_ref()?[DATA].as_array()
}

fn fits_a_double(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.as_i128().is_none_or(|whole| whole.abs() <= 1 << f64::MANTISSA_DIGITS),
        Value::Array(items) => items.iter().all(fits_a_double),
        Value::Object(fields) => fields.values().all(fits_a_double),
        _ => true,
    }
}

fn attachment_part(attachment: &Attachment) -> Value {
    json!({ "inlineData": { "mimeType": attachment.media_type, "data": attachment.data } })
}

/// Text that Gemini would read as another number, such as `1.10`, stays text. So does a `$ref`, which it follows.
fn response_of(text: &str) -> Value {
    let is_faithful =
        |parsed: &Value| json::to_string(parsed) == text && fits_a_double(parsed) && !text.contains("\"$ref\"");
    let result = serde_json::from_str(text).ok().filter(is_faithful).unwrap_or_else(|| json!(text));
    if result.is_object() { result } else { json!({ "output": result }) }
}

fn result_parts(message: &ModelMessage, prompt: &Prompt) -> Vec<Value> {
    // Only an id that Gemini gave goes back to it.
    let mut sent = prompt.messages.iter().filter_map(own_parts).flatten().map(|part| &part["functionCall"]["id"]);
    let id = message.tool_call_id.as_ref().filter(|id| sent.any(|it| it == *id));
    let mut result =
        without_nulls(json!({ "id": id, "name": message.tool_name, "response": response_of(&message.content) }));
    let mut parts: Vec<_> = message.attachments().iter().map(attachment_part).collect();
    if !parts.is_empty() && !is_before_3(&prompt.model.name) {
        result["parts"] = std::mem::take(&mut parts).into();
    }
    parts.insert(0, json!({ "functionResponse": result }));
    parts
}

fn parts_of(message: &ModelMessage, prompt: &Prompt) -> Vec<Value> {
    if message.role == Role::Tool {
        return result_parts(message, prompt);
    }
    if let Some(parts) = own_parts(message) {
        return parts.clone();
    }
    let attachments = message.attachments().iter().map(attachment_part);
    let calls = message.calls().iter().enumerate().map(|(at, call)| {
        let signature = (at == 0 && !is_before_3(&prompt.model.name)).then_some(FOREIGN_SIGNATURE);
        without_nulls(
            json!({ "functionCall": { "name": call.name, "args": call.args }, "thoughtSignature": signature }),
        )
    });
    attachments.chain((!message.content.is_empty()).then(|| text_part(&message.content))).chain(calls).collect()
}

fn declaration(tool: &ToolSpec) -> Value {
    let has_properties = tool.parameters["properties"].as_object().is_some_and(|it| !it.is_empty());
    let (field, parameters) = gemini_field(&tool.parameters, "parameters", "parametersJsonSchema");
    let is_open = tool.parameters.get("additionalProperties").is_some_and(|it| it != false);
    let parameters = (has_properties || is_open).then_some(parameters);
    without_nulls(json!({ "name": tool.name, "description": tool.description, field: parameters }))
}

/// Parts are kept as they came, since a signature must go back on its own part. Only bare text is joined.
fn add_part(part: &Value, draft: &mut Draft) {
    let text = part["text"].as_str().unwrap_or_default();
    if part["thought"] != true {
        draft.text += text;
    }
    if let Some(call) = part.get("functionCall") {
        let [id, name] = ["id", "name"].map(|field| call[field].as_str().unwrap_or_default().into());
        let arguments = call.get("args").map_or("{}".into(), Value::to_string);
        draft.calls.push(DraftCall { index: None, id, name, arguments });
    }
    let is_bare_text = |part: &Value| part["text"].is_string() && part.as_object().is_some_and(|it| it.len() == 1);
    match &mut draft.provider_data[DATA] {
        _ if is_bare_text(part) && text.is_empty() => {}
        Value::Array(parts) => match parts.last_mut().filter(|last| is_bare_text(last) && is_bare_text(part)) {
            Some(last) => extend(&mut last["text"], text),
            None => parts.push(part.clone()),
        },
        none => *none = json!([part]),
    }
}

impl Format for Google {
    fn path(&self, model: &str, is_streamed: bool) -> (Vec<String>, Option<&'static str>) {
        let method = if is_streamed { "streamGenerateContent" } else { "generateContent" };
        (
            vec!["models".into(), format!("{}:{method}", model.trim_start_matches("models/"))],
            is_streamed.then_some("alt=sse"),
        )
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        vec![("x-goog-api-key", key.unwrap_or_default().into())]
    }

    fn body(&self, prompt: &Prompt, _: bool) -> Value {
        let (model, has_tools) = (&prompt.model, !prompt.tools().is_empty());
        let mut system = system_text(&prompt.messages);
        let mut schema = prompt.output_schema.as_ref().map(|output| &output.schema);
        if let Some(schema) = schema.take_if(|_| has_tools && is_before_3(&model.name)) {
            system += &format!("\n\nGive your final answer as JSON alone, matching this JSON Schema: {schema}");
        }
        let (field, schema) = schema.map(|it| gemini_field(it, "responseSchema", "responseJsonSchema")).unzip();
        let config = without_nulls(json!({
            "temperature": model.temperature,
            "topP": model.top_p,
            "maxOutputTokens": model.max_tokens,
            "responseMimeType": field.map(|_| "application/json"),
            field.unwrap_or_default(): schema,
        }));
        let turns = alternate(&prompt.messages, |message| parts_of(message, prompt), text_part).into_iter();
        let declarations: Value = prompt.tools().iter().map(declaration).collect();
        without_nulls(json!({
            "systemInstruction": (!system.is_empty()).then(|| json!({ "parts": [text_part(&system)] })),
            "contents": turns.map(|it| json!({ "role": if it.is_model { "model" } else { "user" }, "parts": it.parts })).collect::<Value>(),
            "tools": has_tools.then(|| json!([{ "functionDeclarations": declarations }])),
            "generationConfig": (config != json!({})).then_some(config),
        }))
    }

    fn read_reply(&self, json: &str, draft: &mut Draft) -> Parsed {
        self.read_event(json, draft)?;
        let is_empty = draft.progress == Progress::Partial && draft.provider_data[DATA].is_null();
        if is_empty { Err(ModelFault::new("the reply has no candidates")) } else { Ok(()) }
    }

    fn read_event(&self, data: &str, draft: &mut Draft) -> Parsed {
        let reply: Value = parse(data)?;
        if let Some(error) = reply.get("error") {
            return Err(vendor_fault(error, None));
        }
        if let Some(usage) = reply.get("usageMetadata") {
            let count = |field: &str| whole_number(&usage[field]).unwrap_or(0);
            draft.usage = TokenUsage {
                prompt_tokens: count("promptTokenCount"),
                completion_tokens: count("candidatesTokenCount").saturating_add(count("thoughtsTokenCount")),
                total_tokens: count("totalTokenCount"),
                cached_tokens: Some(count("cachedContentTokenCount")),
                cache_write_tokens: None,
                reasoning_tokens: Some(count("thoughtsTokenCount")),
            };
        }
        let candidate = &reply["candidates"][0];
        for part in candidate["content"]["parts"].as_array().into_iter().flatten() {
            add_part(part, draft);
        }
        let reason = match candidate["finishReason"].as_str() {
            _ if reply["promptFeedback"]["blockReason"].is_string() => finish::CONTENT_FILTER,
            None => return Ok(()),
            Some("STOP") => finish::STOP,
            Some("MAX_TOKENS") => finish::LENGTH,
            Some(
                "SAFETY"
                | "RECITATION"
                | "LANGUAGE"
                | "BLOCKLIST"
                | "PROHIBITED_CONTENT"
                | "SPII"
                | "IMAGE_SAFETY"
                | "IMAGE_PROHIBITED_CONTENT"
                | "IMAGE_RECITATION",
            ) => finish::CONTENT_FILTER,
            Some("FINISH_REASON_UNSPECIFIED") => finish::OTHER,
            // All the rest, from a malformed call to `OTHER`, mean that the answer was broken off.
            Some(_) => finish::ERROR,
        };
        (draft.finish_reason, draft.progress) = (Some(reason), Progress::Whole);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::providers::samples::after_two_tools;

    #[test]
    fn an_image_is_inside_its_result_or_for_older_models_beside_it() {
        let results = |model| Google.body(&after_two_tools(model), false)["contents"][2]["parts"].take();
        let result =
            |output: Value| json!({ "functionResponse": { "name": "look", "response": { "output": output } } });
        let (mut first, second) = (result(json!("the page")), result(json!(7)));
        let image = json!({ "inlineData": { "mimeType": "image/png", "data": "AAAA" } });
        assert_eq!(results("gemini-2.5-flash"), json!([first, image, second]));
        first["functionResponse"]["parts"] = json!([image]);
        assert_eq!(results("gemini-3-pro"), json!([first, second]));
    }

    #[test]
    fn a_result_is_parsed_only_where_that_loses_nothing() {
        assert_eq!(response_of(r#"{"n":1}"#), json!({ "n": 1 }));
        for text in ["1.10", "9007199254740993", r##"{"$ref":"#"}"##] {
            assert_eq!(response_of(text), json!({ "output": text }));
        }
    }
}
