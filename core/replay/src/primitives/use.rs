use super::definition::{Performed, Primitive, Traits, Turn};
use kit_browser::{Failure, Target};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use ts_rs::TS;

/// Run another test's steps here. `file` is a path from this test's folder.
#[derive(Deserialize, JsonSchema, TS)]
pub struct Use {
    file: String,
}

impl Primitive for Use {
    const NAME: &'static str = "use";
    const HOLDS_ACTIONS: bool = true;

    fn words(&self, _: &Target) -> String {
        format!("use {}", self.file)
    }

    fn traits(&self) -> Traits {
        Traits { permits_itself: true, ..Traits::default() }
    }

    fn used_file(&self) -> Option<&str> {
        Some(&self.file)
    }

    /// What the steps type is their own file's business, so a recording is not told of it.
    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        let whole = &mut turn.outcome;
        for (index, action) in turn.action.nested.iter().enumerate() {
            let Performed { result, outcome } = turn.host.perform_nested(action).await;
            whole.nested.extend(outcome.observation.map(|observation| (index, observation)));
            whole.heal_count += outcome.heal_count;
            let error = result.error.clone();
            whole.arm.push(result);
            if let Some(Failure { class, detail }) = error {
                return Err(class.because(format!("Step {} of {}: {detail}", index + 1, self.file)));
            }
        }
        whole.value = Some(json!({ "steps": whole.arm.len() }));
        Ok(())
    }
}
