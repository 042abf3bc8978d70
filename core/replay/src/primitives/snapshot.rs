use super::definition::{Element, Primitive, Role, Traits, Turn};
use kit_browser::{Failure, Target};
use schemars::JsonSchema;
use serde::Deserialize;
use ts_rs::TS;

/// Show the page, or one element of it. Not recorded.
#[derive(Deserialize, JsonSchema, TS)]
pub struct Snapshot {}

impl Primitive for Snapshot {
    const NAME: &'static str = "snapshot";
    const ELEMENT: Element = Element::Optional;

    fn words(&self, target: &Target) -> String {
        format!("snapshot of {target}")
    }

    fn traits(&self) -> Traits {
        Traits::of(Role::Looks)
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        turn.outcome.value = Some(turn.window.snapshot(turn.target, turn.step).await?.into());
        Ok(())
    }
}
