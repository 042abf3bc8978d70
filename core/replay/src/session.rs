//! Performs one action in one window. Replay, recording, JSON lines and a model's tools all come here.

use crate::{
    options::Settings,
    primitives::{Action, CATALOG, Host, Outcome, Performed, Role, Turn},
    protocol::{ActionResult, Answer, Answerer, Console, Envelope, Heal, Question, Tone},
    secrets::{Keystrokes, Placeholders, Profile},
};
use futures::{FutureExt, future::BoxFuture};
use kit_browser::{Class, Failure, Findings, Step, Target, Window, off_limits, origin_of_address};
use kit_testfile::SavedAction;
use kit_util::{text::clip, time::Timestamp};
use serde_json::{Value, json};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};
use tracing::Instrument;

/// A live locator that matches nothing is most likely wrong, and its author is waiting.
const LIVE_MISSING_LIMIT: Duration = Duration::from_secs(2);
/// Replay outruns the page, and may meet the old view and the new one at once.
const SAVED_AMBIGUOUS_LIMIT: Duration = Duration::from_secs(2);
/// Even a short step limit leaves time for a cold Chrome to show its first page.
const FIRST_PAGE_PATIENCE: Duration = Duration::from_secs(10);
const SNAPSHOT_PATIENCE: Duration = Duration::from_millis(500);
const SNAPSHOT_CHARS: usize = 2000;

/// What all the windows of one test, or of one recording, share.
pub struct Context {
    pub console: Console,
    pub answerer: Arc<dyn Answerer>,
    pub settings: Arc<Settings>,
    pub placeholders: Arc<Placeholders>,
    pub folder: PathBuf,
    /// The test's file, in a suite.
    pub file: Option<String>,
    pub is_recording: bool,
    /// Where a hosted account's password may go, beside the test's own origin.
    pub sign_in_origins: Vec<String>,
}

#[derive(Clone, Copy)]
pub enum Pace<'a> {
    /// Sent by the parent just now.
    Live,
    Saved {
        next: Option<&'a Action>,
    },
}

#[derive(Clone, Copy, Default)]
pub struct Position {
    pub block: usize,
    pub action: usize,
}

#[derive(Clone)]
pub struct Session {
    pub(crate) window: Arc<Window>,
    pub(crate) context: Arc<Context>,
    pub(crate) profile: Option<Profile>,
    pub(crate) position: Position,
    /// Whether the parent's attention is this session's already, as it is in a pause.
    pub(crate) has_parent: bool,
    keystrokes: Arc<Keystrokes>,
}

impl Session {
    pub(crate) fn new(window: Window, context: Arc<Context>) -> Self {
        let (window, position, keystrokes) = (window.into(), Position::default(), Arc::default());
        Self { window, context, profile: None, position, has_parent: false, keystrokes }
    }

    /// Shows the first page.
    pub(crate) async fn open(&self, address: &str) -> Result<(), Failure> {
        let limit = self.capped(self.context.settings.timeout.max(FIRST_PAGE_PATIENCE));
        self.window.navigate(address, &Step::new(limit)).await?;
        self.window.take_interruptions();
        Ok(())
    }

    pub(crate) fn prepare(&self, written: SavedAction) -> Result<Action, Failure> {
        CATALOG.prepare(written, &self.context.placeholders, self.profile.as_ref())
    }

    pub(crate) async fn perform(&self, action: &Action, pace: Pace<'_>) -> Performed {
        let span = tracing::info_span!("step", action.name, self.position.block, self.position.action);
        self.perform_and_show(action, pace).instrument(span).await
    }

