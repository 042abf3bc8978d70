//! Replays test files, one or many, in one Chrome.

use super::{
    plan::Plan,
    signed_in::key_of,
    test_run::{Stage, TestRun},
};
use crate::{
    live::Parent,
    options::{RunOptions, page_address},
    protocol::{Console, Envelope, Reported, RunnerError, Status, Tone},
};
use futures::{StreamExt, stream};
use kit_browser::Pool;
use kit_testfile::expand;
use kit_util::time::Timestamp;
use std::{collections::HashSet, sync::Arc, thread::available_parallelism};

struct Suite {
    stage: Stage,
    is_single: bool,
}

pub async fn run_files(options: RunOptions, console: &Console, parent: Arc<dyn Parent>) -> Result<bool, RunnerError> {
    let deployment = options.base_url.as_deref().map(page_address).transpose();
    let deployment = deployment.map_err(|why| RunnerError::UsageError(format!("--base-url {why}")))?;
    let settings = options.browser.check()?;
    let is_single = matches!(&options.test_files[..], [only] if !only.is_dir());
    let paths = expand(&options.test_files).map_err(RunnerError::InvalidTestFile)?;
    let plans: Vec<_> = paths
        .iter()
        .map(|path| Plan::load(path, deployment.as_ref(), &settings, &console.masking))
        .collect::<Result<_, _>>()?;

    let started_at = Timestamp::now();
    let subject = if is_single { plans[0].title() } else { format!("{} test(s)", plans.len()) };
    console.say(Tone::Heading, format!("Replaying {subject}")).await;
    let workers = options.workers.map_or_else(|| available_parallelism().map_or(1, usize::from), usize::from);
    let pool = Pool::for_workers(settings.headless, workers.min(plans.len())).into();
    let stage =
        Stage { updates: options.update == Some(true), ..Stage::start_on(pool, settings, console, parent).await? };
    let suite = Suite { stage, is_single };
    let is_success = suite.run(&plans, workers, started_at).await;
    suite.stage.pool.close().await;
    Ok(is_success)
}

impl Suite {
    async fn run(&self, plans: &[Plan], workers: usize, started_at: Timestamp) -> bool {
        // A test that signs in for others goes first, so that one run of it serves both ends.
        let sign_ins: HashSet<_> = plans.iter().filter_map(|plan| plan.sign_in.as_deref()).map(key_of).collect();
        let (first, rest): (Vec<_>, Vec<_>) = (0..plans.len()).partition(|at| sign_ins.contains(&key_of(&plans[*at])));
        let mut outcomes = Vec::new();
        for (group, signs_in) in [(first, true), (rest, false)] {
            let started_at = || if self.is_single { started_at } else { Timestamp::now() };
            let run = |at: usize| self.run_test(&plans[at], signs_in, started_at());
            outcomes.extend(stream::iter(group).map(run).buffer_unordered(workers).collect::<Vec<_>>().await);
        }
        let passed = outcomes.iter().filter(|outcome| outcome.has_passed).count();
        let (failed, healed) = (plans.len() - passed, outcomes.iter().map(|outcome| outcome.healed).sum());
        if !self.is_single {
            let tone = if failed > 0 { Tone::Problem } else { Tone::Heading };
            self.stage.console.say(tone, format!("{passed} passed, {failed} failed, {healed} step(s) healed")).await;
            self.stage.console.send(&Envelope::SuiteComplete { passed, failed, healed }).await;
        }
        failed == 0 && outcomes.iter().all(|outcome| outcome.is_saved)
    }

    async fn run_test(&self, plan: &Plan, signs_in: bool, started_at: Timestamp) -> Outcome {
        let (name, console) = (plan.path.display().to_string(), &self.stage.console);
        let test = TestRun::new(plan, &self.stage, None, (!self.is_single).then(|| name.clone()));
        let test = if signs_in { test.signing_in() } else { test };
        let replayed = test.replay(started_at).await;
        test.report(&replayed).await;
        let has_passed = replayed.status == Status::Passed;
        let mut outcome = Outcome { has_passed, healed: replayed.healed, is_saved: true };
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
            let error =
                replayed.blocks.iter().find_map(|it| if let Reported::Run(it) = it { it.error.clone() } else { None });
            let session = test.leave_session(error).await;
            *self.stage.sign_ins.slot_of(plan).lock().await = Some(session);
        }
        if !self.is_single {
            test.close_windows();
        }
        test.context.send(Envelope::ReplayComplete(replayed)).await;
        outcome
    }
}

struct Outcome {
    has_passed: bool,
    healed: u32,
    /// False if its heals were to be written back and could not be.
    is_saved: bool,
}
