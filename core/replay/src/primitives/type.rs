use super::definition::{AgentRules, Element, Primitive, Traits, Turn};
use kit_browser::{Failure, Purpose, Target};
use schemars::JsonSchema;
use serde::Deserialize;
use ts_rs::TS;

/// Type text as real keys, which follow the focus. For fields that react to each key; otherwise use `fill`.
#[derive(Deserialize, JsonSchema, TS)]
pub struct Type {
    text: String,
}

impl Primitive for Type {
    const NAME: &'static str = "type";
    const ELEMENT: Element = Element::Optional;
    const ENTERS: Option<&'static str> = Some("text");

    fn words(&self, target: &Target) -> String {
        format!("type into {target}")
    }

    fn words_in_full(&self, target: &Target) -> String {
        format!("type {:?} into {target}", self.text)
    }

    fn traits(&self) -> Traits {
        Traits::typing(Purpose::Point)
    }

    fn vet(&self, rules: &AgentRules) -> Result<(), Failure> {
        rules.refuse_beside_secrets("While a field holds a secret, text goes in by `fill`")
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        turn.window.note_typing(&turn.target.to_string(), &self.text);
        let fields = turn.window.type_text(&self.text, turn.action.named_target(), &turn.permit(), turn.step).await?;
        let keys = self.text.chars().zip(&fields);
        let password: String =
            keys.filter(|(key, field)| field.is_password && !key.is_control()).map(|(key, _)| key).collect();
        if !password.is_empty() {
            turn.outcome.passwords.push(password);
        }
        turn.outcome.origin = fields.into_iter().next().map(|field| field.origin);
        turn.outcome.typed.push(self.text.clone());
        Ok(())
    }
}
