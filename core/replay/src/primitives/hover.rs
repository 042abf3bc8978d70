use super::definition::{Element, Primitive, Traits, Turn};
use kit_browser::{Failure, Purpose, Target};
use schemars::JsonSchema;
use serde::Deserialize;
use ts_rs::TS;

/// Move the pointer over an element.
#[derive(Deserialize, JsonSchema, TS)]
pub struct Hover {}

impl Primitive for Hover {
    const NAME: &'static str = "hover";
    const ELEMENT: Element = Element::Required;

    fn words(&self, target: &Target) -> String {
        format!("hover over {target}")
    }

    fn traits(&self) -> Traits {
        Traits::pointing(Purpose::Point)
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        turn.window.hover(turn.target, turn.step).await
    }
}
