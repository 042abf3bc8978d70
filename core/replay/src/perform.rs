//! Runs one action in a window and writes up its result.

use crate::{
    action::Action,
    console::{Console, Tone},
    placeholders::Placeholders,
    primitive::{Op, Primitive, Wait},
    protocol::{ActionResult, Evidence, Status},
    rebase::origin_of,
    uploads,
};
use kit_browser::{Class, Failure, Step, Target, Window};
use kit_common::{text::clip, time::Timestamp};
use serde_json::Value;
use std::{path::PathBuf, time::Duration};

/// A live locator that matches nothing is most likely wrong, and its author is waiting.
const LIVE_MISSING_LIMIT: Duration = Duration::from_secs(2);
/// Replay outruns the page, and may meet the old view and the new one at once.
const SAVED_AMBIGUOUS_LIMIT: Duration = Duration::from_secs(2);
const EVIDENCE_PATIENCE: Duration = Duration::from_millis(500);
const EVIDENCE_CHARS: usize = 2000;

#[derive(Clone, Copy)]
pub enum Pace<'a> {
    /// Sent by the parent just now.
    Live,
    Saved {
        next: Option<&'a Action>,
    },
}

/// What every action of one recording or run shares.
pub struct Performer<'a> {
    pub console: &'a mut Console,
    pub placeholders: Placeholders,
    pub timeout: Duration,
    pub test_folder: PathBuf,
    pub is_recording: bool,
}

pub struct Performed {
    pub result: ActionResult,
    /// The origin of the document that the action's text went to.
    pub origin: Option<String>,
    /// The text, if it went into a password field.
    pub password: Option<String>,
}

#[derive(Default)]
struct Outcome {
    value: Option<Value>,
    origin: Option<String>,
    password: Option<String>,
}

pub fn interrupted() -> Failure {
    Class::Interrupted.because("The runner was told to stop")
}

