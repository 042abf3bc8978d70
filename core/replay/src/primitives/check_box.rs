use super::definition::{Element, Primitive, Traits, Turn};
use kit_browser::{Failure, Purpose, Target};
use schemars::JsonSchema;
use serde::Deserialize;
use ts_rs::TS;

/// Set a checkbox, a radio button or a switch.
#[derive(Deserialize, JsonSchema, TS)]
pub struct CheckBox {
    checked: bool,
}

impl Primitive for CheckBox {
    const NAME: &'static str = "check_box";
    const ELEMENT: Element = Element::Required;

    fn words(&self, target: &Target) -> String {
        format!("{} {target}", if self.checked { "check" } else { "uncheck" })
    }

    fn traits(&self) -> Traits {
        Traits::pointing(Purpose::Toggle)
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        turn.window.set_checked(turn.target, self.checked, turn.step).await
    }
}
