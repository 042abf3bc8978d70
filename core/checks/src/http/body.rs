use super::{ApiError, Code};
use crate::{Input, Issue, error::PathStep, values::is_web};
use axum::body::{Body, to_bytes};
use kit_util::{json, text};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_path_to_error::Segment;
use url::Url;

/// Inputs end up as JavaScript values, where even `{}` takes 64 bytes.
const MAX_ALLOCATIONS: usize = 1_000_000;

/// Reads a JSON object without building a tree of it. The error names the field at fault.
pub async fn read_body<T: DeserializeOwned>(body: Body, max_bytes: usize) -> Result<T, ApiError> {
    let too_large = |_| Code::PayloadTooLarge.because(format!("The body is over the limit of {} MiB", max_bytes >> 20));
    let bytes = to_bytes(body, max_bytes).await.map_err(too_large)?;
    let text = text::decode(&bytes);
    let text = json::mend_surrogates(&text);
    let invalid = |why: String| Issue::new([], format!("the body is not valid JSON: {why}"));
    if json::census(&text).map_err(|error| invalid(error.problem))?.allocations > MAX_ALLOCATIONS {
        let problem = format!("The body holds more than {MAX_ALLOCATIONS} objects, arrays, strings and keys");
        return Err(Code::PayloadTooLarge.because(problem));
    }
    // Serde would take an array for a struct.
    let is_object = text.trim_start().starts_with('{');
    if is_object && let Ok(request) = serde_json::from_str(&text) {
        return Ok(request);
    }

    serde_json::from_str::<IgnoredAny>(&text).map_err(|error| invalid(error.to_string()))?;
    if !is_object {
        return Err(Issue::new([], "the body must be a JSON object").into());
    }
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(&text)).map_err(|error| {
        let message = json::without_position(error.inner());
        let missing = message.strip_prefix("missing field `").map(|field| field.trim_end_matches('`').into());
        let path = error.path().iter().filter_map(|segment| match segment {
            Segment::Seq { index } => Some(PathStep::from(*index)),
            Segment::Map { key } => Some(PathStep::Key(text::clip(key, 100).into())),
            _ => None,
        });
        let suggestion = suggest_key(&message);
        Issue::new(path.chain(missing), text::clip(suggestion.as_ref().unwrap_or(&message), 300)).into()
    })
}

/// Rewords Serde's message about an unknown key, if it is close to a known one.
fn suggest_key(message: &str) -> Option<String> {
    let (key, expected) = message.strip_prefix("unknown field `")?.rsplit_once("`, expected ")?;
    let nearest = text::nearest(key, expected.split('`').skip(1).step_by(2))?;
    Some(format!("unknown field. Did you mean `{nearest}`?"))
}

/// The `url` of an input, which is at `path`. Text that is no URL at all is for the runner's schema to judge.
pub fn input_url(input: &Input, path: &[PathStep]) -> Result<Option<Url>, Issue> {
    match input.url().and_then(|text| Url::parse(text).ok()) {
        Some(url) if !is_web(&url) => {
            Err(Issue::new(path.iter().cloned().chain(["url".into()]), "must be an http or https URL"))
        }
        url => Ok(url),
    }
}
