use super::definition::{Primitive, Traits, Turn, question_traits};
use crate::protocol::{Answer, Question, Verdict};
use kit_browser::{Class, Failure, Target};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use ts_rs::TS;

/// Ask the parent whether something holds.
#[derive(Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct Check {
    assertion: String,
    record: Option<bool>,
}

impl Primitive for Check {
    const NAME: &'static str = "check";
    const IS_TOOL: bool = false;

    fn words(&self, _: &Target) -> String {
        format!("check that {}", self.assertion)
    }

    fn traits(&self) -> Traits {
        question_traits(self.record)
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        let answer = turn.ask(|request| Question::Check { assertion: self.assertion.clone(), request }).await?;
        turn.outcome.value = Some(json!(answer));
        match answer {
            Answer::Check(judgement) if judgement.verdict == Verdict::Fail => {
                Err(Class::CheckFailed.because(format!("{:?} does not hold: {}", self.assertion, judgement.reasoning)))
            }
            _ => Ok(()),
        }
    }
}
