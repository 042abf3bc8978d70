//! Replays tests side by side, and counts how they ended.

use super::{
    plan::Plan,
    signed_in::key_of,
    test_run::{Stage, TestRun},
};
use crate::protocol::{Envelope, Replayed, RunnerError, Status, Tone};
use futures::{StreamExt, stream};
use kit_browser::{Class, Failure};
use kit_util::time::Timestamp;
use std::{cmp::Reverse, collections::HashSet, path::Path, sync::atomic::Ordering};

pub struct Suite<'a> {
    pub stage: Stage,
    pub is_single: bool,
    pub workers: usize,
    pub retries: u32,
    pub load: &'a (dyn Fn(&Path) -> Result<Plan, RunnerError> + Sync),
}

impl Suite<'_> {
    pub async fn run(&self, plans: &[Plan], started_at: Timestamp) -> bool {
        let mut order: Vec<_> = (0..plans.len()).collect();
        if self.workers > 1 {
            // So that no worker is left alone with a long test at the end.
            order.sort_by_cached_key(|at| Reverse(plans[*at].expected_ms()));
        }
        // A test that signs in for others goes first, so that one run of it serves both ends.
        let sign_ins: HashSet<_> = plans.iter().filter_map(|plan| plan.sign_in.as_deref()).map(key_of).collect();
        let (first, rest): (Vec<_>, Vec<_>) = order.into_iter().partition(|at| sign_ins.contains(&key_of(&plans[*at])));
        let mut outcomes = Vec::new();
        for (group, signs_in) in [(first, true), (rest, false)] {
            let started_at = || if self.is_single { started_at } else { Timestamp::now() };
            let run = |at: usize| self.run_with_retries(&plans[at], signs_in, started_at());
            outcomes.extend(stream::iter(group).map(run).buffer_unordered(self.workers).collect::<Vec<_>>().await);
        }
        let passed = outcomes.iter().filter(|outcome| outcome.has_passed).count();
        let (failed, healed) = (plans.len() - passed, outcomes.iter().map(|outcome| outcome.healed).sum());
        if !self.is_single {
            let flaky = (self.retries > 0).then(|| outcomes.iter().filter(|outcome| outcome.is_flaky).count());
            let retried = flaky.map(|count| format!(" ({count} flaky)")).unwrap_or_default();
            let tone = if failed > 0 { Tone::Problem } else { Tone::Heading };
            self.stage
                .console
                .say(tone, format!("{passed} passed{retried}, {failed} failed, {healed} step(s) healed"))
                .await;
            self.stage.console.send(&Envelope::SuiteComplete { passed, failed, healed, flaky }).await;
        }
        failed == 0 && outcomes.iter().all(|outcome| outcome.is_saved)
    }

    async fn run_with_retries(&self, plan: &Plan, signs_in: bool, started_at: Timestamp) -> Outcome {
        let (mut reloaded, mut attempts) = (None, 1);
        loop {
            let plan = reloaded.as_ref().unwrap_or(plan);
            let test =
                TestRun::new(plan, &self.stage, None, (!self.is_single).then(|| plan.path.display().to_string()));
            let test = if signs_in { test.signing_in() } else { test };
            test.context.is_retry.store(attempts > 1, Ordering::Relaxed);
            let replayed = test.replay(if attempts == 1 { started_at } else { Timestamp::now() }).await;
            // A plan that is loaded anew has a new `{{unique}}`, and nothing stored.
            let may_retry = attempts <= self.retries && is_worth_retrying(&replayed);
            let Some(next) = may_retry.then(|| (self.load)(&plan.path).ok()).flatten() else {
                let replayed = Replayed { attempts: (self.retries > 0).then_some(attempts), ..replayed };
                return self.conclude(&test, replayed, signs_in).await;
            };
            test.close_windows();
            attempts += 1;
            self.stage.console.say(Tone::Warning, format!("Running {} again: attempt {attempts}", plan.name)).await;
            drop(test);
            reloaded = Some(next);
        }
    }

    async fn conclude(&self, test: &TestRun<'_>, replayed: Replayed, signs_in: bool) -> Outcome {
        let (name, console) = (test.plan.path.display().to_string(), &self.stage.console);
        test.report(&replayed).await;
        let has_passed = replayed.status == Status::Passed;
        let mut outcome = Outcome {
            has_passed,
            is_flaky: has_passed && replayed.attempts > Some(1),
            healed: replayed.healed,
            is_saved: true,
        };
        if self.stage.updates && has_passed {
            match test.update_file().await {
                Ok(0) => {}
                Ok(count) => console.say(Tone::Warning, format!("Updated {count} step(s) in {name}")).await,
                Err(why) => {
                    outcome.is_saved = false;
                    console.say(Tone::Problem, format!("{name} was not updated: {why}")).await;
                }
            }
        }
        if signs_in {
            let session = test.leave_session(failures(&replayed).next().cloned()).await;
            *self.stage.sign_ins.slot_of(test.plan).lock().await = Some(session);
        }
        test.close_windows();
        test.context.send(Envelope::ReplayComplete(replayed)).await;
        outcome
    }
}

fn failures(replayed: &Replayed) -> impl Iterator<Item = &Failure> {
    replayed.own_blocks().filter_map(|block| block.error.as_ref())
}

fn is_worth_retrying(replayed: &Replayed) -> bool {
    let was_stopped = |failure: &Failure| matches!(failure.class, Class::Interrupted | Class::PauseAborted);
    replayed.status != Status::Passed && !failures(replayed).any(was_stopped)
}

struct Outcome {
    has_passed: bool,
    is_flaky: bool,
    healed: u32,
    /// False if its heals were to be written back and could not be.
    is_saved: bool,
}
