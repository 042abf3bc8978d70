use super::definition::{AgentRules, Element, Primitive, Role, Traits, Turn};
use crate::secrets::Variables;
use kit_browser::{Class, Failure, Target};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use ts_rs::TS;

/// Keep an element's text or value (`locator`), or a script's value (`js`), for later steps as {{var.NAME}}.
#[derive(Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct Store {
    name: String,
    js: Option<String>,
}

impl Primitive for Store {
    const NAME: &'static str = "store";
    const ELEMENT: Element = Element::Optional;

    fn words(&self, target: &Target) -> String {
        format!("store {} as {}", self.js.clone().unwrap_or_else(|| target.to_string()), self.name)
    }

    /// It has no purpose for healing: its element's text is meant to differ from the recording's.
    fn traits(&self) -> Traits {
        Traits::of(Role::Waits)
    }

    fn validate(&self, has_locator: bool) -> Result<(), String> {
        if has_locator == self.js.is_some() {
            return Err("give either `locator` or `js`".into());
        }
        Variables::check_name(&self.name)
    }

    fn vet(&self, rules: &AgentRules) -> Result<(), Failure> {
        if self.js.is_some() { rules.vet_script() } else { Ok(()) }
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        let value = match &self.js {
            Some(js) => turn.window.evaluate(js, turn.step).await?,
            None => turn.window.content_of(turn.target, turn.step).await?.into(),
        };
        let nothing = || Class::CheckFailed.because("The script gave no value. Wait for what it reads first");
        let text = as_text(&value).ok_or_else(nothing)?;
        turn.host.store(&self.name, text.clone())?;
        turn.outcome.value = Some(text.into());
        Ok(())
    }
}

/// Anything but a text is kept as its JSON.
pub fn as_text(value: &Value) -> Option<String> {
    (!value.is_null()).then(|| value.as_str().map_or_else(|| value.to_string(), String::from))
}
