use super::{camera::Camera, context::Context, witness::Witness};
use crate::{
    library::UsedTest,
    primitives::{Action, CATALOG, Host, Outcome, Performed, Role, Turn},
    protocol::{ActionResult, Answer, Envelope, Heal, Photo, Question, Tone},
    secrets::{Keystrokes, Masking, Profile},
    verdict::{
        Cause, Debtor, Effect, Observation, Observed, Span, StepEvidence, TestEvidence, generalise_request, observe,
        wait_for_writes,
    },
};
use futures::{FutureExt, future::BoxFuture};
use kit_browser::{
    Candidate, Class, Failure, Findings, Forbids, Framing, Locator, Step, Target, Wanted, Window, off_limits,
    origin_of_address,
};
use kit_testfile::SavedAction;
use kit_util::{text::clip, time::Timestamp};
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::{mem, path::Path, sync::Arc, time::Duration};
use tokio::time::Instant;
use tracing::Instrument;

/// A live locator that matches nothing is most likely wrong, and its author is waiting.
const LIVE_MISSING_LIMIT: Duration = Duration::from_secs(2);
const MODEL_IDLE_LIMIT: Duration = Duration::from_secs(2);
/// Replay outruns the page, and may meet the old view and the new one at once.
const SAVED_AMBIGUOUS_LIMIT: Duration = Duration::from_secs(2);
/// Even a short step limit leaves time for a cold Chrome to show its first page.
const FIRST_PAGE_PATIENCE: Duration = Duration::from_secs(10);
const SNAPSHOT_PATIENCE: Duration = Duration::from_millis(500);
const SNAPSHOT_CHARS: usize = 2000;

#[derive(Clone, Copy)]
pub enum Pace<'a> {
    /// Sent by the parent just now.
    Live,
    Saved {
        next: Option<&'a Action>,
    },
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub block: usize,
    pub action: usize,
}

/// The element that a step healed to, and its picture.
type Portrait = Arc<Mutex<Option<(Locator, Option<Photo>)>>>;

#[derive(Clone)]
pub struct Session {
    pub(crate) window: Arc<Window>,
    pub(crate) context: Arc<Context>,
    pub(crate) profile: Option<Profile>,
    pub(crate) position: Position,
    /// Whether the parent's attention is this session's already, as it is in a pause.
    pub(crate) has_parent: bool,
    pub(crate) witness: Arc<Witness>,
    /// In a repair, what none of its steps may send.
    pub(crate) probation: Option<Forbids>,
    keystrokes: Arc<Keystrokes>,
    /// The file whose steps it is running, if not the test's own.
    used: Option<Arc<UsedTest>>,
}

impl Session {
    pub(crate) fn new(window: Window, context: Arc<Context>) -> Self {
        let (window, position, keystrokes) = (window.into(), Position::default(), Arc::default());
        Self {
            witness: Witness::new(&context).into(),
            window,
            context,
            profile: None,
            position,
            has_parent: false,
            probation: None,
            keystrokes,
            used: None,
        }
    }

    /// Shows the first page.
    pub(crate) async fn open(&self, address: &str) -> Result<(), Failure> {
        let limit = self.capped(self.context.settings.timeout.max(FIRST_PAGE_PATIENCE));
        self.window.navigate(address, &Step::new(limit)).await?;
        self.window.take_interruptions();
        self.witness.note_opened();
        Ok(())
    }

    pub(crate) fn prepare(&self, written: SavedAction) -> Result<Action, Failure> {
        let reading = self.context.reading(self.profile.as_ref());
        CATALOG.prepare(written, &self.used.as_ref().map_or(reading, |used| reading.within(used)))
    }

    /// The action with the values that are stored by now, if it depends on any.
    fn refreshed(&self, action: &Action) -> Result<Option<Action>, Failure> {
        action.written.as_deref().map(|written| self.prepare(written.clone())).transpose()
    }

    pub(crate) async fn wait_until_ready_for(&self, action: &Action) {
        self.witness.prepare(&self.window, self.context.mode, action, self.context.settings.timeout).await;
    }

    /// Whether an assertion holds at this moment.
    pub(crate) async fn holds(&self, assertion: &Action) -> bool {
        self.run(assertion, &Step::new(Duration::ZERO)).await.1.is_none()
    }

