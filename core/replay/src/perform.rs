//! Runs one action in a window and writes up its result.

use crate::{
    action::Action,
    console::{Console, Tone},
    guard::{Guard, off_limits},
    placeholders::{Placeholders, Profile},
    protocol::{ActionResult, Envelope, Evidence, Heal, Status},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use futures::{FutureExt, future::BoxFuture};
use kit_browser::{Class, Failure, ImageType, Shot, Step, Target, Trace, Window};
use kit_common::{text::clip, time::Timestamp};
use serde_json::Value;
use std::{
    path::Path,
    time::{Duration, Instant},
};

/// A live locator that matches nothing is most likely wrong, and its author is waiting.
const LIVE_MISSING_LIMIT: Duration = Duration::from_secs(2);
/// Replay outruns the page, and may meet the old view and the new one at once.
const SAVED_AMBIGUOUS_LIMIT: Duration = Duration::from_secs(2);
const EVIDENCE_PATIENCE: Duration = Duration::from_millis(500);
/// A snapshot leaves out what is hidden from screen readers, such as the page behind a dialog.
const VISIBLE_TEXT: &str = "[document.body?.innerText, ...[...document.querySelectorAll('input, textarea')]\
    .filter(it => it.type !== 'password' && it.checkVisibility()).map(it => it.value)].join(' ')";
const EVIDENCE_CHARS: usize = 2000;

#[derive(Clone, Copy)]
pub enum Pace<'a> {
    /// Sent by the parent just now.
    Live,
    Saved {
        next: Option<&'a Action>,
    },
}

/// All that an action is run with.
#[derive(Clone, Copy)]
pub struct Performer<'a> {
    pub console: &'a Console,
    pub placeholders: &'a Placeholders,
    pub profile: Option<&'a Profile>,
    pub timeout: Duration,
    pub deadline: Option<Instant>,
    pub guard: Option<&'a Guard>,
    pub test_folder: &'a Path,
    pub is_recording: bool,
    pub may_heal: bool,
    pub is_quiet: bool,
    /// Whether the parent's attention is this performer's already, as it is in a pause.
    pub has_parent: bool,
    /// The test's file, in a suite.
    pub file: Option<&'a str>,
    pub block_index: usize,
    pub action_index: usize,
}

/// What an action gave, beside passing or failing.
#[derive(Default)]
pub struct Outcome {
    pub value: Option<Value>,
    /// The origin of the document that the action's text went to.
    pub origin: Option<String>,
    /// The texts that went into password fields.
    pub passwords: Vec<String>,
    pub trace: Option<Trace>,
    /// Those in a branch's arm included.
    pub heal_count: u32,
    /// The results of the arm that a branch took.
    pub arm: Vec<ActionResult>,
}

pub struct Performed {
    pub result: ActionResult,
    pub outcome: Outcome,
}

pub fn interrupted() -> Failure {
    Class::Interrupted.because("The runner was told to stop")
}

