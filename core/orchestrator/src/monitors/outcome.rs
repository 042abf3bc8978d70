//! What one region's result says of the site.

use super::Monitor;
use crate::types::{JobResult, JobState};
use kit_checks::{RunnerResult, Status};
use kit_util::{json, text::clip};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub const LOCAL_REGION: &str = "local";
const LONGEST_MESSAGE: usize = 1000;
const MOST_STEPS: usize = 100;

/// A runner that throws with one of these, or runs out of time, has met a site that is down or wrong.
const SIGNS_OF_OUTAGE: [&str; 14] = [
    "fetch failed",
    "terminated",
    "socket hang up",
    "econnrefused",
    "econnreset",
    "enotfound",
    "etimedout",
    "eai_again",
    "ehostunreach",
    "certificate",
    "net::err_",
    "timeout",
    "timed out",
    "expect(",
];

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema, TS)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Up,
    Degraded,
    Down,
    /// The fault is ours, and says nothing of the site.
    Error,
}

impl Outcome {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Up => "up",
            Self::Degraded => "degraded",
            Self::Down => "down",
            Self::Error => "error",
        }
    }

    pub fn is_pass(self) -> bool {
        matches!(self, Self::Up | Self::Degraded)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    pub title: String,
    pub duration_ms: u64,
    passed: bool,
}

#[derive(Deserialize)]
struct Timeline {
    steps: Vec<Step>,
}

pub struct RegionResult {
    pub region: String,
    pub outcome: Outcome,
    pub duration_ms: u64,
    pub attempts: u32,
    pub message: Option<String>,
    pub steps: Vec<Step>,
}

fn is_outage(message: &str) -> bool {
    let message = message.to_lowercase();
    let is_ours = ["browsertype.launch", "chrome could not", "chrome did not"].iter().any(|it| message.contains(it));
    !is_ours && SIGNS_OF_OUTAGE.iter().any(|sign| message.contains(sign))
}

fn reason(result: &RunnerResult, steps: &[Step]) -> String {
    let said = result.error_message.as_deref().filter(|message| !message.trim().is_empty());
    let why = said.or(result.details.as_ref().map(|details| details.get())).unwrap_or("The check failed");
    let step = steps.iter().rposition(|step| !step.passed).map(|at| format!("Step {}, {}: ", at + 1, steps[at].title));
    clip(&(step.unwrap_or_default() + why), LONGEST_MESSAGE).into()
}

impl RegionResult {
    pub fn of(job: &JobResult, monitor: &Monitor) -> Option<Self> {
        let result = job.results.first()?;
        let timeline = result.details.as_ref().and_then(|details| json::parse::<Timeline>(details.get()).ok());
        let mut steps = timeline.map(|timeline| timeline.steps).unwrap_or_default();
        let has_run = job.state == JobState::Completed;
        let limit_ms = monitor.degraded_after_ms.filter(|limit| result.duration_ms > *limit);
        let (outcome, message) = match (result.status, limit_ms) {
            (Status::Pass, None) => (Outcome::Up, None),
            (Status::Pass, Some(limit)) => {
                (Outcome::Degraded, Some(format!("It took {} ms, and may take {limit}", result.duration_ms)))
            }
            (Status::Error, _) if !(has_run && result.error_message.as_deref().is_some_and(is_outage)) => {
                (Outcome::Error, Some(reason(result, &steps)))
            }
            _ => (Outcome::Down, Some(reason(result, &steps))),
        };
        steps.truncate(MOST_STEPS);
        Some(Self {
            region: job.region.clone().unwrap_or_else(|| LOCAL_REGION.into()),
            outcome,
            duration_ms: result.duration_ms,
            attempts: result.attempts.unwrap_or(1),
            message,
            steps,
        })
    }
}

#[test]
fn only_some_throws_are_the_sites_fault() {
    let of_site = ["fetch failed", "page.goto: net::ERR_CONNECTION_REFUSED", r#"Runner "a" exceeded timeout of 50ms"#];
    let ours = ["total is not defined", "browserType.launch: Timeout 180000ms exceeded"];
    assert_eq!((of_site.map(is_outage), ours.map(is_outage)), ([true; 3], [false; 2]));
}
