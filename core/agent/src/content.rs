//! A tool's result, as a model is shown it.

use crate::records::{Attachment, MediaType};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Text(String),
    Image {
        media_type: MediaType,
        /// Base64.
        data: String,
    },
}

pub(crate) fn is_base64(data: &str) -> bool {
    !data.is_empty() && data.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
}

const MCP_CONTENT_TYPES: [&str; 5] = ["text", "image", "audio", "resource", "resource_link"];

fn text_in(item: &Value) -> Option<&str> {
    item["text"].as_str().filter(|_| item["type"] == "text")
}

/// The base64 of an item of MCP content.
fn bytes_in(item: &Value) -> Option<&str> {
    item["data"].as_str().or(item["resource"]["blob"].as_str()).filter(|bytes| !bytes.is_empty())
}

/// Base64 tells a model nothing, and fills its context.
fn without(value: &Value, bytes: &[&str]) -> Value {
    match value {
        Value::String(text) if bytes.contains(&text.as_str()) => "(binary data, left out)".into(),
        Value::Array(items) => items.iter().map(|item| without(item, bytes)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, field)| (key.clone(), without(field, bytes))).collect(),
        other => other.clone(),
    }
}

/// Servers are told to repeat their structured content as text, and some wrap a plain result in one key.
fn repeats(structured: &Value, items: &[Value]) -> bool {
    let wrapped = structured.as_object().filter(|fields| fields.len() == 1).and_then(|fields| fields.values().next());
    let says = |text: &str, value: &Value| value == text || text.parse::<Value>().is_ok_and(|parsed| parsed == *value);
    [structured].into_iter().chain(wrapped).any(|value| {
        let is_listed = value.as_array().is_some_and(|list| {
            let is_same =
                |(item, entry): (&Value, &Value)| item == entry || text_in(item).is_some_and(|it| says(it, entry));
            !list.is_empty() && list.len() == items.len() && items.iter().zip(list).all(is_same)
        });
        is_listed || items.iter().filter_map(text_in).any(|text| says(text, value))
    })
}

fn parts_of(items: &[Value], structured: &Value) -> Vec<Part> {
    let mut parts: Vec<_> = items.iter().map(Part::of_mcp).collect();
    if !structured.is_null() && !repeats(structured, items) {
        let bytes: Vec<_> = items.iter().filter_map(bytes_in).collect();
        parts.push(Part::of_value(&without(structured, &bytes)));
    }
    parts
}

fn as_mcp_content(value: &Value) -> Option<&[Value]> {
    let is_item = |item: &Value| item["type"].as_str().is_some_and(|kind| MCP_CONTENT_TYPES.contains(&kind));
    value.as_array().filter(|items| !items.is_empty() && items.iter().all(is_item)).map(Vec::as_slice)
}

fn parts_if_mcp_content(output: &Value) -> Option<Vec<Part>> {
    let has_only_result_keys =
        output.as_object().is_some_and(|it| it.keys().all(|key| key == "content" || key == "structuredContent"));
    let items = as_mcp_content(if has_only_result_keys { &output["content"] } else { output })?;
    Some(parts_of(items, &output["structuredContent"]))
}

/// What a model is shown of an MCP tool's stored output: the same as when the tool ran.
pub(crate) fn parts_of_mcp_output(output: &Value) -> Vec<Part> {
    parts_if_mcp_content(output).unwrap_or_else(|| vec![Part::of_value(output)])
}

/// Any tool's stored output as text alone, without the bytes of MCP content.
pub(crate) fn output_as_text(output: &Value) -> String {
    parts_if_mcp_content(output).map_or_else(|| output.to_string(), |parts| text_of(&parts))
}

impl Part {
    /// A string as it is, and any other value as JSON.
    pub(crate) fn of_value(value: &Value) -> Self {
        Self::Text(value.as_str().map_or_else(|| value.to_string(), Into::into))
    }

    /// None for an item of MCP content that is no image that models take.
    fn image_in(item: &Value) -> Option<Self> {
        let (holder, field) = if item["type"] == "resource" { (&item["resource"], "blob") } else { (item, "data") };
        let media_type = MediaType::deserialize(&holder["mimeType"]).ok().filter(|it| *it != MediaType::Pdf)?;
        let data = holder[field].as_str().filter(|data| is_base64(data))?;
        Some(Self::Image { media_type, data: data.into() })
    }

