//! Runs one block.

use super::{repair::Repair, requests, server::Server, test_run::TestRun};
use crate::{
    live::{Entry as Command, Live},
    primitives::{Action, CATALOG, Performed, Role},
    protocol::{ActionResult, BlockReport, EndedBy, Envelope, Pause, Status, Tone},
    secrets::Profile,
    session::{Pace, Position, Session},
    verdict::Cause,
};
use kit_browser::{Class, Failure, Framing};
use kit_testfile::{Block, BlockMode, BlockType, Component, Entry};
use kit_util::time::Timestamp;
use parking_lot::Mutex;
use std::{collections::HashMap, mem, sync::Arc};
use tokio::time::Instant;

fn needs_server() -> Failure {
    Class::McpError.because("A backend block needs a server, and a local run has none")
}

pub struct BlockRun<'a, 'b> {
    test: &'a TestRun<'b>,
    block: &'a Block,
    report: &'a mut BlockReport,
    /// Where the latest result of each action stands in the report.
    results_of: HashMap<usize, usize>,
}

impl<'a, 'b> BlockRun<'a, 'b> {
    pub fn new(test: &'a TestRun<'b>, block: &'a Block, report: &'a mut BlockReport) -> Self {
        Self { test, block, report, results_of: HashMap::new() }
    }

    pub async fn run(mut self) {
        let (test, block) = (self.test, self.block);
        if (block.kind, block.mode) == (BlockType::Backend, BlockMode::Scripted) && test.server.is_none() {
            self.report.error = Some(needs_server());
            return;
        }
        let began = Instant::now();
        let error = self.run_entries().await.err();
        let report = self.report;
        (report.status, report.finished_at, report.error) = (Status::of(error.is_none()), Timestamp::now(), error);
        if let Some(failure) = report.error.as_ref().filter(|it| it.class == Class::PauseAborted) {
            test.context
                .send(Envelope::AgenticAborted { reason: failure.detail.clone(), block_index: report.block })
                .await;
        }

        let Some(session) = test.opened_session(block) else { return };
        session.witness.ledger.forget();
        if test.context.traces() {
            requests::share_out(&session.window, began, &mut report.actions);
        }
        if test.stage.settings.keeps_evidence && report.error.is_some() {
            let target = report.steps().last().and_then(|step| step.seen.target.clone());
            let framing = target.as_ref().map_or(Framing::Page, Framing::Element);
            (report.seen.page_text, report.seen.photo) = session.camera().of_failure(framing).await;
            report.seen.page_url = session.window.url().ok();
        }
        let diagnostics = session.window.take_diagnostics();
        (report.console_capture, report.network_failures) =
            (diagnostics.console.into(), diagnostics.failed_requests.into());
    }

    async fn session(&self, action: usize) -> Result<Session, Failure> {
        self.test.session(self.block, Position { block: self.report.block, action }).await
    }

    async fn run_entries(&mut self) -> Result<(), Failure> {
        let (test, block) = (self.test, self.block);
        let profile = test.profile_for(block).await?;
        if block.kind == BlockType::Frontend {
            self.session(0).await?;
        }

        let prepare = |at: usize| {
            let Entry::Saved(stored) = &block.entries.get(at)?.1 else { return None };
            Some(CATALOG.prepare(stored.read(), &test.context.reading(profile.as_ref())))
        };
        let mut next = prepare(0);
        for (at, (_, entry)) in block.entries.iter().enumerate() {
            self.report.seen.begun = at + 1;
            match (entry, mem::replace(&mut next, prepare(at + 1))) {
                (_, Some(action)) => {
                    let next = next.as_ref().and_then(|it| it.as_ref().ok());
                    let action = action.inspect_err(|_| self.report.seen.begun = at);
                    self.run_saved(&self.session(at).await?, &action?, next).await?;
                }
                (Entry::Pause { brief, expected_outcome }, _) => {
                    let pause =
                        Pause { brief: brief.clone(), expected_outcome: expected_outcome.clone(), ..Pause::default() };
                    self.pause(&self.session(at).await?, pause).await?;
                }
                (Entry::Component(query), _) if query.is_query() => self.query(query, profile.as_ref()).await?,
                (Entry::Component(component), _) => self.run_component(component, at).await?,
                (Entry::Saved(_), None) => {}
            }
        }
        self.settle_accounts().await?;
        if let Some((server, profile)) = test.server.zip(profile.as_ref()).filter(|_| block.account.is_some()) {
            server.save_state_once(profile, &self.session(0).await?.window).await;
        }
        Ok(())
    }

