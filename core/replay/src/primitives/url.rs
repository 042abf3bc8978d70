use super::definition::{Primitive, Role, Traits, Turn};
use kit_browser::{Failure, Target};
use schemars::JsonSchema;
use serde::Deserialize;
use ts_rs::TS;

/// Give the current address. Not recorded.
#[derive(Deserialize, JsonSchema, TS)]
pub struct Url {}

impl Primitive for Url {
    const NAME: &'static str = "url";
    const IS_TOOL: bool = false;

    fn words(&self, _: &Target) -> String {
        "url".into()
    }

    fn traits(&self) -> Traits {
        Traits::of(Role::Looks)
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        turn.outcome.value = Some(turn.window.url()?.into());
        Ok(())
    }
}
