use super::definition::{Element, Primitive, Traits, Turn};
use kit_browser::{Button, Failure, Modifier, Point, Purpose, Target};
use schemars::JsonSchema;
use serde::Deserialize;
use std::num::NonZeroU8;
use ts_rs::TS;

/// Click an element.
#[derive(Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct Click {
    button: Option<Button>,
    /// 2 for a double click.
    click_count: Option<NonZeroU8>,
    modifiers: Option<Vec<Modifier>>,
    /// Pixels from the element's top left corner.
    position: Option<Point>,
}

impl Primitive for Click {
    const NAME: &'static str = "click";
    const ELEMENT: Element = Element::Required;

    fn words(&self, target: &Target) -> String {
        format!("click {target}")
    }

    fn traits(&self) -> Traits {
        Traits::pointing(Purpose::Point)
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        let click = kit_browser::Click {
            button: self.button.unwrap_or_default(),
            count: self.click_count.map_or(1, NonZeroU8::get),
            modifiers: self.modifiers.as_deref().unwrap_or_default(),
            position: self.position,
        };
        turn.window.click(turn.target, &click, turn.step).await
    }
}
