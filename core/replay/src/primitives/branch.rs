use super::definition::{Performed, Primitive, Turn};
use kit_browser::{Class, Failure, Target};
use kit_testfile::SavedAction;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use std::{iter, time::Duration};
use ts_rs::TS;

const CONDITION_PATIENCE: Duration = Duration::from_secs(3);

/// Run `then` if the `condition`, a wait, holds in time, and `else` if it does not.
#[derive(Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct Branch {
    #[ts(type = "object")]
    condition: Map<String, Value>,
    #[schemars(skip)]
    then: Option<Vec<SavedAction>>,
    #[schemars(skip)]
    r#else: Option<Vec<SavedAction>>,
}

impl Primitive for Branch {
    const NAME: &'static str = "branch";
    const IS_TOOL: bool = false;
    const HOLDS_ACTIONS: bool = true;

    fn words(&self, _: &Target) -> String {
        "branch on:".into()
    }

    fn words_in_full(&self, _: &Target) -> String {
        let count = |arm: &Option<Vec<SavedAction>>| arm.as_ref().map_or(0, Vec::len);
        format!("take {} step(s) if a condition holds, and {} if it does not", count(&self.then), count(&self.r#else))
    }

    /// The condition, and then each arm.
    fn nested(&self, timeout: Option<Duration>) -> Vec<SavedAction> {
        let mut condition = self.condition.clone();
        condition.entry("timeout_ms").or_insert(json!(timeout.unwrap_or(CONDITION_PATIENCE).as_millis()));
        let arms = self.then.iter().chain(&self.r#else).flatten().cloned();
        iter::once(SavedAction::new("wait_until".into(), condition.into())).chain(arms).collect()
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        let Some((condition, arms)) = turn.action.nested.split_first() else { return Ok(()) };
        let (then, otherwise) = arms.split_at(self.then.as_ref().map_or(0, Vec::len));
        let (taken, arm, first) = match turn.host.test(condition).await {
            Ok(()) => ("then", then, 0),
            Err(failure) if failure.class == Class::Timeout => {
                turn.window.ensure_responding().await?;
                ("else", otherwise, then.len())
            }
            Err(failure) => return Err(failure),
        };
        let (whole, mut failure) = (&mut turn.outcome, None);
        for (action, index) in arm.iter().zip(first..) {
            let Performed { result, outcome } = turn.host.perform_nested(action).await;
            if !outcome.passwords.is_empty() {
                whole.origin = outcome.origin;
            }
            whole.passwords.extend(outcome.passwords);
            whole.nested.extend(outcome.observation.map(|observation| (index, observation)));
            whole.typed.extend(outcome.typed);
            whole.heal_count += outcome.heal_count;
            failure.clone_from(&result.error);
            whole.arm.push(result);
            if failure.is_some() {
                break;
            }
        }
        whole.value = Some(json!({ "branch": taken, "actions": whole.arm }));
        failure.map_or(Ok(()), Err)
    }
}