    async fn perform_and_show(&self, action: &Action, pace: Pace<'_>) -> Performed {
        let title = clip(&action.words(), 100).into_owned();
        // A model's looks at the page would drown its steps.
        let is_quiet =
            self.context.settings.is_guarded && matches!(pace, Pace::Live) && action.traits.role == Role::Looks;
        self.show(Tone::Running, title.clone(), is_quiet).await;

        let (started_at, step) = (Timestamp::now(), self.step_for(action, pace));
        let (mut outcome, error) = self.run(action, &step).await;
        self.learn_passwords(action, &mut outcome);
        let mut result = self.write_up(action.name, started_at, outcome.value.take(), error).await;
        self.note_findings(action, step.into_findings(), &mut result, &mut outcome).await;
        result.arm = std::mem::take(&mut outcome.arm);

        let duration_ms = result.completed_at.millis_since(started_at);
        tracing::debug!(duration_ms, failure = ?result.error.as_ref().map(|error| error.class), "done");
        match &result.error {
            None => self.show(Tone::Passed, format!("{title} ({duration_ms} ms)"), is_quiet).await,
            Some(error) => self.show(Tone::Failed, format!("{title}: {error}"), is_quiet).await,
        }
        result.title = title;
        Performed { result, outcome }
    }

    async fn run(&self, action: &Action, step: &Step<'_>) -> (Outcome, Option<Failure>) {
        let (window, target) = (&*self.window, &action.target);
        let mut turn = Turn { host: self, window, action, target, step, outcome: Outcome::default() };
        // One that came between steps is no fault of this step.
        let _earlier = window.take_refused_origin();
        let work = async {
            if !action.traits.permits_itself && (action.has_secret || self.context.is_recording) {
                // A recording may yet find a password in this step, and binds it to this origin.
                let origin = turn.outcome.origin.insert(origin_of_address(&window.url()?));
                if action.has_secret {
                    self.permit(action, origin)?;
                }
            }
            action.primitive.run(&mut turn).await
        };
        let error = self.context.console.unless_interrupted(work).await.err();
        let refused = window.take_refused_origin().filter(|_| action.traits.role != Role::Looks);
        (turn.outcome, refused.map(|origin| off_limits(&origin)).or(error))
    }

    fn learn_passwords(&self, action: &Action, outcome: &mut Outcome) {
        let masking = &self.context.console.masking;
        outcome.passwords.iter().for_each(|password| masking.add(password));
        if action.traits.role != Role::Looks {
            outcome.keyed_password = self.keystrokes.note(outcome.password_key.as_ref(), masking);
        }
    }

    async fn note_findings(
        &self,
        action: &Action,
        findings: Findings,
        result: &mut ActionResult,
        outcome: &mut Outcome,
    ) {
        outcome.trace = findings.trace;
        // A fallback that could not be used in the end healed nothing.
        let class = result.error.as_ref().map(|error| error.class);
        let was_usable = !matches!(class, Some(Class::ElementNotFound | Class::ElementNotActionable));
        let Some((to, from)) = findings.healed_to.filter(|_| was_usable).zip(action.target.locator()) else { return };
        // A locator that holds a secret can be written back neither masked nor in clear.
        outcome.trace.take_if(|_| self.context.console.masking.value(&to) != json!(to));
        outcome.heal_count += 1;
        let heal = result.evidence.healed.insert(Heal { from: from.clone(), to }).clone();

        let place = self.context.file.as_ref().map(|file| format!("{file}: ")).unwrap_or_default();
        let notice = format!("{place}healed {}: {} is now {}", action.name, heal.from, heal.to);
        self.context.console.say(Tone::Warning, notice).await;
        let Position { block: block_index, action: action_index } = self.position;
        self.context
            .send(Envelope::SelfHealEvent { block_index, action_index, primitive: action.name.into(), heal })
            .await;
    }

