//! Runs one block.

use super::Replay;
use crate::{
    action::Action,
    console::Tone,
    file::{Block, Entry, Rewrite},
    hosted::Platform,
    pause::Turn,
    perform::{Pace, Performed, Performer, interrupted},
    placeholders::Profile,
    protocol::{BlockMode, BlockReport, BlockType, EndedBy, Envelope, Pause, Status},
};
use kit_browser::{Class, Failure, Window};
use kit_common::time::Timestamp;
use serde_json::json;
use std::sync::Arc;

fn needs_server() -> Failure {
    Class::McpError.because("A backend block needs a server, and a local run has none")
}

impl Replay<'_> {
    pub(super) async fn run_block(&self, block: &Block, report: &mut BlockReport) {
        if (block.kind, block.mode) == (BlockType::Backend, BlockMode::Scripted) && self.platform.is_none() {
            report.error = Some(needs_server());
            return;
        }
        report.error = self.run_entries(block, report).await.err();
        report.status = Status::of(report.error.is_none());
        report.finished_at = Timestamp::now();
        if let Some(failure) = report.error.as_ref().filter(|it| it.class == Class::PauseAborted) {
            self.performer(report.block).announce_abort(failure).await;
        }

        let window = self.progress.lock().windows.get(&block.window).cloned();
        if let Some(window) = window.as_ref().filter(|_| self.settings.keeps_evidence && report.error.is_some()) {
            let performer = self.performer(report.block);
            report.screenshot = self
                .console
                .interrupt
                .run_until_cancelled(performer.picture(window, self.settings.picture_patience))
                .await
                .flatten();
        }
        let diagnostics = window.map(|window| window.take_diagnostics()).unwrap_or_default();
        (report.console_capture, report.network_failures) =
            (diagnostics.console.into(), diagnostics.failed_requests.into());
    }

    async fn unless_interrupted<T>(&self, work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
        self.console.interrupt.run_until_cancelled(work).await.ok_or_else(interrupted)?
    }

    /// A block that names no account goes on with its window's.
    async fn profile_for(&self, block: &Block) -> Result<Option<Profile>, Failure> {
        if let Some((platform, account)) = self.platform.zip(block.account.as_ref()) {
            let profile = platform.profile_for(account).await?;
            self.progress.lock().profiles.insert(block.window, profile);
        }
        Ok(self.progress.lock().profiles.get(&block.window).cloned())
    }

    async fn run_entries(&self, block: &Block, report: &mut BlockReport) -> Result<(), Failure> {
        let profile = self.profile_for(block).await?;
        let performer = Performer { profile: profile.as_ref(), ..self.performer(report.block) };
        let window = || self.unless_interrupted(self.window(block, performer));
        if block.kind == BlockType::Frontend {
            window().await?;
        }

        let prepare = |at: usize| match block.entries.get(at) {
            Some((_, Entry::Saved(saved))) => Some(saved.clone().prepare(&self.plan.placeholders, profile.as_ref())),
            _ => None,
        };
        let mut next = prepare(0);
        for (action_index, (_, entry)) in block.entries.iter().enumerate() {
            let performer = Performer { action_index, ..performer };
            match (entry, std::mem::replace(&mut next, prepare(action_index + 1))) {
                (_, Some(action)) => {
                    let next = next.as_ref().and_then(|it| it.as_ref().ok());
                    self.run_saved(performer, &*window().await?, &action?, next, report).await?;
                }
                (Entry::Pause { brief, expected_outcome }, _) => {
                    let pause =
                        Pause { brief: brief.clone(), expected_outcome: expected_outcome.clone(), ..Pause::default() };
                    self.pause(performer, &*window().await?, pause, report).await?;
                }
                (Entry::Component(component), _) if component.is_query() => {
                    let (platform, started_at) = (self.platform.ok_or_else(needs_server)?, Timestamp::now());
                    let rows = self.unless_interrupted(platform.query(component, profile.as_ref())).await;
                    let name = format!("backend.{}", component.method);
                    report.actions.push(performer.result_of(
                        &name,
                        started_at,
                        rows.as_ref().ok().cloned(),
                        rows.as_ref().err().cloned(),
                    ));
                    rows?;
                }
                (Entry::Component(component), _) => {
                    for saved in
                        self.unless_interrupted(self.platform.ok_or_else(needs_server)?.resolve(component)).await?
                    {
                        let action = saved.prepare(&self.plan.placeholders, profile.as_ref())?;
                        self.plan.placeholders.ensure_filled()?;
                        self.run_saved(performer, &*window().await?, &action, None, report).await?;
                    }
                }
                (Entry::Saved(_), None) => {}
            }
        }
        if let Some((platform, profile)) = self.platform.zip(profile.as_ref()).filter(|_| block.account.is_some()) {
            platform.save_state_once(profile, &*window().await?).await;
        }
        Ok(())
    }

    async fn run_saved(
        &self,
        performer: Performer<'_>,
        window: &Window,
        action: &Action,
        next: Option<&Action>,
        report: &mut BlockReport,
    ) -> Result<(), Failure> {
        let Performed { result, outcome } = performer.perform(window, action, Pace::Saved { next }).await;
        let mut progress = self.progress.lock();
        progress.heal_count += outcome.heal_count;
        let written = &self.plan.blocks[report.block].entries[performer.action_index].1;
        if let (Entry::Saved(before), Some(heal), Some(trace)) = (written, &result.evidence.healed, outcome.trace) {
            let mut after = (**before).clone();
            after.args["locator"] = json!(heal.to);
            after.keep_trace(trace, &self.console.masking.lock());
            progress.rewrites.push(Rewrite { block: report.block, action: performer.action_index, after });
        }
        let verdict = result.error.clone().map_or(Ok(()), Err);
        report.actions.push(result);
        verdict
    }

    /// A window opens the base address before its first block, and keeps its page from then on.
    async fn window(&self, block: &Block, performer: Performer<'_>) -> Result<Arc<Window>, Failure> {
        if let Some(window) = self.progress.lock().windows.get(&block.window) {
            return Ok(window.clone());
        }
        let saved = self.platform.zip(performer.profile).and_then(|(platform, profile)| platform.saved_state(profile));
        let storage = self.settings.storage.as_ref().or(saved.as_ref());
        let browser = self.pool.browser().await.map_err(|error| Class::BrowserError.because(error.to_string()))?;
        let window =
            Arc::new(browser.open_window(storage, &self.plan.emulation, self.settings.proxy.as_deref()).await?);
        self.progress.lock().windows.insert(block.window, window.clone());

        let placeholders = &self.plan.placeholders;
        let mut address = json!(block.entry_url.as_ref().filter(|_| self.first_block == Some(performer.block_index)));
        placeholders.fill(&mut address, performer.profile, str::to_owned)?;
        let address =
            address.as_str().map_or(Ok(placeholders.start_url.clone()), |entry| placeholders.start_url.join(entry));
        let address = address
            .map_err(|error| Class::InvalidCommand.because(format!("`entry_url` is not an address: {error}")))?;
        performer.open(&window, address.as_str()).await?;
        Ok(window)
    }

    async fn pause(
        &self,
        performer: Performer<'_>,
        window: &Window,
        pause: Pause,
        report: &mut BlockReport,
    ) -> Result<(), Failure> {
        let _parent = self.unless_interrupted(self.console.engage_parent()).await?;
        let performer = Performer { has_parent: true, ..performer };
        self.console.say(Tone::Heading, format!("Paused for commands: {}", pause.brief)).await;
        let pause = Pause {
            test_case_id: self.platform.map(|platform| platform.test_case_id.clone()),
            execution_id: self.platform.and_then(Platform::execution_id),
            block_index: report.block,
            session_name: self.plan.name.clone(),
            page_url: window.url()?,
            profile: performer.profile.cloned(),
            secrets: performer.hand_over(window).await,
            ..pause
        };
        performer.send(Envelope::AgenticPause(pause)).await;
        let failure = loop {
            match performer.take_turn(window).await {
                Turn::Answered { recordable: None, performed, .. }
                    if performer.guard.is_some() && performed.result.error.is_none() => {}
                Turn::Answered { performed, .. } => report.actions.push(performed.result),
                Turn::Ended(EndedBy::Continue) => {
                    if performer.guard.is_some() {
                        window.confine(None).await;
                    }
                    return Ok(());
                }
                Turn::Ended(EndedBy::Eof) => break Class::PauseAborted.because("The input ended during the pause"),
                Turn::Aborted(failure) => break failure,
            }
        };
        self.console.note_if_aborted(&failure);
        Err(failure)
    }
}
