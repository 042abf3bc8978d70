//! The one loop in which every step waits. What stood in its way last explains its failure.

use crate::{
    cdp::CdpError,
    failure::{Class, Failure},
    identity::{Candidate, Identity, Purpose},
    intercept::Forbids,
    locate::{Locator, Target},
    page::{DialogAnswer, Window},
};
use futures::future::BoxFuture;
use parking_lot::Mutex;
use std::{fmt::Display, time::Duration};
use tokio::time::{Instant, sleep_until, timeout_at};

/// How long an attempt that began in time may run past the deadline. So even the shortest limit allows one.
const OVERTIME: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

/// The limits and circumstances of one step.
pub struct Step<'a> {
    started: Instant,
    timeout: Duration,
    /// How long a locator may match nothing, if less than the whole time.
    pub missing_limit: Option<Duration>,
    /// How long a locator may match several elements, as while one view fades into the next.
    pub ambiguous_limit: Duration,
    /// How long to go on trying while this window has nothing under way, if less than the whole time.
    pub idle_limit: Option<(Duration, &'a Window)>,
    /// A fixed pause between attempts, in place of a growing one.
    pub interval: Option<Duration>,
    pub dialog: DialogAnswer,
    /// What the following step will point at. It only saves that step time.
    pub next: Option<&'a Target>,
    /// None where the locator alone decides.
    pub wanted: Option<Wanted<'a>>,
    /// The element that a drag ended on in the recording.
    pub recorded_to: Option<&'a Identity>,
    /// Is awaited when an element is about to be taken in place of the locator's, while the page is still untouched.
    pub before_heal: Option<BeforeHeal<'a>>,
    pub(crate) findings: Mutex<Findings>,
}

pub type BeforeHeal<'a> = &'a (dyn Fn(Locator) -> BoxFuture<'static, ()> + Sync);

/// What is known of a step's element beside its locator.
#[derive(Clone)]
pub struct Wanted<'a> {
    pub purpose: Purpose,
    pub recorded: Option<&'a Identity>,
    /// Other locators to try, where there is no recorded identity.
    pub routes: &'a [Locator],
    pub may_heal: bool,
    /// Whether to describe an element that has no identity yet, or whose identity has changed.
    pub describes: bool,
    /// What the test has typed so far.
    pub typed: &'a [String],
    /// Takes secrets out of what the page says.
    pub redact: &'a (dyn Fn(&mut Candidate) + Sync),
    /// Is applied if the element's caption has changed.
    pub probation: Option<Forbids>,
    pub owes_write: bool,
}

/// An element that was taken in place of what the locator matches.
pub struct Heal {
    pub to: Locator,
    pub was: String,
    pub now: String,
    pub reason: String,
}

/// What a step has found out about its element.
#[derive(Default)]
pub struct Findings {
    pub heal: Option<Heal>,
    pub identity: Option<Identity>,
    /// The same for the element that a drag ends on.
    pub identity_of_to: Option<Identity>,
    pub is_on_probation: bool,
    pub(crate) was_matched: bool,
    /// The element that would be taken, and since when.
    pub(crate) stand_in: Option<(String, Instant)>,
}

/// What keeps a step from going on for now.
#[derive(Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("{0}")]
    Missing(String),
    #[error("{0}")]
    Ambiguous(String),
    #[error("{0}")]
    AllHidden(String),
    #[error("{0}")]
    Blocked(String),
    #[error("{0} is still moving")]
    Moving(String),
    #[error("the element was replaced each time it was found")]
    Replaced,
    #[error("{0}")]
    Unmet(String),
    /// What an assertion found instead.
    #[error("{0}")]
    Differs(String),
    #[error("the script threw {0}")]
    Threw(String),
}

pub enum Setback {
    Retry(Obstacle),
    Fail(Failure),
}

pub type Attempt<T> = Result<T, Setback>;

impl From<Obstacle> for Setback {
    fn from(obstacle: Obstacle) -> Self {
        Self::Retry(obstacle)
    }
}

impl From<Failure> for Setback {
    fn from(failure: Failure) -> Self {
        Self::Fail(failure)
    }
}

impl From<CdpError> for Setback {
    fn from(error: CdpError) -> Self {
        match error.is_document_gone() {
            true => Obstacle::Unmet("the page kept changing to another".into()).into(),
            false => Self::Fail(error.into()),
        }
    }
}

impl Obstacle {
    fn class(&self) -> Class {
        match self {
            Self::Missing(_) => Class::ElementNotFound,
            Self::Ambiguous(_) | Self::AllHidden(_) => Class::ElementAmbiguous,
            Self::Blocked(_) | Self::Moving(_) | Self::Replaced => Class::ElementNotActionable,
            Self::Unmet(_) => Class::Timeout,
            Self::Differs(_) => Class::CheckFailed,
            Self::Threw(_) => Class::EvaluateFailed,
        }
    }
}

