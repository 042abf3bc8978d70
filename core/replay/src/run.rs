//! Replays a test's blocks in order.

use crate::{
    action::Action,
    console::{Console, Tone},
    file::{Block, Entry},
    options::{RunOptions, Settings, page_address},
    pause::Turn,
    perform::{Pace, Performer, interrupted},
    plan::Plan,
    protocol::{BlockMode, BlockReport, BlockType, EndedBy, Envelope, Pause, RunnerError, Status},
};
use kit_browser::{Browser, Class, Failure, Window};
use kit_common::time::Timestamp;
use std::{collections::HashMap, path::Path, sync::Arc};

struct Replay<'a> {
    name: String,
    performer: Performer<'a>,
    browser: &'a Browser,
    settings: &'a Settings,
    windows: HashMap<u32, Arc<Window>>,
}

pub async fn run(options: RunOptions, console: &mut Console) -> Result<bool, RunnerError> {
    let deployment = options.base_url.as_deref().map(page_address).transpose();
    let deployment = deployment.map_err(|why| RunnerError::UsageError(format!("--base-url {why}")))?;
    let settings = options.browser.check()?;
    let Plan { name, blocks, placeholders } = Plan::load(&options.test_file, deployment.as_ref())?;

    let started_at = Timestamp::now();
    let browser = Browser::start(settings.headless)?;
    console.say(Tone::Heading, format!("Replaying {name} at {}", placeholders.base_url)).await;
    let outcome = match console.interrupt.run_until_cancelled(browser.ready()).await {
        Some(Err(error)) => Err(error.into()),
        _ => {
            let test_folder = options.test_file.parent().unwrap_or(Path::new("")).into();
            let performer =
                Performer { console, placeholders, timeout: settings.timeout, test_folder, is_recording: false };
            let replay = Replay { name, performer, browser: &browser, settings: &settings, windows: HashMap::new() };
            Ok(replay.run(&blocks, started_at).await)
        }
    };
    browser.close().await;
    outcome
}

impl Replay<'_> {
    async fn run(mut self, blocks: &[Block<Action>], started_at: Timestamp) -> bool {
        let mut reports = Vec::new();
        let mut has_stopped = false;
        for (index, block) in blocks.iter().enumerate() {
            let now = Timestamp::now();
            let mut report = BlockReport {
                block: index,
                block_type: block.kind,
                block_mode: block.mode,
                status: Status::Skipped,
                started_at: now,
                finished_at: now,
                actions: Vec::new(),
                error: None,
                console_capture: Vec::new(),
                network_failures: Vec::new(),
            };
            if !has_stopped {
                self.run_block(block, &mut report).await;
            }
            let is_fatal =
                |error: &Failure| block.is_critical || matches!(error.class, Class::PauseAborted | Class::Interrupted);
            has_stopped |= report.error.as_ref().is_some_and(is_fatal);
            reports.push(report);
        }

        let has_passed = reports.iter().all(|report| report.status == Status::Passed);
        let duration_ms = Timestamp::now().millis_since(started_at);
        let steps = reports.iter().flat_map(|report| &report.actions).filter(|it| it.error.is_none()).count();
        let (console, name) = (self.performer.console, self.name);
        match reports.iter().find_map(|report| report.error.as_ref()) {
            None => console.say(Tone::Heading, format!("{name} passed: {steps} step(s) in {duration_ms} ms")).await,
            Some(error) => console.say(Tone::Problem, format!("{name} failed after {steps} step(s): {error}")).await,
        }
        let status = Status::of(has_passed);
        let (test_case_id, execution_id) = (None, None);
        console
            .send(&Envelope::ReplayComplete {
                status,
                name,
                test_case_id,
                execution_id,
                duration_ms,
                healed: 0,
                blocks: reports,
            })
            .await;
        has_passed
    }

    async fn run_block(&mut self, block: &Block<Action>, report: &mut BlockReport) {
        if (block.kind, block.mode) == (BlockType::Backend, BlockMode::Scripted) {
            report.error = Some(Class::McpError.because("A backend block needs a server, and a local run has none"));
            return;
        }
        report.error = self.run_entries(block, report).await.err();
        report.status = Status::of(report.error.is_none());
        report.finished_at = Timestamp::now();

        let mask = &self.performer.placeholders.secrets.mask;
        let diagnostics = self.windows.get(&block.window).map(|window| window.take_diagnostics()).unwrap_or_default();
        (report.console_capture, report.network_failures) =
            (diagnostics.console.into(), diagnostics.failed_requests.into());
        report.console_capture.iter_mut().for_each(|line| mask.hide(&mut line.text));
        report.network_failures.iter_mut().for_each(|request| mask.hide(&mut request.url));
        report.error.iter_mut().for_each(|error| mask.hide(&mut error.detail));
    }

    async fn run_entries(&mut self, block: &Block<Action>, report: &mut BlockReport) -> Result<(), Failure> {
        let interrupt = self.performer.console.interrupt.clone();
        let window = interrupt.run_until_cancelled(self.window(block.window)).await.ok_or_else(interrupted)??;
        for (index, (_, entry)) in block.entries.iter().enumerate() {
            match entry {
                Entry::Saved(action) => {
                    let next = if let Some((_, Entry::Saved(next))) = block.entries.get(index + 1) {
                        Some(next)
                    } else {
                        None
                    };
                    let result = self.performer.perform(&window, action, Pace::Saved { next }).await.result;
                    let outcome = result.error.clone().map_or(Ok(()), Err);
                    report.actions.push(result);
                    outcome?;
                }
                Entry::Pause { brief, expected_outcome } => {
                    self.pause(&window, brief, expected_outcome, report).await?
                }
            }
        }
        Ok(())
    }

    /// A window opens the base address before its first block, and keeps its page from then on.
    async fn window(&mut self, number: u32) -> Result<Arc<Window>, Failure> {
        if let Some(window) = self.windows.get(&number) {
            return Ok(window.clone());
        }
        let window = Arc::new(self.browser.open_window(self.settings.storage.as_ref()).await?);
        self.windows.insert(number, window.clone());
        self.performer.open(&window).await?;
        Ok(window)
    }

    async fn pause(
        &mut self,
        window: &Window,
        brief: &str,
        expected: &Option<String>,
        report: &mut BlockReport,
    ) -> Result<(), Failure> {
        let pause = Pause {
            block_index: report.block,
            session_name: self.name.clone(),
            brief: brief.into(),
            expected_outcome: expected.clone(),
            page_url: self.performer.placeholders.secrets.mask.hidden(window.url()?),
            ..Pause::default()
        };
        self.performer.console.say(Tone::Heading, format!("Paused for commands: {brief}")).await;
        self.performer.console.send(&Envelope::AgenticPause(pause)).await;
        let failure = loop {
            match self.performer.take_turn(window).await {
                Turn::Answered { performed, .. } => report.actions.push(performed.result),
                Turn::Ended(EndedBy::Continue) => return Ok(()),
                Turn::Ended(EndedBy::Eof) => break Class::PauseAborted.because("The input ended during the pause"),
                Turn::Aborted(failure) => break failure,
            }
        };
        self.performer.announce_abort(&failure, report.block).await;
        Err(failure)
    }
}
