//! Decides whether a final reply is a whole answer.

use super::{Answer, Invocation};
use crate::{
    AgentError, ModelFault, Result,
    definition::{ModelConfig, SchemaOwner},
    model::finish,
    tools::OutputCheck,
};
use kit_util::{json, text::without_fence};
use serde_json::Value;

fn has_chosen_length(model: &ModelConfig) -> bool {
    let options = model.options.iter().flatten();
    let sets_length = |(key, value): (&String, &Value)| {
        matches!(key.as_str(), "max_tokens" | "max_completion_tokens" | "max_output_tokens")
            || value.get("maxOutputTokens").is_some()
    };
    model.max_tokens.is_some() || options.into_iter().any(sets_length)
}

fn why_incomplete(finish_reason: &str, model: &ModelConfig) -> Option<&'static str> {
    match finish_reason {
        finish::CONTENT_FILTER => Some("the vendor's content filter stopped the reply"),
        finish::LENGTH if !has_chosen_length(model) => Some("the reply was cut at a length limit; set `maxTokens`"),
        finish::ERROR => Some("the reply ended in an error"),
        _ => None,
    }
}

fn mismatch(details: Vec<String>) -> AgentError {
    AgentError::violations("The output does not match the outputSchema", details)
}

impl Invocation<'_> {
    pub(super) async fn accept(&self, text: String, finish_reason: String, model: &ModelConfig) -> Result<Answer> {
        self.partial.lock().clone_from(&text);
        if let Some(problem) = why_incomplete(&finish_reason, model) {
            return Err(model.failed(ModelFault { partial_text: Some(text), ..ModelFault::new(problem) }));
        }
        let Some(validator) = self.agent.output_validator()? else {
            return Ok(Answer { output: text, finish_reason, ..Answer::default() });
        };
        let output = without_fence(&text);
        let value: Value = json::parse(output).map_err(|error| mismatch(vec![format!("not valid JSON ({error})")]))?;
        let violations = match self.agent.schema_owner {
            SchemaOwner::Engine => validator.violations(&value),
            SchemaOwner::Caller => {
                let check = OutputCheck { agent_id: &self.agent.id, value: &value, is_nested: self.options.is_nested };
                self.caller.unless_cancelled(self.caller.tools.check_output(&check)).await?
            }
        };
        if !violations.is_empty() {
            return Err(mismatch(violations));
        }
        Ok(Answer { output: output.into(), parsed: Some(value), finish_reason, ..Answer::default() })
    }
}
