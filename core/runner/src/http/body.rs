use super::{ApiError, Code};
use crate::{Input, Issue, error::PathStep, values::is_web};
use axum::body::{Body, to_bytes};
use kit_common::{json, text};
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;
use url::Url;

/// Reads a JSON object. The error names the field at fault.
pub async fn read_body<T: DeserializeOwned>(body: Body, max_bytes: usize) -> Result<T, ApiError> {
    let too_large = |_| Code::PayloadTooLarge.because(format!("The body is over the limit of {} MiB", max_bytes >> 20));
    let bytes = to_bytes(body, max_bytes).await.map_err(too_large)?;
    let text = text::decode(&bytes);
    // A tree of values takes many times the memory, and is needed only to explain a fault.
    if let Some(Ok(request)) = text.starts_with('{').then(|| serde_json::from_str(&text)) {
        return Ok(request);
    }
    let value: Value =
        json::from_javascript(&text).map_err(|error| Issue::new([], format!("the body is not valid JSON: {error}")))?;
    if !value.is_object() {
        return Err(Issue::new([], "the body must be a JSON object").into());
    }
    serde_path_to_error::deserialize(value).map_err(|error| {
        let message = error.inner().to_string();
        let missing = message.strip_prefix("missing field `").map(|field| field.trim_end_matches('`').into());
        let path = error.path().iter().filter_map(|segment| match segment {
            Segment::Seq { index } => Some(PathStep::from(*index)),
            Segment::Map { key } => Some(key.as_str().into()),
            _ => None,
        });
        Issue::new(path.chain(missing), text::clip(&message, 300)).into()
    })
}

/// The `url` of an input, which is at `path`. Text that is no URL at all is for the runner's schema to judge.
pub fn input_url(input: &Input, path: &[PathStep]) -> Result<Option<Url>, Issue> {
    match input.get("url").and_then(Value::as_str).and_then(|text| Url::parse(text).ok()) {
        Some(url) if !is_web(&url) => {
            Err(Issue::new(path.iter().cloned().chain(["url".into()]), "must be an http or https URL"))
        }
        url => Ok(url),
    }
}
