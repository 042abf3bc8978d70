//! Decides whether a final reply is a whole answer.

use crate::{AgentError, ModelFault, Result, definition::ModelConfig, model::finish};
use kit_common::{json, schema::Validator, text::without_fence};
use serde_json::Value;

fn has_chosen_length(model: &ModelConfig) -> bool {
    let options = model.options.iter().flatten();
    let sets_length = |(key, value): (&String, &Value)| {
        matches!(key.as_str(), "max_tokens" | "max_completion_tokens") || value.get("maxOutputTokens").is_some()
    };
    model.max_tokens.is_some() || options.into_iter().any(sets_length)
}

pub fn accept(text: String, finish_reason: &str, model: &ModelConfig, validator: Option<&Validator>) -> Result<String> {
    let shortfall = match finish_reason {
        finish::CONTENT_FILTER => Some("the vendor's content filter stopped the reply"),
        finish::LENGTH if !has_chosen_length(model) => Some("the reply was cut at a length limit; set `maxTokens`"),
        finish::ERROR => Some("the reply ended in an error"),
        _ => None,
    };
    if let Some(problem) = shortfall {
        return Err(model.failed(ModelFault { partial_text: Some(text), ..ModelFault::new(problem) }));
    }
    let Some(validator) = validator else { return Ok(text) };
    let text = without_fence(&text);
    match json::parse(text)
        .map_or_else(|error| vec![format!("not valid JSON ({error})")], |it| validator.violations(&it))
    {
        details if details.is_empty() => Ok(text.into()),
        details => Err(AgentError::violations("The output does not match the outputSchema", details)),
    }
}
