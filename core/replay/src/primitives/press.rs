use super::definition::{AgentRules, Element, Primitive, Traits, Turn};
use kit_browser::{Chord, Failure, Purpose, Target};
use schemars::JsonSchema;
use serde::Deserialize;
use ts_rs::TS;

/// None of these changes a field's text, and a secret that has been changed is no longer masked.
const KEYS_BESIDE_SECRETS: [&str; 6] = ["Enter", "Tab", "Shift+Tab", "Escape", "ArrowUp", "ArrowDown"];

/// Press a key or a chord.
#[derive(Deserialize, JsonSchema, TS)]
pub struct Press {
    key: Chord,
}

impl Primitive for Press {
    const NAME: &'static str = "press";
    const ELEMENT: Element = Element::Optional;

    fn words(&self, target: &Target) -> String {
        format!("press {} on {target}", self.key.label())
    }

    fn words_in_full(&self, target: &Target) -> String {
        format!("press {} on {target}", self.key)
    }

    fn traits(&self) -> Traits {
        Traits { pastes: self.key.may_paste(), ..Traits::typing(Purpose::Point) }
    }

    fn vet(&self, rules: &AgentRules) -> Result<(), Failure> {
        if KEYS_BESIDE_SECRETS.contains(&self.key.to_string().as_str()) {
            return Ok(());
        }
        rules.refuse_beside_secrets(format!(
            "While a field holds a secret the keys are {}",
            KEYS_BESIDE_SECRETS.join(", ")
        ))
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        let field = turn.window.press(&self.key, turn.action.named_target(), &turn.permit(), turn.step).await?;
        turn.outcome.origin = Some(field.origin);
        turn.outcome.password_key = field.is_password.then(|| self.key.clone());
        Ok(())
    }
}