    /// A result, with what happened beside the step. A failure in a replay also shows the page.
    pub(crate) async fn write_up(
        &self,
        name: &str,
        started_at: Timestamp,
        value: Option<Value>,
        error: Option<Failure>,
    ) -> ActionResult {
        let mut result = ActionResult::new(name, started_at, value, error);
        let (evidence, interruptions) = (&mut result.evidence, self.window.take_interruptions());
        evidence.dialogs = Some(interruptions.dialogs).filter(|dialogs| !dialogs.is_empty());
        evidence.opened_page = interruptions.opened_page;
        if result.error.is_some() && !self.context.is_recording {
            evidence.page_url = self.window.url().ok();
            let (page, step) = (Target::default(), Step::new(SNAPSHOT_PATIENCE));
            let snapshot = self.context.console.unless_interrupted(self.window.snapshot(&page, &step)).await;
            evidence.snapshot = snapshot.ok().map(|yaml| clip(&yaml, SNAPSHOT_CHARS).into());
        }
        result
    }

    /// The steps of a suite's tests would be shown all mixed up.
    async fn show(&self, tone: Tone, text: String, is_quiet: bool) {
        if self.context.file.is_none() && !is_quiet {
            self.context.console.say(tone, text).await;
        }
    }

    fn capped(&self, timeout: Duration) -> Duration {
        let left = self.context.settings.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        left.map_or(timeout, |left| timeout.min(left))
    }

    fn step_for<'a>(&self, action: &'a Action, pace: Pace<'a>) -> Step<'a> {
        let settings = &self.context.settings;
        let mut step = Step::new(self.capped(action.timeout.unwrap_or(settings.timeout)));
        step.interval = action.traits.interval;
        step.dialog = action.dialog.clone();
        match pace {
            Pace::Live => {
                step.missing_limit = action.timeout.is_none().then_some(LIVE_MISSING_LIMIT);
                step.traces = action.traits.purpose.filter(|_| self.context.is_recording);
            }
            Pace::Saved { next } => {
                step.ambiguous_limit = SAVED_AMBIGUOUS_LIMIT;
                step.next = next.filter(|next| next.traits.moves_pointer).map(|next| &next.target);
                step.ladder = action.ladder.as_ref().filter(|_| settings.may_heal && !self.context.is_recording);
            }
        }
        step
    }
}

impl Context {
    pub async fn send(&self, envelope: Envelope) {
        self.console.send(&envelope.about(self.file.as_deref())).await;
    }
}

impl Host for Session {
    fn permit(&self, action: &Action, origin: &str) -> Result<(), Failure> {
        let is_for_sign_in = self.context.sign_in_origins.iter().any(|it| it == origin);
        let is_fenced_off = (action.has_secret || origin.starts_with("http")) && !self.window.admits(origin);
        match action.secret_origin.as_ref().filter(|_| action.has_secret && !is_for_sign_in) {
            Some(allowed) if allowed != origin => Err(Class::ElementNotActionable
                .because(format!("The secret belongs to {allowed}, and was withheld from a page of {origin}"))),
            _ if is_fenced_off => Err(off_limits(origin)),
            _ => Ok(()),
        }
    }

    fn test_folder(&self) -> &Path {
        &self.context.folder
    }

    fn ask(&self, question: Question) -> BoxFuture<'_, Result<Answer, Failure>> {
        let Context { console, answerer, file, .. } = &*self.context;
        async move {
            let _attention = if self.has_parent { None } else { Some(console.engage_parent().await?) };
            let answer = answerer.answer(console.masking.typed(&question), file.as_deref()).await;
            answer.inspect_err(|failure| console.note_if_aborted(failure))
        }
        .boxed()
    }

    fn perform_nested<'a>(&'a self, action: &'a Action) -> BoxFuture<'a, Performed> {
        self.perform(action, Pace::Saved { next: None }).boxed()
    }

    fn test<'a>(&'a self, condition: &'a Action) -> BoxFuture<'a, Result<(), Failure>> {
        // It ignores the run's deadline: a condition that was cut short would choose the wrong arm.
        let mut step = Step::new(condition.timeout.unwrap_or(self.context.settings.timeout));
        (step.interval, step.ambiguous_limit) = (condition.traits.interval, SAVED_AMBIGUOUS_LIMIT);
        async move { self.run(condition, &step).await.1.map_or(Ok(()), Err) }.boxed()
    }
}
