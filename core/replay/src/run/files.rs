//! `run --test-file`: which tests run, and in which browsers.

use super::{plan::Plan, suite::Suite, test_run::Stage, watch::Watch};
use crate::{
    live::Parent,
    options::{RunOptions, page_address},
    protocol::{Console, RunnerError, Tone},
};
use kit_browser::Pool;
use kit_testfile::expand;
use kit_util::time::Timestamp;
use std::{
    path::{Path, PathBuf},
    sync::Arc,
    thread::available_parallelism,
};

#[derive(Clone, Copy)]
struct Shard {
    /// From 1.
    number: usize,
    count: usize,
}

impl Shard {
    const WHOLE: Self = Self { number: 1, count: 1 };

    fn parse(text: &str) -> Result<Self, RunnerError> {
        let shard = text.split_once('/').and_then(|(number, count)| number.parse().ok().zip(count.parse().ok()));
        let shard = shard.filter(|(number, count)| (1..=*count).contains(number));
        let refusal = || RunnerError::UsageError(format!("--shard must be one of 1/n to n/n, not {text:?}"));
        shard.map(|(number, count)| Self { number, count }).ok_or_else(refusal)
    }

    /// Dealt in turn, since tests that lie together tend to be alike in length.
    fn share_of(self, paths: Vec<PathBuf>) -> Vec<PathBuf> {
        paths.into_iter().skip(self.number - 1).step_by(self.count).collect()
    }
}

pub async fn run_files(options: RunOptions, console: &Console, parent: Arc<dyn Parent>) -> Result<bool, RunnerError> {
    let deployment = options.base_url.as_deref().map(page_address).transpose();
    let deployment = deployment.map_err(|why| RunnerError::UsageError(format!("--base-url {why}")))?;
    let shard = options.shard.as_deref().map(Shard::parse).transpose()?;
    let (settings, is_watched) = (options.browser.check()?, options.watch == Some(true));
    let is_single = shard.is_none() && matches!(&options.test_files[..], [only] if !only.is_dir());
    let watch = is_watched.then(|| Watch::begin(&options.test_files));
    let paths =
        shard.unwrap_or(Shard::WHOLE).share_of(expand(&options.test_files).map_err(RunnerError::InvalidTestFile)?);
    let load = |path: &Path| Plan::load(path, deployment.as_ref(), &settings, &console.masking);
    let plans: Vec<_> = paths.iter().map(|path| load(path)).collect::<Result<_, _>>()?;

    let started_at = Timestamp::now();
    let subject = if is_single { plans[0].title() } else { format!("{} test(s)", plans.len()) };
    console.say(Tone::Heading, format!("Replaying {subject}")).await;
    let workers = options.workers.map_or_else(|| available_parallelism().map_or(1, usize::from), usize::from);
    let any_is_fast = plans.iter().any(|plan| plan.may_be_fast(&settings));
    let pool = Pool::fast(settings.headless, if any_is_fast { workers } else { 0 }).into();
    let stage = Stage::start_on(pool, settings.clone(), console, parent).await?;
    let stage = Stage { updates: options.update == Some(true), ..stage };
    let suite = Suite { stage, is_single, workers, retries: options.retries.unwrap_or(0), load: &load };
    let is_success = suite.run(&plans, started_at).await;
    if let Some(watch) = watch {
        watch.rerun_changes(&suite, &plans).await;
    }
    suite.stage.pool.close().await;
    Ok(is_success)
}
