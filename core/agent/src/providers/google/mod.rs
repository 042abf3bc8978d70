//! Gemini's `generateContent`.

mod partial_args;

use super::{
    draft::{Draft, DraftCall, Parsed, Progress, extend, parse, push, vendor_fault},
    options,
    schemas::gemini_field,
    turns::{alternate, ask_for_json, system_text, without_nulls},
    vendor::{Format, Vendor},
};
use crate::{
    ModelFault,
    model::{ModelMessage, Prompt, ToolSpec, finish},
    records::{Attachment, Role, TokenUsage},
};
use kit_util::json::{self, whole_number};
use serde_json::{Map, Value, json};

const DATA: &str = "google";
/// Gemini's documented stand-in for calls that another model made.
const FOREIGN_SIGNATURE: &str = "skip_thought_signature_validator";

pub const VENDOR: Vendor = Vendor {
    name: "google",
    variable_prefix: "GOOGLE_GENERATIVE_AI",
    default_url: "https://generativelanguage.googleapis.com/v1beta",
    format: |route| {
        let is_vertex = route.host.ends_with("aiplatform.googleapis.com");
        Box::new(Google { flags_hosted_tools: !is_vertex && !is_before_3(&route.model.name) })
    },
    refuses_temperature: |_| false,
};

#[derive(Default)]
struct Google {
    /// Gemini 3 takes its own tools, such as search, beside functions only with a flag, which Vertex lacks.
    flags_hosted_tools: bool,
}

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

/// The call whose arguments are still arriving in pieces.
fn open_call(provider_data: &mut Value) -> Option<&mut Map<String, Value>> {
    let mut parts = provider_data.get_mut(DATA)?.as_array_mut()?.iter_mut().rev();
    parts
        .find_map(|part| part.get_mut("functionCall")?.as_object_mut())
        .filter(|call| call.contains_key("willContinue"))
}

fn close_call(draft: &mut Draft) {
    if let Some((wire, call)) = open_call(&mut draft.provider_data).zip(draft.calls.last_mut()) {
        wire.retain(|field, _| field != "willContinue" && field != "partialArgs");
        call.arguments = wire.entry("args").or_insert(json!({})).to_string();
    }
}

fn add_call(part: &Value, draft: &mut Draft) -> Parsed {
    let piece = &part["functionCall"];
    let [id, name] = ["id", "name"].map(|field| piece[field].as_str().unwrap_or_default());
    if !name.is_empty() || open_call(&mut draft.provider_data).is_none() {
        close_call(draft);
        draft.calls.push(DraftCall::new(None, id, name, String::new()));
        let mut part = part.clone();
        part["functionCall"]["willContinue"] = true.into();
        push(&mut draft.provider_data[DATA], part);
    }
    if let Some((call, pieces)) = open_call(&mut draft.provider_data).zip(piece["partialArgs"].as_array()) {
        let args = call.entry("args").or_insert(json!({}));
        let bad_path = || ModelFault::new("the reply cannot be read: a call's `partialArgs` has a bad path");
        pieces.iter().try_for_each(|piece| partial_args::add(args, piece)).ok_or_else(bad_path)?;
    }
    if piece["willContinue"] != true {
        close_call(draft);
    }
    Ok(())
}

/// Parts are kept as they came, since a signature must go back on its own part. Only bare text is joined.
fn add_part(part: &Value, draft: &mut Draft) {
    let text = part["text"].as_str().unwrap_or_default();
    if part["thought"] == true {
        draft.reasoning += text;
    } else {
        draft.text += text;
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
            system += &ask_for_json(schema);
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

    fn add_options(&self, body: &mut Value, given: &Map<String, Value>) {
        let has_functions = body.get("tools").is_some();
        let mut tools = given.get("tools").and_then(Value::as_array).into_iter().flatten();
        if self.flags_hosted_tools && has_functions && tools.any(|tool| tool.get("functionDeclarations").is_none()) {
            body["toolConfig"] = json!({ "includeServerSideToolInvocations": true });
        }
        options::add(body, given);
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
                prompt_tokens: count("promptTokenCount").saturating_add(count("toolUsePromptTokenCount")),
                completion_tokens: count("candidatesTokenCount").saturating_add(count("thoughtsTokenCount")),
                total_tokens: count("totalTokenCount"),
                cached_tokens: Some(count("cachedContentTokenCount")),
                cache_write_tokens: None,
                reasoning_tokens: Some(count("thoughtsTokenCount")),
            };
        }
        let candidate = &reply["candidates"][0];
        for part in candidate["content"]["parts"].as_array().into_iter().flatten() {
            if part["functionCall"].is_object() {
                add_call(part, draft)?;
            } else {
                add_part(part, draft);
            }
        }
        let block = reply["promptFeedback"]["blockReason"].as_str().unwrap_or_default();
        let reason = match candidate["finishReason"].as_str() {
            _ if !block.is_empty() && !block.ends_with("_UNSPECIFIED") => finish::CONTENT_FILTER,
            None => return Ok(()),
            Some("STOP") => finish::STOP,
            Some("MAX_TOKENS" | "CONTINUATION") => finish::LENGTH,
            Some(
                "SAFETY"
                | "RECITATION"
                | "LANGUAGE"
                | "BLOCKLIST"
                | "PROHIBITED_CONTENT"
                | "SPII"
                | "MODEL_ARMOR"
                | "IMAGE_SAFETY"
                | "IMAGE_PROHIBITED_CONTENT"
                | "IMAGE_RECITATION",
            ) => finish::CONTENT_FILTER,
            Some("FINISH_REASON_UNSPECIFIED") => finish::OTHER,
            // All the rest, from a malformed call to `OTHER`, mean that the answer was broken off.
            Some(_) => finish::ERROR,
        };
        // Arguments that were cut off must not pass for whole ones.
        if reason == finish::STOP {
            close_call(draft);
        } else if open_call(&mut draft.provider_data).is_some() {
            return Err(ModelFault::new("the reply ended inside a call's arguments"));
        }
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
        let results = |model| Google::default().body(&after_two_tools(model), false)["contents"][2]["parts"].take();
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