    async fn query(&mut self, query: &Component, profile: Option<&Profile>) -> Result<(), Failure> {
        let (server, started_at) = (self.test.server.ok_or_else(needs_server)?, Timestamp::now());
        let rows = self.test.context.console.unless_interrupted(server.query(query, profile)).await;
        let (value, error) = (rows.as_ref().ok().cloned(), rows.as_ref().err().cloned());
        self.report.actions.push(ActionResult::new(&format!("backend.{}", query.method), started_at, value, error));
        rows.map(drop)
    }

    async fn run_component(&mut self, component: &Component, at: usize) -> Result<(), Failure> {
        let server = self.test.server.ok_or_else(needs_server)?;
        for written in self.test.context.console.unless_interrupted(server.resolve(component)).await? {
            let session = self.session(at).await?;
            let action = session.prepare(written)?;
            self.test.plan.placeholders.ensure_filled()?;
            self.run_saved(&session, &action, None).await?;
        }
        Ok(())
    }

    async fn run_saved(&mut self, session: &Session, action: &Action, next: Option<&Action>) -> Result<(), Failure> {
        if let Some(probe) = self.test.probe {
            session.wait_until_ready_for(action).await;
            probe(session.clone()).await;
        }
        let Performed { result, outcome } = session.perform(action, Pace::Saved { next }).await;
        {
            let mut progress = self.test.progress.lock();
            progress.heal_count += outcome.heal_count;
            let observed = outcome.observation.map(|observation| (session.position, observation));
            progress.observed.entry(self.block.window).or_default().extend(observed);
        }
        let repair = Repair { test: self.test, session, action };
        let result = match result.error.as_ref().filter(|failure| repair.is_possible(failure)) {
            Some(_) => repair.run(result).await,
            None => result,
        };
        let verdict = result.error.clone().map_or(Ok(()), Err);
        self.results_of.insert(session.position.action, self.report.actions.len());
        self.report.actions.push(result);
        // What an earlier step has caused explains more than the failure that follows from it.
        self.blame(session.witness.ledger.review(&session.window).await).and(verdict)
    }

    /// Fails the step that caused a fault, which may have passed some steps ago.
    fn blame(&mut self, settled: Result<(), Cause>) -> Result<(), Failure> {
        let Err(Cause { action, failure }) = settled else { return Ok(()) };
        match self.results_of.get(&action).map(|at| &mut self.report.actions[*at]) {
            Some(ActionResult { error: Some(own), .. }) if own.class != Class::Timeout => return Err(own.clone()),
            Some(result) => result.fail(failure.clone()),
            None => {}
        }
        Err(failure)
    }

    /// A block does not end while a write that it owes is open.
    async fn settle_accounts(&mut self) -> Result<(), Failure> {
        let Some(Session { window, witness, .. }) = self.test.opened_session(self.block) else { return Ok(()) };
        let settled =
            self.test.context.console.unless_interrupted(async { Ok(witness.ledger.close(&window).await) }).await?;
        window.end_probation().await;
        self.blame(settled)
    }

    async fn pause(&mut self, session: &Session, pause: Pause) -> Result<(), Failure> {
        let (test, console) = (self.test, &self.test.context.console);
        let _attention = console.unless_interrupted(console.engage_parent()).await?;
        console.say(Tone::Heading, format!("Paused for commands: {}", pause.brief)).await;
        let pause = Pause {
            test_case_id: test.server.map(Server::test_case_id),
            execution_id: test.server.and_then(Server::execution_id),
            session_name: test.plan.name.clone(),
            page_url: session.window.url()?,
            ..pause
        };
        let (results, is_guarded) = (Arc::new(Mutex::new(Vec::new())), test.stage.settings.is_guarded);
        let log = results.clone();
        let live = Live::begin(session, move |Command { role, result, .. }| {
            let is_models_look = is_guarded && role == Some(Role::Looks) && result.error.is_none();
            log.lock().extend((!is_models_look).then_some(result));
        });
        let live = live.await;
        let ending = test.stage.parent.take_over(live.introduce(pause), live).await;
        self.report.actions.append(&mut results.lock());
        if is_guarded {
            session.window.confine(None).await;
        }
        let ending = ending.and_then(|ended_by| match ended_by {
            EndedBy::Continue => Ok(()),
            EndedBy::Eof => Err(Class::PauseAborted.because("The input ended during the pause")),
        });
        ending.inspect_err(|failure| console.note_if_aborted(failure))
    }
}
