//! Takes the person's input and the toolbar's commands in turn, until the recording ends.

use super::{
    drafts::{Draft, Drafts, located},
    suggest::suggestions,
    tabs::Tabs,
};
use crate::{
    json_lines::JsonLines,
    live::Live,
    options::RecordOptions,
    primitives::CATALOG,
    protocol::{Console, EndedBy, RunnerError, Tone, interrupted},
    record::recorder::{Finished, Recorder},
    session::Session,
};
use kit_browser::{
    Deed, Facts, Happened, Happening, HistoryMove, Notice, Person, Toolbar, ToolbarCommand, ToolbarView,
    ensure_showable,
};
use kit_testfile::SavedAction;
use serde_json::json;
use std::time::Duration;
use tokio::time::Instant;

const READY: &str = "Use the page as you would. Then assert on the outcome, and finish.";
const UNASSERTED: &str = "The test ends with no assertion, so it does not check its outcome.";
/// The request of an address may be reported just ahead of its navigation.
const REQUEST_LEAD: Duration = Duration::from_millis(20);

struct Drive<'a> {
    recorder: &'a Recorder,
    live: Live,
    session: Session,
    person: Person,
    toolbar: Toolbar,
    drafts: Drafts,
    tabs: Tabs,
    opened: Instant,
    view: ToolbarView,
    suggested: Vec<SavedAction>,
    /// The steps of which the person has been told that they prove nothing.
    warned_of: Option<Vec<String>>,
}

/// Whether a recording was saved and verified.
pub async fn record_by_hand(options: RecordOptions, console: &Console) -> Result<bool, RunnerError> {
    ensure_showable().map_err(|error| RunnerError::BrowserError(error.to_string()))?;
    let recorder = Recorder::new(options, console, JsonLines::absent(console))?;
    let finished = match console.interrupt.run_until_cancelled(Box::pin(Drive::open(&recorder))).await {
        Some(Ok(drive)) => Box::pin(drive.run()).await,
        Some(Err(error)) => {
            recorder.discard().await;
            return Err(error);
        }
        None => Err(interrupted()),
    };
    recorder.conclude(finished).await
}

impl<'a> Drive<'a> {
    async fn open(recorder: &'a Recorder) -> Result<Self, RunnerError> {
        let (_, live) = recorder.open().await?;
        let (opened, session) = (Instant::now(), live.session.clone());
        let (person, toolbar) = recorder.hand_over(&session).await?;
        let advice = "Use the window. Finish in the toolbar beside it; closing it, or Ctrl-C, saves too";
        session.context.console.say(Tone::Warning, advice.into()).await;
        Ok(Self {
            recorder,
            drafts: Drafts::new(live.clone(), session.clone()),
            tabs: Tabs::new(session.window.tab_id()),
            live,
            session,
            person,
            toolbar,
            opened,
            view: ToolbarView { message: READY.into(), ..ToolbarView::default() },
            suggested: Vec::new(),
            warned_of: None,
        })
    }

    async fn run(mut self) -> Result<Finished, kit_browser::Failure> {
        let (console, window) = (self.session.context.console.clone(), self.session.window.clone());
        loop {
            self.show(false);
            tokio::select! {
                biased;
                () = console.interrupt.cancelled() => break,
                Some(notice) = self.person.notice() => self.take(notice).await,
                () = window.closed() => break,
                command = self.toolbar.command() => {
                    let Some(command) = command else { break };
                    if let Some(finished) = self.obey(command).await {
                        return Ok(finished);
                    }
                }
            }
        }
        while let Some(notice) = self.person.waiting_notice() {
            self.take(notice).await;
        }
        self.drafts.flush().await;
        if self.drafts.lines.is_empty() {
            return Err(kit_browser::Class::PauseAborted.because("No step was recorded"));
        }
        Ok(self.finish_anyway(EndedBy::Eof).await)
    }

    fn show(&mut self, is_busy: bool) {
        let suggestions = self.suggested.iter().map(|it| CATALOG.words(it)).collect();
        self.toolbar.show(ToolbarView { steps: self.drafts.words(), suggestions, is_busy, ..self.view.clone() });
    }

    fn tell(&mut self, message: &str) {
        self.view.message = self.session.context.console.masking.text(message.into());
    }

    fn set_picking(&mut self, is_on: bool) {
        if std::mem::replace(&mut self.view.is_picking, is_on) != is_on {
            self.session.window.set_picking(is_on);
        }
    }