    /// Completes the evidence of steps that have run in this window, once their requests have had time to end.
    pub(crate) async fn observe(&self, steps: &mut [&mut Observation]) -> TestEvidence {
        let Self { window, witness, context, .. } = self;
        context
            .console
            .interrupt
            .run_until_cancelled(wait_for_writes(window, &witness.site, context.settings.timeout))
            .await;
        let exchanges: Vec<_> = window.read_traffic(|traffic| traffic.iter().cloned().collect());
        let opened = witness.opening.lock().ended;
        let evidence = observe(steps, &Observed { site: &witness.site, exchanges: &exchanges, opened });
        let stored = context.placeholders.variables.all_texts();
        for StepEvidence { effects, ready, .. } in steps.iter_mut().map(|step| &mut step.evidence) {
            let requests = effects.iter_mut().flatten().map(|effect| &mut effect.request).chain(&mut ready.requests);
            requests.for_each(|request| generalise_request(request, &stored));
        }
        evidence
    }

    pub(crate) async fn perform(&self, action: &Action, pace: Pace<'_>) -> Performed {
        let span = tracing::info_span!("step", action.name, self.position.block, self.position.action);
        let refreshed = match self.refreshed(action) {
            Ok(refreshed) => refreshed,
            Err(failure) => {
                let result = self.write_up(action.name, Timestamp::now(), None, Some(failure)).await;
                return Performed { result, outcome: Outcome::default() };
            }
        };
        let within = action.used.clone().map(|used| Self { used: Some(used), ..self.clone() });
        let (session, action) = (within.as_ref().unwrap_or(self), refreshed.as_ref().unwrap_or(action));
        session.perform_and_show(action, pace).instrument(span).await
    }

    async fn perform_and_show(&self, action: &Action, pace: Pace<'_>) -> Performed {
        let title = clip(&action.words(), 100).into_owned();
        // A model's looks at the page would drown its steps.
        let is_quiet =
            self.context.settings.is_guarded && matches!(pace, Pace::Live) && action.traits.role == Role::Looks;
        self.show(Tone::Running, title.clone(), is_quiet).await;

        let (started_at, began) = (Timestamp::now(), Instant::now());
        let portrait = Portrait::default();
        let (mut outcome, findings, error) = self.run_watched(action, pace, &portrait).await;
        self.learn_passwords(action, &mut outcome);
        let mut result = self.write_up(action.name, started_at, outcome.value.take(), error).await;
        self.announce_heal(action, findings, &mut result, &mut outcome).await;
        result.arm = mem::take(&mut outcome.arm);
        result.seen.began = Some(began);
        self.note_for_report(action, &portrait, &mut result).await;

        let duration_ms = result.completed_at.millis_since(started_at);
        tracing::debug!(duration_ms, failure = ?result.error.as_ref().map(|error| error.class), "done");
        match &result.error {
            None => self.show(Tone::Passed, format!("{title} ({duration_ms} ms)"), is_quiet).await,
            Some(error) => self.show(Tone::Failed, format!("{title}: {error}"), is_quiet).await,
        }
        result.title = title;
        Performed { result, outcome }
    }

    pub(crate) fn camera(&self) -> Camera {
        Camera { window: self.window.clone(), context: self.context.clone() }
    }

