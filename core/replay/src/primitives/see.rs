use super::definition::{Primitive, Traits, Turn, question_traits};
use crate::protocol::Question;
use kit_browser::{Failure, Target};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use ts_rs::TS;

/// Ask the parent a question about the page.
#[derive(Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct See {
    question: String,
    record: Option<bool>,
}

impl Primitive for See {
    const NAME: &'static str = "see";
    const IS_TOOL: bool = false;

    fn words(&self, _: &Target) -> String {
        format!("see: {}", self.question)
    }

    fn traits(&self) -> Traits {
        question_traits(self.record)
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        let answer = turn.ask(|request| Question::See { question: self.question.clone(), request }).await?;
        turn.outcome.value = Some(json!(answer));
        Ok(())
    }
}