impl Performer<'_> {
    pub async fn perform(&mut self, window: &Window, action: &Action, pace: Pace<'_>) -> Performed {
        let label = self.placeholders.secrets.mask.hidden(action.primitive.to_string());
        let label = clip(&label, 100);
        self.console.say(Tone::Running, label.to_string()).await;
        let started_at = Timestamp::now();
        let step = self.step_for(&action.primitive, pace);
        let acted = self.console.interrupt.run_until_cancelled(self.act(window, action, &step)).await;
        let (Outcome { value, origin, password }, error) = match acted.unwrap_or_else(|| Err(interrupted())) {
            Ok(outcome) => (outcome, None),
            Err(failure) => (Outcome::default(), Some(failure)),
        };
        if let Some(password) = &password {
            self.placeholders.secrets.mask.add(password);
        }
        let result = self.write_up(window, &action.name, started_at, value, error).await;
        let elapsed = result.completed_at.millis_since(started_at);
        match &result.error {
            None => self.console.say(Tone::Passed, format!("{label} ({elapsed} ms)")).await,
            Some(error) => self.console.say(Tone::Failed, format!("{label}: {error}")).await,
        }
        Performed { result, origin, password }
    }

    pub async fn write_up(
        &self,
        window: &Window,
        name: &str,
        started_at: Timestamp,
        value: Option<Value>,
        mut error: Option<Failure>,
    ) -> ActionResult {
        let completed_at = Timestamp::now();
        let mask = &self.placeholders.secrets.mask;
        let mut effects = window.take_effects();
        effects.dialogs.iter_mut().for_each(|dialog| mask.hide(&mut dialog.message));
        let mut evidence = Evidence {
            result: value,
            dialogs: Some(effects.dialogs).filter(|dialogs| !dialogs.is_empty()),
            opened_page: effects.opened_page.map(|url| mask.hidden(url)),
            ..Evidence::default()
        };
        evidence.result.iter_mut().for_each(|value| mask.hide_in(value));
        error.iter_mut().for_each(|error| mask.hide(&mut error.detail));
        if error.is_some() && !self.is_recording {
            evidence.page_url = window.url().ok().map(|url| mask.hidden(url));
            let (page, step) = (Target::default(), Step::new(EVIDENCE_PATIENCE));
            let snapshot = self.console.interrupt.run_until_cancelled(window.snapshot(&page, &step)).await;
            evidence.snapshot =
                snapshot.and_then(Result::ok).map(|yaml| clip(&mask.hidden(yaml), EVIDENCE_CHARS).into());
        }
        ActionResult {
            primitive: name.into(),
            status: Status::of(error.is_none()),
            started_at,
            completed_at,
            error,
            evidence,
        }
    }

    fn step_for<'a>(&self, primitive: &Primitive, pace: Pace<'a>) -> Step<'a> {
        let mut step = Step::new(primitive.timeout.unwrap_or(self.timeout));
        step.interval = primitive.interval;
        step.dialog = primitive.dialog.clone();
        match pace {
            Pace::Live => step.missing_limit = primitive.timeout.is_none().then_some(LIVE_MISSING_LIMIT),
            Pace::Saved { next } => {
                step.ambiguous_limit = SAVED_AMBIGUOUS_LIMIT;
                step.next = next.and_then(|next| next.primitive.pointer_target());
            }
        }
        step
    }

    async fn act(&self, window: &Window, action: &Action, step: &Step<'_>) -> Result<Outcome, Failure> {
        let Primitive { op, target, .. } = &action.primitive;
        let permit = |origin: &str| match &action.secret_origin {
            Some(allowed) if action.has_secret && allowed != origin => Err(Class::ElementNotActionable
                .because(format!("The secret belongs to {allowed}, and was withheld from a page of {origin}"))),
            _ => Ok(()),
        };
        let mut outcome = Outcome::default();
        if action.has_secret && !matches!(op, Op::Fill { .. }) {
            let address = if let Op::Navigate { url } = op { url.clone() } else { window.url()? };
            permit(outcome.origin.insert(origin_of(&window.resolve(&address)?)))?;
        }
        match op {
            Op::Click(click) => window.click(target, click, step).await?,
            Op::Hover {} => window.hover(target, step).await?,
            Op::CheckBox { checked } => window.set_checked(target, *checked, step).await?,
            Op::Press { key } => window.press(key, action.primitive.named_target(), step).await?,
            Op::Select { value } => window.select(target, value, step).await?,
            Op::Navigate { url } => window.navigate(url, step).await?,
            Op::Fill { value } => {
                let filled = window.fill(target, value, &permit, step).await?;
                outcome.origin = Some(filled.origin);
                outcome.password = (filled.is_password && !value.is_empty()).then(|| value.clone());
            }
            Op::Upload { files } => {
                let files: Result<Vec<_>, _> =
                    files.iter().map(|file| uploads::resolve(file, &self.test_folder)).collect();
                window.upload(target, &files?, step).await?;
            }
            Op::WaitUntil(Wait::Element(presence)) => window.wait_for_element(target, *presence, step).await?,
            Op::WaitUntil(Wait::Url(pattern)) => window.wait_for_url(pattern, step).await?,
            Op::WaitUntil(Wait::NetworkIdle) => window.wait_for_quiet_network(step).await?,
            Op::WaitUntil(Wait::Custom(js)) => window.wait_for_truth(js, step).await?,
            Op::Evaluate { js } => match window.evaluate(js, step).await? {
                Value::String(text) if text.starts_with("nf:") => return Err(Class::CheckFailed.because(text)),
                value => outcome.value = Some(value),
            },
            Op::Snapshot {} => outcome.value = Some(window.snapshot(target, step).await?.into()),
            Op::Url {} => outcome.value = Some(window.url()?.into()),
        }
        Ok(outcome)
    }

    /// Even a short step limit leaves time for a cold Chrome to show its first page.
    pub async fn open(&self, window: &Window) -> Result<(), Failure> {
        window
            .navigate(self.placeholders.base_url.as_str(), &Step::new(self.timeout.max(Duration::from_secs(10))))
            .await?;
        window.take_effects();
        Ok(())
    }
}
