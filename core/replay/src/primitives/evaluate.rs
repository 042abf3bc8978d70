use super::definition::{AgentRules, Primitive, Turn};
use kit_browser::{Class, Failure, Target};
use schemars::JsonSchema;
use serde::Deserialize;
use ts_rs::TS;

/// Run JavaScript in the page.
#[derive(Deserialize, JsonSchema, TS)]
pub struct Evaluate {
    js: String,
}

impl Primitive for Evaluate {
    const NAME: &'static str = "evaluate";
    fn words(&self, _: &Target) -> String {
        format!("evaluate {}", self.js)
    }

    fn vet(&self, rules: &AgentRules) -> Result<(), Failure> {
        rules.vet_script()
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        let value = turn.window.evaluate(&self.js, turn.step).await?;
        if let Some(complaint) = value.as_str().filter(|text| text.starts_with("nf:")) {
            return Err(Class::CheckFailed.because(complaint));
        }
        if value == false && turn.action.evidence.as_ref().is_some_and(|evidence| evidence.gave_true) {
            return Err(Class::CheckFailed.because("The script gave false. In the recording it gave true"));
        }
        turn.outcome.value = Some(value);
        Ok(())
    }
}
