//! Runs one action in a window.

use crate::{
    action::Action,
    console::{Console, Tone},
    guard::Guard,
    keystrokes::Keystrokes,
    placeholders::{Placeholders, Profile},
    protocol::{ActionResult, Envelope, Heal},
};
use futures::{FutureExt, future::BoxFuture};
use kit_browser::{Chord, Class, Failure, Step, Trace, Window, off_limits};
use kit_common::{text::clip, time::Timestamp};
use serde_json::{Value, json};
use std::{
    path::Path,
    time::{Duration, Instant},
};

/// A live locator that matches nothing is most likely wrong, and its author is waiting.
const LIVE_MISSING_LIMIT: Duration = Duration::from_secs(2);
/// Replay outruns the page, and may meet the old view and the new one at once.
const SAVED_AMBIGUOUS_LIMIT: Duration = Duration::from_secs(2);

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
    /// Where a hosted account's password may go, beside the test's own origin.
    pub sign_in_origins: &'a [String],
    pub keystrokes: &'a Keystrokes,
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
    /// The texts that went into fields of any kind.
    pub typed: Vec<String>,
    /// A key that was pressed in a password field.
    pub password_key: Option<Chord>,
    /// All that has been typed into it key by key, with this key.
    pub keyed_password: Option<String>,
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
            let label = clip(&action.primitive.to_string(), 100).into_owned();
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
            outcome.passwords.iter().for_each(|password| self.console.masking.add(password));
            outcome.keyed_password = self.keystrokes.note(action, outcome.password_key.as_ref(), &self.console.masking);

            let findings = step.into_findings();
            // A fallback that could not be used in the end healed nothing.
            let was_unusable = error
                .as_ref()
                .is_some_and(|it| matches!(it.class, Class::ElementNotFound | Class::ElementNotActionable));
            let heal = findings.healed_to.filter(|_| !was_unusable).zip(action.primitive.target.locator());
            let mut result = self.write_up(window, &action.name, started_at, outcome.value.take(), error).await;
            outcome.trace = findings.trace;
            if let Some((to, from)) = heal {
                outcome.heal_count += 1;
                // A locator that holds a secret can be written back neither masked nor in clear.
                outcome.trace.take_if(|_| self.console.masking.value(&to) != json!(to));
                let heal = Heal { from: from.clone(), to };
                self.announce_heal(&heal, &action.name).await;
                result.evidence.healed = Some(heal);
            }
            result.arm = std::mem::take(&mut outcome.arm);
            result.title = label.clone();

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

    async fn announce_heal(&self, heal: &Heal, primitive: &str) {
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
    }

    pub async fn send(&self, envelope: Envelope) {
        self.console.send(&envelope.about(self.file)).await;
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
