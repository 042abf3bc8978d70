//! Replays test files, one or many, in one Chrome.

use super::Replay;
use crate::{
    console::{Console, Tone},
    file,
    options::{RunOptions, Settings, page_address},
    plan::Plan,
    protocol::{Envelope, RunnerError, Status},
    start_browser,
};
use futures::{StreamExt, stream};
use kit_browser::Pool;
use kit_common::time::Timestamp;
use std::thread::available_parallelism;

struct Suite<'a> {
    pool: &'a Pool,
    settings: &'a Settings,
    console: &'a Console,
    is_single: bool,
    updates: bool,
}

pub async fn run_files(options: RunOptions, console: &Console) -> Result<bool, RunnerError> {
    let deployment = options.base_url.as_deref().map(page_address).transpose();
    let deployment = deployment.map_err(|why| RunnerError::UsageError(format!("--base-url {why}")))?;
    let settings = options.browser.check()?;
    let is_single = matches!(&options.test_files[..], [only] if !only.is_dir());
    let paths = file::expand(&options.test_files).map_err(RunnerError::InvalidTestFile)?;
    let plans: Vec<_> = paths
        .iter()
        .map(|path| Plan::load(path, deployment.as_ref(), &settings, &console.masking))
        .collect::<Result<_, _>>()?;

    let started_at = Timestamp::now();
    let subject = if is_single { plans[0].title() } else { format!("{} test(s)", plans.len()) };
    console.say(Tone::Heading, format!("Replaying {subject}")).await;
    let pool = start_browser(settings.headless, console).await?;
    let suite = Suite { pool: &pool, settings: &settings, console, is_single, updates: options.update == Some(true) };
    let workers = options.workers.map_or_else(|| available_parallelism().map_or(1, usize::from), usize::from);
    let is_success = suite.run(&plans, workers, started_at).await;
    pool.close().await;
    Ok(is_success)
}

impl Suite<'_> {
    async fn run(&self, plans: &[Plan], workers: usize, started_at: Timestamp) -> bool {
        let run = |at: usize| self.run_test(&plans[at], if self.is_single { started_at } else { Timestamp::now() });
        let outcomes: Vec<_> = stream::iter(0..plans.len()).map(run).buffer_unordered(workers).collect().await;
        let passed = outcomes.iter().filter(|outcome| outcome.has_passed).count();
        let (failed, healed) = (plans.len() - passed, outcomes.iter().map(|outcome| outcome.healed).sum());
        if !self.is_single {
            let tone = if failed > 0 { Tone::Problem } else { Tone::Heading };
            self.console.say(tone, format!("{passed} passed, {failed} failed, {healed} step(s) healed")).await;
            self.console.send(&Envelope::SuiteComplete { passed, failed, healed }).await;
        }
        failed == 0 && outcomes.iter().all(|outcome| outcome.is_saved)
    }

    async fn run_test(&self, plan: &Plan, started_at: Timestamp) -> Outcome {
        let (name, pool, settings) = (plan.path.display().to_string(), self.pool, self.settings);
        let (file, console) = ((!self.is_single).then_some(&*name), &self.console.for_test());
        let replay = Replay {
            plan,
            pool,
            keystrokes: Default::default(),
            settings,
            console,
            platform: None,
            file,
            first_block: None,
            progress: Default::default(),
        };
        let replayed = replay.run(started_at).await;
        replay.report(&replayed).await;
        if !self.is_single {
            replay.close_windows();
        }

        let mut outcome =
            Outcome { has_passed: replayed.status == Status::Passed, healed: replayed.healed, is_saved: true };
        let rewrites = replay.progress.into_inner().rewrites;
        if self.updates && outcome.has_passed && !rewrites.is_empty() {
            match file::rewrite(plan, &rewrites) {
                Ok(()) => console.say(Tone::Warning, format!("Updated {} step(s) in {name}", rewrites.len())).await,
                Err(why) => {
                    outcome.is_saved = false;
                    console.say(Tone::Problem, format!("{name} was not updated: {why}")).await;
                }
            }
        }
        console.send(&Envelope::ReplayComplete(replayed).about(file)).await;
        outcome
    }
}

struct Outcome {
    has_passed: bool,
    healed: u32,
    /// False if its heals were to be written back and could not be.
    is_saved: bool,
}
