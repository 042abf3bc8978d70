use super::definition::{Primitive, Role, Traits, Turn};
use kit_browser::{Failure, Target};
use schemars::JsonSchema;
use serde::Deserialize;
use ts_rs::TS;

/// List the page's uncaught exceptions. Not recorded.
#[derive(Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct PageErrors {
    /// Whether to empty the list. Default: true.
    clear: Option<bool>,
}

impl Primitive for PageErrors {
    const NAME: &'static str = "page_errors";
    fn words(&self, _: &Target) -> String {
        "page errors".into()
    }

    fn traits(&self) -> Traits {
        Traits::of(Role::Looks)
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        turn.outcome.value = Some(turn.window.page_errors(self.clear != Some(false)).into());
        Ok(())
    }
}
