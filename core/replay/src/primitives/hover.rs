use super::definition::{Element, Primitive, Traits, Turn};
use kit_browser::{Failure, Point, Purpose, Target};
use schemars::JsonSchema;
use serde::Deserialize;
use ts_rs::TS;

/// Move the pointer over an element.
#[derive(Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct Hover {
    /// Pixels from the element's top left corner.
    position: Option<Point>,
}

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
        turn.window.hover(turn.target, self.position, turn.step).await
    }
}
