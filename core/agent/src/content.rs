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

impl Part {
    /// A string as it is, and any other value as JSON.
    pub(crate) fn of_value(value: &Value) -> Self {
        Self::Text(value.as_str().map_or_else(|| value.to_string(), Into::into))
    }

    /// None for an item of MCP content that is neither text nor an image that models take.
    fn of_mcp(item: &Value) -> Option<Self> {
        match item["type"].as_str()? {
            "text" => Some(Self::Text(item["text"].as_str()?.into())),
            "image" => {
                let media_type = MediaType::deserialize(&item["mimeType"]).ok().filter(|it| *it != MediaType::Pdf)?;
                let data = item["data"].as_str().filter(|data| is_base64(data))?;
                Some(Self::Image { media_type, data: data.into() })
            }
            _ => None,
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

    /// The output is the text; failing that the structured content, then the content itself.
    pub(crate) fn of_mcp(content: Value, structured: Value) -> Self {
        let items = content.as_array().map(Vec::as_slice).unwrap_or_default();
        let mut parts: Vec<_> = items.iter().filter_map(Part::of_mcp).collect();
        if parts.iter().any(|part| part.text().is_some()) {
            return Self::of_parts(parts);
        }
        if !structured.is_null() {
            parts.insert(0, Part::of_value(&structured));
            return Self { output: structured, parts };
        }
        let others: Vec<_> = items.iter().filter(|item| Part::of_mcp(item).is_none()).collect();
        if parts.is_empty() || !others.is_empty() {
            parts.insert(0, Part::of_value(&json!(others)));
        }
        Self { output: content, parts }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn png() -> Part {
        Part::Image { media_type: MediaType::Png, data: "AAAA".into() }
    }

    #[test]
    fn an_image_is_shown_beside_text_but_is_not_output() {
        let parts = [Part::Text("a".into()), png(), Part::Text("b".into())];
        let result = ToolResult::of_mcp(parts.iter().map(Part::to_mcp).collect(), json!({ "n": 1 }));
        assert_eq!((result.output, result.parts), (json!("a\nb"), parts.into()));
    }

    #[test]
    fn structured_content_stands_in_for_text() {
        let result = ToolResult::of_mcp(json!([png().to_mcp()]), json!({ "n": 1 }));
        assert_eq!((result.output, result.parts), (json!({ "n": 1 }), vec![Part::Text(r#"{"n":1}"#.into()), png()]));
    }

    #[test]
    fn what_no_model_takes_as_an_image_stays_json() {
        let svg = json!({ "type": "image", "mimeType": "image/svg+xml", "data": "AAAA" });
        let garbled = json!({ "type": "image", "mimeType": "image/png", "data": "not base64!" });
        let content = json!([svg, png().to_mcp(), garbled]);
        let result = ToolResult::of_mcp(content.clone(), Value::Null);
        assert_eq!((result.output, result.parts), (content, vec![Part::of_value(&json!([svg, garbled])), png()]));
    }
}
