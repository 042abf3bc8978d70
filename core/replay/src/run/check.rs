//! A test as a check: one headless replay, for a caller who may be a stranger.

use super::{Progress, Replay};
use crate::{
    console::Console,
    file::TestFile,
    options::{CheckOptions, page_address},
    plan::Plan,
    protocol::{RunnerError, Status},
    secrets::Secrets,
    start_browser,
};
use kit_browser::origin_of;
use kit_common::time::Timestamp;
use std::time::{Duration, Instant};

/// Kept back from the steps, for the evidence and for Chrome to end.
const LONGEST_RESERVE: Duration = Duration::from_secs(4);

pub async fn run_check(options: CheckOptions, console: &Console) -> Result<bool, RunnerError> {
    let (started_at, path) = (Timestamp::now(), &options.path);
    let mut settings = options.browser.check()?;
    if let Some(left) = options.time_left_ms.map(|ms| Duration::from_millis(ms.into())) {
        let reserve = LONGEST_RESERVE.min(left / 3);
        (settings.deadline, settings.picture_patience) = (Some(Instant::now() + left - reserve), reserve * 2 / 3);
    }
    // A stranger is not shown the pages.
    settings.keeps_evidence = options.proxy.is_none();
    let is_untrusted = options.proxy.is_some() || options.is_untrusted == Some(true);
    settings.proxy = options.proxy;

    let deployment = options.url.as_deref().map(page_address).transpose();
    let deployment = deployment.map_err(|why| RunnerError::UsageError(format!("`url` {why}")))?;
    let (file, secrets) = match &options.source {
        Some(source) => (TestFile::parse(source).map_err(|flaw| flaw.in_file(path)), Secrets::new(&console.masking)),
        None => (TestFile::read(path), Secrets::of_test(path, &console.masking)),
    };
    let file = file.map_err(RunnerError::InvalidTestFile)?;
    if let Some(to) = deployment.as_ref().filter(|_| is_untrusted) {
        let recorded = file.header.get("base_url").and_then(|(url, _)| page_address(url).ok());
        let moves = recorded.is_none_or(|from| origin_of(&from) != origin_of(to));
        if !to.scheme().starts_with("http") {
            return Err(RunnerError::UsageError("`url` must be an http or https address".into()));
        } else if moves && file.holds_private_data() {
            let refusal = "This test holds secrets or uploads files, so only a trusted caller may move it with `url`";
            return Err(RunnerError::UsageError(refusal.into()));
        }
    }
    let plan = &Plan::of(file, path, secrets, deployment.as_ref(), &settings)?;

    let pool = start_browser(true, console).await?;
    let (settings, progress) = (&settings, Progress::default().into());
    let replay = Replay {
        plan,
        pool: &pool,
        keystrokes: Default::default(),
        settings,
        console,
        platform: None,
        file: None,
        first_block: None,
        progress,
    };
    let replayed = replay.run(started_at).await;
    replay.report(&replayed).await;
    pool.close().await;
    Ok(replayed.status == Status::Passed)
}