    async fn take(&mut self, notice: Notice) {
        let Some(Happening { at, tab, what }) = self.person.interpret(notice).await else { return };
        match what {
            Happened::Deed { deed, scene, replaces_last, frames, files } => {
                self.suggested.clear();
                self.tell(READY);
                if let Some((name, args)) = self.tabs.turn_to(&tab, &self.session.window) {
                    self.drafts.add(Draft::new(name, args, at), false).await;
                }
                if let Deed::Pick { locator, facts } = &*deed {
                    let is_bare = *facts == Facts::default();
                    let (name, args) =
                        if is_bare { ("wait_until", json!({ "kind": "visible" })) } else { ("expect", json!(facts)) };
                    self.set_picking(false);
                    self.assert(SavedAction::new(name.into(), located(args, Some(locator), &frames))).await;
                } else if let Some(draft) = Draft::of(*deed, *scene, &frames, &files, at) {
                    self.drafts.add(draft, replaces_last).await;
                }
            }
            Happened::Went { url, way } if at > self.opened => {
                let at = at - REQUEST_LEAD;
                let turn = self.tabs.turn_to(&tab, &self.session.window);
                if let Some((name, args)) = turn.filter(|(name, _)| *name == "tab" || way.is_some()) {
                    self.drafts.add(Draft::new(name, args, at), false).await;
                }
                let args = match way {
                    Some(HistoryMove::Back) => json!({ "history": "back" }),
                    Some(HistoryMove::Forward) => json!({ "history": "forward" }),
                    Some(HistoryMove::Reload) => json!({ "history": "reload" }),
                    None => json!({ "url": url }),
                };
                self.suggested.clear();
                self.drafts.add(Draft::new("navigate", args, at), false).await;
            }
            Happened::Opened { has_opener } if has_opener || self.drafts.may_open_tab() => {
                self.tabs.note_opened_by_step(tab)
            }
            Happened::Released => self.drafts.prolong(at, None),
            Happened::Answered(answer) => self.drafts.prolong(at, answer),
            Happened::DoubleClick => self.drafts.join_double_click(),
            Happened::Lost => {
                let problem = "An action was left out: its frame was gone, or its file did not come from a chooser";
                self.tell(problem);
                self.session.context.console.say(Tone::Problem, problem.into()).await;
            }
            Happened::Went { .. } | Happened::Opened { .. } => {}
        }
    }

    async fn assert(&mut self, assertion: SavedAction) {
        self.suggested.clear();
        match self.drafts.assert(assertion).await {
            Ok(()) => self.tell("The assertion holds. Go on, or finish."),
            Err(why) => self.tell(&format!("Not added. {why}")),
        }
    }

    async fn obey(&mut self, command: ToolbarCommand) -> Option<Finished> {
        self.set_picking(matches!(command, ToolbarCommand::Pick) && !self.view.is_picking);
        match command {
            ToolbarCommand::Undo => {
                self.drafts.undo().await;
                self.suggested.clear();
                self.tell("The step is out of the test. The page stays as it is.");
            }
            ToolbarCommand::Pick if self.view.is_picking => self.tell("Click the element to assert on."),
            ToolbarCommand::Pick => self.tell(READY),
            ToolbarCommand::Suggest => {
                let advice = self.suggest().await;
                self.tell(advice);
            }
            ToolbarCommand::Accept { index } => self.assert(self.suggested.get(index)?.clone()).await,
            ToolbarCommand::Finish => return self.finish().await,
        }
        None
    }

    /// Gives what to say of the suggestions.
    async fn suggest(&mut self) -> &'static str {
        self.drafts.flush().await;
        self.show(true);
        let Session { window, witness, context, .. } = &self.session;
        witness.let_settle(window, context.settings.timeout).await;
        let before = self.drafts.lines.get(self.recorder.turning_point().await);
        self.suggested = match before {
            Some(line) => suggestions(&self.session, &line.texts_before).await,
            None => Vec::new(),
        };
        match self.suggested.is_empty() {
            true => "The page shows no change to assert on. Open one that shows the outcome.",
            false => "Choose one of these, which hold only after the flow.",
        }
    }

    /// None if the person should first hear why the test proves nothing.
    async fn finish(&mut self) -> Option<Finished> {
        self.drafts.flush().await;
        self.tell("Replaying the test against its own traffic…");
        self.show(true);
        let steps = Some(self.drafts.words());
        if self.warned_of == steps {
            return Some(self.finish_anyway(EndedBy::Continue).await);
        }
        let objection = match self.live.has_asserted() {
            true => match self.recorder.finish(EndedBy::Continue).await {
                Ok(finished) => return Some(finished),
                Err(objection) => objection.split_inclusive('.').next().unwrap_or_default().to_owned(),
            },
            false => UNASSERTED.into(),
        };
        self.warned_of = steps;
        let advice = self.suggest().await;
        self.tell(&format!("{objection} {advice} Or finish again, to save it as it is."));
        None
    }

    async fn finish_anyway(&self, ended_by: EndedBy) -> Finished {
        if !self.live.has_asserted() {
            self.session.context.console.say(Tone::Warning, UNASSERTED.into()).await;
        }
        self.recorder.finish_anyway(ended_by).await
    }
}
