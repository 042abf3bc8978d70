use super::definition::{Element, Primitive, Traits, Turn};
use kit_browser::{Failure, Purpose, Target};
use schemars::JsonSchema;
use serde::Deserialize;
use ts_rs::TS;

/// Replace the text of a field.
#[derive(Deserialize, JsonSchema, TS)]
pub struct Fill {
    value: String,
}

impl Primitive for Fill {
    const NAME: &'static str = "fill";
    const ELEMENT: Element = Element::Required;
    const ENTERS: Option<&'static str> = Some("value");

    fn words(&self, target: &Target) -> String {
        format!("fill {target}")
    }

    fn words_in_full(&self, target: &Target) -> String {
        format!("fill {target} with {:?}", self.value)
    }

    fn traits(&self) -> Traits {
        Traits::typing(Purpose::Type)
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        turn.window.note_typing(&turn.target.to_string(), &self.value);
        let field = turn.window.fill(turn.target, &self.value, &turn.permit(), turn.step).await?;
        turn.outcome.origin = Some(field.origin);
        turn.outcome.typed.push(self.value.clone());
        if field.is_password && !self.value.is_empty() {
            turn.outcome.passwords.push(self.value.clone());
        }
        Ok(())
    }
}
