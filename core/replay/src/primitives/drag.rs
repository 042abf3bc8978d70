use super::definition::{Element, Primitive, Traits, Turn};
use kit_browser::{Failure, Locator, Point, Purpose, Scope, Spot, Target};
use schemars::JsonSchema;
use serde::Deserialize;
use ts_rs::TS;

/// Drag an element to another.
#[derive(Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct Drag {
    to: Locator,
    /// Where to search for `to`, if not in `scope`.
    to_scope: Option<Scope>,
    /// Pixels from the element's top left corner.
    position: Option<Point>,
    /// Pixels from the top left corner of `to`.
    to_position: Option<Point>,
}

impl Drag {
    fn destination(&self, source: &Target) -> Target {
        let to = self.to.clone();
        match &self.to_scope {
            Some(scope) => Target::new(scope.clone(), Some(to)),
            None => source.beside(to),
        }
    }
}

impl Primitive for Drag {
    const NAME: &'static str = "drag";
    const ELEMENT: Element = Element::Required;

    fn words(&self, target: &Target) -> String {
        format!("drag {target} to {}", self.destination(target))
    }

    fn traits(&self) -> Traits {
        Traits::pointing(Purpose::Point)
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        let from = Spot { target: turn.target, position: self.position };
        let to = Spot { target: &self.destination(turn.target), position: self.to_position };
        turn.window.drag(from, to, turn.step).await
    }
}