    /// A step that waits finds the same stand-in again and again, and only the first time takes a picture.
    fn portray(&self, target: &Target, to: Locator, portrait: &Portrait) -> BoxFuture<'static, ()> {
        let (camera, target, portrait) = (self.camera(), target.beside(to.clone()), portrait.clone());
        async move {
            if portrait.lock().as_ref().is_none_or(|(known, _)| *known != to) {
                let photo = camera.in_passing(Framing::Element(&target)).await;
                *portrait.lock() = Some((to, photo));
            }
        }
        .boxed()
    }

    async fn note_for_report(&self, action: &Action, portrait: &Portrait, result: &mut ActionResult) {
        let (seen, heal) = (&mut result.seen, result.evidence.healed.as_ref());
        if result.error.is_some() {
            let healed = heal.map(|heal| action.target.beside(heal.to.clone()));
            seen.target = healed.or_else(|| action.named_target().cloned());
            let rest = action.nested.iter().filter(|_| action.used.is_some()).skip(result.arm.len());
            seen.not_run = rest.map(|step| clip(&step.words(), 100).into()).collect();
        }
        if heal.is_some() {
            seen.healed = portrait.lock().take().and_then(|(_, photo)| photo).map(Arc::new);
        }
        // A failure gets its picture at the end of its block, and a step with arms has those of its arms.
        let is_pictured = result.error.is_none() && result.arm.is_empty();
        if is_pictured
            && (self.context.traces() || seen.healed.is_some())
            && let Some(photo) = self.camera().in_passing(Framing::Viewport).boxed().await
        {
            seen.after = self.context.album.keep(photo);
        }
    }

    /// Runs the action at the recording's pace, and holds it to the recording's effects.
    async fn run_watched(
        &self,
        action: &Action,
        pace: Pace<'_>,
        portrait: &Portrait,
    ) -> (Outcome, Findings, Option<Failure>) {
        let (window, witness, console) = (&*self.window, &*self.witness, &self.context.console);
        let timeout = self.capped(action.timeout.unwrap_or(self.context.settings.timeout));
        let acts = action.traits.role == Role::Acts && action.nested.is_empty();
        console.interrupt.run_until_cancelled(witness.prepare(window, self.context.mode, action, timeout)).await;
        let began = Instant::now();
        if acts {
            witness.ledger.close_latest(began);
            window.end_probation().await;
            window.begin_probation(self.probation.clone()).await;
        }

        let typed = if self.context.observes() { witness.typed.lock().clone() } else { Vec::new() };
        let redact = |candidate: &mut Candidate| console.masking.hide_all(candidate);
        let portray = |to| self.portray(&action.target, to, portrait);
        let mut step = self.step_for(action, pace);
        if self.context.settings.keeps_evidence {
            step.before_heal = Some(&portray);
        }
        step.wanted = self.wanted(action, pace, &typed, &redact);
        step.recorded_to = action.evidence.as_ref().and_then(|evidence| evidence.to.as_ref());
        let (mut outcome, mut error) = self.run(action, &step).await;
        let (span, mut findings) = (Span { began, ended: Instant::now() }, step.into_findings());

        if let Some((method, url)) = self.probation.as_ref().and_then(|_| window.take_stopped_request()) {
            let name = witness.site.name(&method, &url, true).unwrap_or(method);
            error = Some(
                Class::EffectFailed.because(format!("{name} was stopped, since the recorded step did not send it")),
            );
        }
        if let Some(effects) = action.recorded_effects().filter(|_| acts && error.is_none()) {
            let (effects, is_sure) = (effects.to_vec(), !findings.is_on_probation);
            let debtor = Debtor { action: self.position.action, effects, began, ended: span.ended, timeout, is_sure };
            let settled = console.interrupt.run_until_cancelled(witness.ledger.open(window, debtor)).await;
            // An earlier step's fault is found again by whoever runs the block, and is laid at that step's door.
            let is_own = |cause: &Cause| cause.action == self.position.action;
            error = settled.and_then(Result::err).filter(is_own).map(|cause| cause.failure);
        }
        if error.is_none() && action.traits.role != Role::Looks {
            let timers_ms = if action.nested.is_empty() { witness.note_passed(span, &outcome.typed) } else { 0 };
            if self.context.observes() {
                outcome.observation = Some(observation_of(action, span, timers_ms, &mut findings, &mut outcome));
            }
        }
        (outcome, findings, error)
    }

    fn wanted<'a>(
        &self,
        action: &'a Action,
        pace: Pace<'_>,
        typed: &'a [String],
        redact: &'a (dyn Fn(&mut Candidate) + Sync),
    ) -> Option<Wanted<'a>> {
        let is_replayed = matches!(pace, Pace::Saved { .. }) && !self.is_recording();
        Some(Wanted {
            purpose: action.traits.purpose?,
            recorded: action.evidence.as_ref().and_then(|evidence| evidence.identity.as_ref()),
            routes: &action.routes,
            may_heal: is_replayed && self.context.settings.may_heal && !action.traits.never_heals,
            describes: self.context.observes(),
            typed,
            redact,
            owes_write: action.recorded_effects().is_some_and(|effects| effects.iter().any(Effect::is_own_write)),
            probation: action.recorded_effects().map(|effects| self.witness.ledger.probation(effects)),
        })
    }

    async fn run(&self, action: &Action, step: &Step<'_>) -> (Outcome, Option<Failure>) {
        let (window, target) = (&*self.window, &action.target);
        let mut turn = Turn { host: self, window, action, target, step, outcome: Outcome::default() };
        // One that came between steps is no fault of this step.
        let _earlier = window.take_refused_origin();
        let work = async {
            action.unready.clone().map_or(Ok(()), Err)?;
            if !action.traits.permits_itself && (action.has_secret || self.context.is_recording()) {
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

    async fn announce_heal(
        &self,
        action: &Action,
        findings: Findings,
        result: &mut ActionResult,
        outcome: &mut Outcome,
    ) {
        // An element that could not be used in the end healed nothing.
        let class = result.error.as_ref().map(|error| error.class);
        let was_usable = !matches!(class, Some(Class::ElementNotFound | Class::ElementNotActionable));
        let Some((found, from)) = findings.heal.filter(|_| was_usable).zip(action.target.locator()) else { return };
        // A locator that holds a secret can be written back neither masked nor in clear.
        if self.context.console.masking.value(&found.to) != json!(found.to) {
            outcome.observation.iter_mut().for_each(|it| (it.healed_to, it.is_outdated) = (None, false));
        }
        outcome.heal_count += 1;
        // Where a person would see no change, the locators say what it was.
        let in_words =
            |words: &str, locator| if found.was == found.now { format!("{words} at {locator}") } else { words.into() };
        let (was, now) = (in_words(&found.was, from), in_words(&found.now, &found.to));
        let heal = Heal { from: from.clone(), to: found.to, was, now, reason: found.reason };
        result.evidence.healed = Some(heal.clone());

        let place = self.context.file.as_ref().map(|file| format!("{file}: ")).unwrap_or_default();
        let notice = format!("{place}healed {}: {} is now {}, since {}", action.name, heal.was, heal.now, heal.reason);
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
        if result.error.is_some() && !self.context.is_recording() {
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
        let left = self
            .context
            .settings
            .deadline
            .map(|deadline| deadline.saturating_duration_since(std::time::Instant::now()));
        left.map_or(timeout, |left| timeout.min(left))
    }

    fn step_for<'a>(&'a self, action: &'a Action, pace: Pace<'a>) -> Step<'a> {
        let mut step = Step::new(self.capped(action.timeout.unwrap_or(self.context.settings.timeout)));
        step.interval = action.traits.interval;
        step.dialog = action.dialog.clone();
        match pace {
            Pace::Live if action.timeout.is_some() => {}
            Pace::Live if self.context.settings.is_guarded => step.idle_limit = Some((MODEL_IDLE_LIMIT, &self.window)),
            Pace::Live => step.missing_limit = Some(LIVE_MISSING_LIMIT),
            Pace::Saved { next } => {
                step.ambiguous_limit = SAVED_AMBIGUOUS_LIMIT;
                step.next = next.filter(|next| next.traits.moves_pointer).map(|next| &next.target);
            }
        }
        step
    }
}

fn observation_of(
    action: &Action,
    span: Span,
    timers_ms: u32,
    findings: &mut Findings,
    outcome: &mut Outcome,
) -> Observation {
    let recorded = action.evidence.as_ref().filter(|evidence| evidence.is_whole());
    let (identity, to) = (findings.identity.take(), findings.identity_of_to.take());
    let is_outdated = recorded.is_none() || identity.is_some() || to.is_some();
    let mut evidence = StepEvidence {
        identity: identity.or_else(|| recorded?.identity.clone()),
        to: to.or_else(|| recorded?.to.clone()),
        surroundings: mem::take(&mut outcome.surroundings),
        gave_true: outcome.value == Some(Value::Bool(true)),
        ..StepEvidence::default()
    };
    evidence.ready.timers_ms = timers_ms;
    Observation {
        began: span.began,
        ended: span.ended,
        acts: action.traits.role == Role::Acts && action.nested.is_empty(),
        evidence,
        healed_to: findings.heal.as_ref().map(|heal| heal.to.clone()),
        is_outdated: is_outdated && action.nested.is_empty(),
        nested: mem::take(&mut outcome.nested),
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
        self.used.as_ref().and_then(|used| used.path.parent()).unwrap_or(&self.context.folder)
    }

    fn store(&self, name: &str, text: String) -> Result<(), Failure> {
        let Context { console, settings, placeholders, .. } = &*self.context;
        // A model could have it changed, and it would then no longer be masked.
        if settings.is_guarded && console.masking.would_hide(&text) {
            return Err(Class::InvalidCommand.because("The text holds a secret; store a part that does not"));
        }
        placeholders.store(name, text, &console.masking);
        Ok(())
    }

    fn masking(&self) -> &Masking {
        &self.context.console.masking
    }

    fn is_recording(&self) -> bool {
        self.context.is_recording() && self.used.is_none()
    }

    fn observes(&self) -> bool {
        self.context.observes()
    }

    fn failed_read(&self, action: &Action) -> Option<String> {
        let since = self.witness.opening.lock().began;
        action.evidence.as_ref().and_then(|_| self.witness.ledger.failed_read(&self.window, since))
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
        async move {
            let refreshed = self.refreshed(condition)?;
            self.run(refreshed.as_ref().unwrap_or(condition), &step).await.1.map_or(Ok(()), Err)
        }
        .boxed()
    }
}
