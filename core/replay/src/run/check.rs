//! A test as a check: one headless replay, for a caller who may be a stranger.

use super::{
    plan::Plan,
    test_run::{Stage, TestRun},
    warm::Warm,
};
use crate::{
    live::Parent,
    options::{CheckOptions, page_address},
    protocol::{Console, RunnerError, Status},
    secrets::Secrets,
};
use kit_browser::{Pool, origin_of};
use kit_report::Case;
use kit_testfile::TestFile;
use kit_util::time::Timestamp;
use std::{
    sync::Arc,
    time::{Duration, Instant},
};

/// Kept back from the steps, for the evidence and for Chrome to end.
const LONGEST_RESERVE: Duration = Duration::from_secs(4);

/// The case is masked. Unless it is kept, Chrome has ended when this returns.
pub async fn check(options: CheckOptions, console: &Console, parent: Arc<dyn Parent>) -> Result<Case, RunnerError> {
    let (started_at, path) = (Timestamp::now(), &options.path);
    let holds_keys = options.browser.staging.holds_keys();
    let mut settings = options.browser.check()?;
    settings.headless = true;
    if let Some(left) = options.time_left_ms.map(|ms| Duration::from_millis(ms.into())) {
        let reserve = LONGEST_RESERVE.min(left / 3);
        (settings.deadline, settings.picture_patience) = (Some(Instant::now() + left - reserve), reserve * 2 / 3);
    }
    // A stranger is not shown the pages.
    settings.keeps_evidence = options.strangers_proxy.is_none();
    let is_untrusted = options.strangers_proxy.is_some() || options.is_untrusted == Some(true);
    settings.proxy = options.strangers_proxy;

    let deployment = options.url.as_deref().map(page_address).transpose();
    let deployment = deployment.map_err(|why| RunnerError::UsageError(format!("`url` {why}")))?;
    let secrets = if settings.proxy.is_some() { Secrets::for_stranger } else { Secrets::new }(&console.masking);
    let (file, secrets) = match &options.source {
        Some(source) => (TestFile::parse(source).map_err(|flaw| flaw.in_file(path)), secrets),
        None => (TestFile::read(path), secrets.with_file_of(path)),
    };
    let file = file.map_err(RunnerError::InvalidTestFile)?;
    if options.source.is_some() && file.needs_other_files() {
        let refusal = "This test has a `session` or a `use`, and a build holds only its own source. Copy the other \
            file's steps into it, or run it with `runners run` or `runners serve`";
        return Err(RunnerError::UsageError(refusal.into()));
    }
    let is_private = || holds_keys || file.holds_private_data(path);
    if settings.proxy.is_some() && is_private() {
        return Err(RunnerError::UsageError(
            "This test holds secrets or uploads files, so only a trusted caller may run it".into(),
        ));
    }
    if let Some(to) = deployment.as_ref().filter(|_| is_untrusted) {
        let recorded = file.header.get("base_url").and_then(|(url, _)| page_address(url).ok());
        let is_allowed = settings.allowed_origins.contains(&origin_of(to));
        let moves = !is_allowed && recorded.is_none_or(|from| origin_of(&from) != origin_of(to));
        if !to.scheme().starts_with("http") {
            return Err(RunnerError::UsageError("`url` must be an http or https address".into()));
        } else if moves && is_private() {
            let refusal = "This test holds secrets or uploads files, so only a trusted caller may move it with `url`";
            return Err(RunnerError::UsageError(refusal.into()));
        }
    }
    let plan = &Plan::of(file, path, secrets, deployment.as_ref(), &settings)?;

    let keeps_browser = options.keeps_browser == Some(true);
    let pool = if keeps_browser {
        Warm::take(settings.proxy.is_some())
    } else {
        Pool::fast(true, plan.may_be_fast(&settings).into()).into()
    };
    let stage = Stage { updates: options.updates, ..Stage::start_on(pool, settings, console, parent).await? };
    let test = TestRun::new(plan, &stage, None, None);
    let replayed = test.replay(started_at).await;
    let updated = if stage.updates && replayed.status == Status::Passed { test.update_file().await } else { Ok(0) };
    test.close_windows();
    if !keeps_browser {
        stage.pool.close().await;
    }
    updated.map_err(|why| RunnerError::UsageError(format!("{} passed, but was not updated: {why}", path.display())))?;
    Ok(console.masking.typed(&test.case(&replayed)))
}