impl<'a> Step<'a> {
    pub fn new(timeout: Duration) -> Self {
        Self {
            started: Instant::now(),
            timeout,
            missing_limit: None,
            ambiguous_limit: Duration::ZERO,
            idle_limit: None,
            interval: None,
            dialog: DialogAnswer::default(),
            next: None,
            wanted: None,
            recorded_to: None,
            before_heal: None,
            findings: Mutex::default(),
        }
    }

    /// The time that is left, for a search that the step's recorded identity is not about.
    pub(crate) fn for_another_element(&self) -> Self {
        let Self { missing_limit, ambiguous_limit, idle_limit, interval, next, .. } = *self;
        Step { missing_limit, ambiguous_limit, idle_limit, interval, next, ..Step::new(self.remaining()) }
    }

    /// The same, for a place to drop on or to scroll, which never heals. What it holds may differ from run to run, so
    /// it is judged as a wait's element is, unless the locator has only a position to go by.
    pub(crate) fn for_place(&self, place: &Target, recorded: Option<&'a Identity>) -> Self {
        let purpose = if place.locator().is_some_and(Locator::is_positional) { Purpose::Point } else { Purpose::Wait };
        let of_place =
            |wanted| Wanted { purpose, recorded, may_heal: false, probation: None, owes_write: false, ..wanted };
        Step { wanted: self.wanted.clone().map(of_place), ..self.for_another_element() }
    }

    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    pub fn into_findings(self) -> Findings {
        self.findings.into_inner()
    }

    pub(crate) fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    pub(crate) fn deadline(&self) -> Instant {
        self.started + self.timeout
    }

    pub(crate) fn is_overdue(&self) -> bool {
        Instant::now() > self.deadline() + OVERTIME
    }

    pub(crate) fn remaining(&self) -> Duration {
        self.deadline().saturating_duration_since(Instant::now())
    }

    pub(crate) fn gave_up(&self, class: Class, goal: impl Display, why: impl Display) -> Failure {
        class.because(format!("Waited {} ms {goal}, but {why}", self.started.elapsed().as_millis()))
    }

    /// Runs `work`, which should be quick, unless the page hangs.
    pub(crate) async fn unless_hung<T>(&self, goal: impl Display, work: impl Future<Output = T>) -> Result<T, Failure> {
        timeout_at(self.deadline().max(Instant::now()) + OVERTIME, work)
            .await
            .map_err(|_| self.gave_up(Class::Timeout, goal, "the page stopped responding"))
    }

    /// `goal` completes "Waited 5 ms …". `attempt` is told how many came before it.
    pub(crate) async fn retry<T, F: Future<Output = Attempt<T>>>(
        &self,
        goal: impl Display,
        mut attempt: impl FnMut(u32) -> F,
    ) -> Result<T, Failure> {
        let mut streak = (None, self.started);
        let (mut setbacks, mut last_busy) = (0, self.started);
        loop {
            let obstacle = match self.unless_hung(&goal, attempt(setbacks)).await? {
                Ok(outcome) => return Ok(outcome),
                Err(Setback::Fail(failure)) => return Err(failure),
                Err(Setback::Retry(obstacle)) => obstacle,
            };
            tracing::debug!(class = ?obstacle.class(), setbacks, "waiting");
            let now = Instant::now();
            if streak.0 != Some(obstacle.class()) {
                streak = (Some(obstacle.class()), now);
            }
            let limit = match obstacle {
                Obstacle::Missing(_) => self.missing_limit,
                Obstacle::Ambiguous(_) | Obstacle::AllHidden(_) => Some(self.ambiguous_limit),
                _ => None,
            };
            let deadline = limit.map_or(self.deadline(), |limit| self.deadline().min(streak.1 + limit));
            if now >= deadline {
                return Err(self.gave_up(obstacle.class(), goal, obstacle));
            }
            match self.idle_limit {
                Some((_, window)) if window.is_busy() => last_busy = now,
                Some((limit, _)) if now >= last_busy + limit => {
                    let why = format!("{obstacle}. The page was idle; give `timeout_ms` to wait longer");
                    return Err(self.gave_up(obstacle.class(), goal, why));
                }
                _ => {}
            }
            // Finding that out took a frame already.
            if !matches!(obstacle, Obstacle::Moving(_)) {
                setbacks += 1;
                let pause = self.interval.unwrap_or((Duration::from_millis(4) * setbacks).min(LONGEST_PAUSE));
                sleep_until(deadline.min(now + pause)).await;
            }
        }
    }
}

impl Window {
    /// The dialog answer holds until the next action, since a page may ask only after a request.
    pub(crate) fn begin_action(&self, step: &Step) {
        self.update(|state| {
            state.dialog_answer = step.dialog.clone();
            state.follows_new_tabs = true;
            state.downloads.remove_claimed();
            state.tabs.iter_mut().for_each(|tab| tab.polls.forget());
        });
    }
}
