//! Lets a model take a few steps in place of one whose element is not to be found.

use super::test_run::TestRun;
use crate::{
    live::{Entry, Live},
    primitives::{Action, CATALOG, Role},
    protocol::{ActionResult, Pause, Status, Tone},
    session::Session,
    verdict::Debtor,
};
use kit_browser::{Class, Failure};
use kit_util::time::Timestamp;
use parking_lot::Mutex;
use std::{mem, sync::Arc};
use tokio::time::Instant;

const MOST_STEPS: usize = 8;

pub struct Repair<'a, 'b> {
    pub test: &'a TestRun<'b>,
    pub session: &'a Session,
    pub action: &'a Action,
}

impl Repair<'_, '_> {
    /// An assertion is never repaired, and neither is a step that the app has failed.
    pub fn is_possible(&self, failure: &Failure) -> bool {
        let settings = &self.test.stage.settings;
        let is_lost =
            matches!(failure.class, Class::ElementNotFound | Class::ElementAmbiguous | Class::ElementNotActionable);
        let acts = self.action.traits.role == Role::Acts && self.action.nested.is_empty();
        is_lost && acts && settings.is_guarded && settings.may_heal && self.test.server.is_none()
    }

    /// Gives the step's result as it stands after the repair.
    pub async fn run(&self, mut result: ActionResult) -> ActionResult {
        let Some(failure) = result.error.clone() else { return result };
        // A fault of the app's, which an earlier step has met, may be why the element is missing.
        if self.session.witness.ledger.review(&self.session.window).await.is_err() {
            return result;
        }
        match self.replace(&failure).await {
            Ok(words) => {
                let notice = format!("repaired {}: {}", result.title, words.join(", then "));
                self.test.context.console.say(Tone::Warning, notice).await;
                (result.status, result.error, result.evidence.snapshot) = (Status::Passed, None, None);
                result.evidence.repaired = Some(words);
            }
            Err(why) if why.class == Class::Interrupted => result.fail(why),
            Err(why) => result.fail(failure.class.because(format!("{failure}. It was not repaired: {why}"))),
        }
        result.completed_at = Timestamp::now();
        result
    }

    /// Gives the steps that stood in for it, in words.
    async fn replace(&self, failure: &Failure) -> Result<Vec<String>, Failure> {
        let (Session { window, witness, position, .. }, began) = (self.session, Instant::now());
        let steps = self.hand_over(failure).await?;
        if !steps.iter().any(|step| step.role == Some(Role::Acts)) || steps.len() > MOST_STEPS {
            return Err(Class::PauseAborted.because(format!("a repair takes from 1 to {MOST_STEPS} steps that act")));
        }
        if let Some(effects) = self.action.recorded_effects() {
            let (effects, timeout) = (effects.to_vec(), self.test.stage.settings.timeout);
            let debtor =
                Debtor { action: position.action, effects, began, ended: Instant::now(), timeout, is_sure: false };
            witness.ledger.open(window, debtor).await.map_err(|cause| cause.failure)?;
        }
        let words = steps.iter().map(|step| CATALOG.words(&step.written)).collect();
        let mut progress = self.test.progress.lock();
        progress.heal_count += 1;
        progress.repairs.push((*position, steps));
        Ok(words)
    }

    /// Gives the model's steps that passed. It can send no write that the recorded step did not.
    async fn hand_over(&self, failure: &Failure) -> Result<Vec<Entry>, Failure> {
        let (console, window) = (&self.test.context.console, &self.session.window);
        let _attention = console.unless_interrupted(console.engage_parent()).await?;
        let mut session = self.session.clone();
        session.probation = self.action.recorded_effects().map(|effects| session.witness.ledger.probation(effects));
        let steps = Arc::new(Mutex::new(Vec::new()));
        let kept = steps.clone();
        let is_step =
            |entry: &Entry| entry.result.error.is_none() && entry.role.is_some_and(|role| role != Role::Looks);
        let live = Live::begin(&session, move |entry| kept.lock().extend(Some(entry).filter(is_step))).await;
        let (session_name, page_url) = (self.test.plan.name.clone(), window.url()?);
        let pause = Pause { session_name, page_url, brief: self.brief(failure), is_repair: true, ..Pause::default() };
        let ending = self.test.stage.parent.take_over(live.introduce(pause), live).await;
        window.confine(None).await;
        ending.map(|_| mem::take(&mut *steps.lock()))
    }

    fn brief(&self, failure: &Failure) -> String {
        let position = self.session.position;
        let written = |at: usize| Some(self.test.plan.blocks[position.block].entries.get(at)?.1.saved()?.read());
        let step = written(position.action).map(|it| format!("{} {}", it.primitive, it.args)).unwrap_or_default();
        let next = written(position.action + 1).map_or("nothing".into(), |it| CATALOG.words(&it));
        let effects: Vec<_> =
            self.action.recorded_effects().into_iter().flatten().map(|it| it.request.as_str()).collect();
        format!(
            "A step of a recorded test fails on this page. Take the fewest steps that do what it did, and no more.\n\
             The step: {step}\nWhy it failed: {failure}\nRequests that it sent, which yours must send too: {effects:?}\n\
             The test goes on by itself with: {next}"
        )
    }
}