impl Performer<'_> {
    /// The steps of a suite's tests would be shown all mixed up.
    async fn show(&self, tone: Tone, text: String) {
        if self.file.is_none() && !self.is_quiet {
            self.console.say(tone, text).await;
        }
    }

    pub fn perform<'a>(&'a self, window: &'a Window, action: &'a Action, pace: Pace<'a>) -> BoxFuture<'a, Performed> {
        async move {
            let label = clip(&self.placeholders.hidden(action.primitive.to_string()), 100).into_owned();
            self.show(Tone::Running, label.clone()).await;
            let (started_at, step, mut outcome) = (Timestamp::now(), self.step_for(action, pace), Outcome::default());
            // One that came between steps is no fault of this step.
            let _earlier = self.guard.and_then(|_| window.take_refused_origin());
            let acted = self.console.interrupt.run_until_cancelled(self.act(window, action, &step, &mut outcome)).await;
            let refused = self
                .guard
                .filter(|_| !self.is_quiet)
                .and_then(|_| window.take_refused_origin())
                .map(|origin| off_limits(&origin));
            let error = refused.or(acted.unwrap_or_else(|| Err(interrupted())).err());
            outcome.passwords.iter().for_each(|password| self.placeholders.secrets.lock().mask.add(password));

            let findings = step.into_findings();
            // A fallback that could not be used in the end healed nothing.
            let was_unusable = error
                .as_ref()
                .is_some_and(|it| matches!(it.class, Class::ElementNotFound | Class::ElementNotActionable));
            let heal = findings.healed_to.filter(|_| !was_unusable).zip(action.primitive.target.locator());
            let mut result = self.write_up(window, &action.name, started_at, outcome.value.take(), error).await;
            if let Some((to, from)) = heal {
                outcome.heal_count += 1;
                result.evidence.healed = Some(self.announce_heal(Heal { from: from.clone(), to }, &action.name).await);
            }
            outcome.trace = findings.trace;
            result.arm = std::mem::take(&mut outcome.arm);
            result.title = self.placeholders.hidden(label.clone());

            match &result.error {
                None => {
                    self.show(Tone::Passed, format!("{label} ({} ms)", result.completed_at.millis_since(started_at)))
                        .await
                }
                Some(error) => self.show(Tone::Failed, format!("{label}: {error}")).await,
            }
            Performed { result, outcome }
        }
        .boxed()
    }

    async fn announce_heal(&self, mut heal: Heal, primitive: &str) -> Heal {
        for locator in [&mut heal.from, &mut heal.to] {
            let name = locator.options.as_mut().and_then(|options| options.name.as_mut());
            name.into_iter().chain([&mut locator.value]).for_each(|text| self.placeholders.hide(text));
        }
        let (block_index, action_index) = (self.block_index, self.action_index);
        let place = self.file.map(|file| format!("{file}: ")).unwrap_or_default();
        self.console.say(Tone::Warning, format!("{place}healed {primitive}: {} is now {}", heal.from, heal.to)).await;
        self.send(Envelope::SelfHealEvent {
            block_index,
            action_index,
            primitive: primitive.into(),
            heal: heal.clone(),
        })
        .await;
        heal
    }

    pub async fn send(&self, envelope: Envelope) {
        self.console.send(&envelope.about(self.file)).await;
    }

    pub async fn write_up(
        &self,
        window: &Window,
        name: &str,
        started_at: Timestamp,
        value: Option<Value>,
        error: Option<Failure>,
    ) -> ActionResult {
        let mut result = self.result_of(name, started_at, value, error);
        let (evidence, mut effects) = (&mut result.evidence, window.take_effects());
        effects.dialogs.iter_mut().for_each(|dialog| self.placeholders.hide(&mut dialog.message));
        evidence.dialogs = Some(effects.dialogs).filter(|dialogs| !dialogs.is_empty());
        evidence.opened_page = effects.opened_page.map(|url| self.placeholders.hidden(url));
        if result.error.is_some() && !self.is_recording {
            evidence.page_url = window.url().ok().map(|url| self.placeholders.hidden(url));
            let (page, step) = (Target::default(), Step::new(EVIDENCE_PATIENCE));
            let snapshot = self.console.interrupt.run_until_cancelled(window.snapshot(&page, &step)).await;
            evidence.snapshot =
                snapshot.and_then(Result::ok).map(|yaml| clip(&self.placeholders.hidden(yaml), EVIDENCE_CHARS).into());
        }
        result
    }

    /// With secrets masked.
    pub fn result_of(
        &self,
        name: &str,
        started_at: Timestamp,
        mut value: Option<Value>,
        mut error: Option<Failure>,
    ) -> ActionResult {
        value.iter_mut().for_each(|value| self.placeholders.secrets.lock().mask.hide_in(value));
        error.iter_mut().for_each(|error| self.placeholders.hide(&mut error.detail));
        let (status, evidence) = (Status::of(error.is_none()), Evidence { result: value, ..Evidence::default() });
        ActionResult {
            primitive: name.into(),
            title: name.into(),
            arm: Vec::new(),
            status,
            started_at,
            completed_at: Timestamp::now(),
            error,
            evidence,
        }
    }

    /// As a JPEG in base64. None if the page shows a secret, which a picture cannot mask.
    pub async fn picture(&self, window: &Window, patience: Duration) -> Option<String> {
        let step = Step::new(patience);
        let mut text = window.snapshot(&Target::default(), &step).await.ok()?;
        text += window.evaluate(VISIBLE_TEXT, &step).await.ok()?.as_str()?;
        (self.placeholders.hidden(text.clone()) == text).then_some(())?;
        let shot = Shot { r#type: Some(ImageType::Jpeg), quality: Some(60), ..Shot::default() };
        window.screenshot(None, &shot, &step).await.ok().map(|image| BASE64_STANDARD.encode(image))
    }

    fn capped(&self, timeout: Duration) -> Duration {
        let left = |deadline: Instant| deadline.saturating_duration_since(Instant::now()).as_millis() as u64;
        self.deadline.map_or(timeout, |deadline| timeout.min(Duration::from_millis(left(deadline))))
    }

    pub fn step_for<'a>(&self, action: &'a Action, pace: Pace<'a>) -> Step<'a> {
        let primitive = &action.primitive;
        let mut step = Step::new(self.capped(primitive.timeout.unwrap_or(self.timeout)));
        step.interval = primitive.interval;
        step.dialog = primitive.dialog.clone();
        match pace {
            Pace::Live => {
                step.missing_limit = primitive.timeout.is_none().then_some(LIVE_MISSING_LIMIT);
                step.traces = primitive.purpose().filter(|_| self.is_recording);
            }
            Pace::Saved { next } => {
                step.ambiguous_limit = SAVED_AMBIGUOUS_LIMIT;
                step.next = next.and_then(|next| next.primitive.pointer_target());
                step.ladder = action.ladder.as_ref().filter(|_| self.may_heal);
            }
        }
        step
    }

    /// Even a short step limit leaves time for a cold Chrome to show its first page.
    pub async fn open(&self, window: &Window, address: &str) -> Result<(), Failure> {
        window.navigate(address, &Step::new(self.capped(self.timeout.max(Duration::from_secs(10))))).await?;
        window.take_effects();
        Ok(())
    }
}