    /// What is neither text nor an image is described as JSON, without its bytes.
    fn of_mcp(item: &Value) -> Self {
        match text_in(item) {
            Some(text) => Self::Text(text.into()),
            None => Self::image_in(item).unwrap_or_else(|| Self::of_value(&without(item, bytes_in(item).as_slice()))),
        }
    }

    pub fn to_mcp(&self) -> Value {
        match self {
            Self::Text(text) => json!({ "type": "text", "text": text }),
            Self::Image { media_type, data } => json!({ "type": "image", "mimeType": media_type, "data": data }),
        }
    }

    pub(crate) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub(crate) fn into_attachment(self) -> Option<Attachment> {
        let Self::Image { media_type, data } = self else { return None };
        Some(Attachment { media_type, data, name: None })
    }
}

pub fn text_of(parts: &[Part]) -> String {
    parts.iter().filter_map(Part::text).collect::<Vec<_>>().join("\n")
}

#[derive(Debug)]
pub struct ToolResult {
    /// What callers are given, and what sessions and logs keep.
    pub output: Value,
    pub parts: Vec<Part>,
}

impl ToolResult {
    pub(crate) fn of_value(output: Value) -> Self {
        Self { parts: vec![Part::of_value(&output)], output }
    }

    pub(crate) fn of_parts(parts: Vec<Part>) -> Self {
        Self { output: text_of(&parts).into(), parts }
    }

    /// Of an inline tool that shows pictures. Only its text is kept.
    pub(crate) fn of_content(items: &[Value]) -> Self {
        Self::of_parts(parts_of(items, &Value::Null))
    }

    /// The output is the simplest form that loses nothing.
    pub(crate) fn of_mcp_result(items: Vec<Value>, structured: Value) -> Self {
        if items.is_empty() {
            return Self::of_value(if structured.is_null() { json!([]) } else { structured });
        }
        let parts = parts_of(&items, &structured);
        let texts = items.iter().filter_map(text_in).count();
        let output = match structured {
            _ if texts == parts.len() => return Self::of_parts(parts),
            Value::Null if texts == 0 => items.into(),
            Value::Null => json!({ "content": items }),
            structured => json!({ "content": items, "structuredContent": structured }),
        };
        Self { output, parts }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn png() -> Part {
        Part::Image { media_type: MediaType::Png, data: "AAAA".into() }
    }

    fn text(text: &str) -> Value {
        Part::Text(text.into()).to_mcp()
    }

    #[test]
    fn structured_content_that_repeats_the_text_leaves_it_plain() {
        let cases = [
            (r#"{ "n": 1 }"#, json!({ "n": 1 })),
            ("hello", json!({ "content": "hello" })),
            ("7", json!({ "result": 7 })),
            ("one", json!({ "result": ["one"] })),
        ];
        for (said, structured) in cases {
            assert_eq!(ToolResult::of_mcp_result(vec![text(said)], structured).output, said);
        }
    }

    #[test]
    fn bytes_are_never_text_and_a_stored_output_shows_the_same() {
        let kinds = [
            text("a"),
            png().to_mcp(),
            json!({ "type": "image", "mimeType": "image/svg+xml", "data": "AAAA" }),
            json!({ "type": "audio", "mimeType": "audio/wav", "data": "AAAA" }),
            json!({ "type": "resource", "resource": { "uri": "a:b", "mimeType": "image/png", "blob": "AAAA" } }),
            json!({ "type": "resource", "resource": { "uri": "a:b", "blob": "AAAA" } }),
        ];
        for chosen in 0..1 << kinds.len() {
            let items: Vec<_> =
                (0..kinds.len()).filter(|at| chosen >> at & 1 == 1).map(|at| kinds[at].clone()).collect();
            for structured in [Value::Null, json!({ "n": 1 }), json!({ "n": 1, "copy": items })] {
                let result = ToolResult::of_mcp_result(items.clone(), structured);
                assert!(!text_of(&result.parts).contains("AAAA"), "{result:?}");
                assert!(!output_as_text(&result.output).contains("AAAA"), "{result:?}");
                assert_eq!(parts_of_mcp_output(&result.output), result.parts);
            }
        }
    }
}
