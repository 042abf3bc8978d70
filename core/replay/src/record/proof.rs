//! Whether a recording's closing assertions prove that its flow worked.

use super::steps::Kept;
use crate::{primitives::Role, verdict::Effect};
use indexmap::IndexSet;
use std::ops::Range;

pub const MOST_SUGGESTIONS: usize = 5;

/// The moments at which a good closing assertion does not hold yet.
pub struct Trial {
    /// The places of the closing assertions among the steps.
    pub assertions: Range<usize>,
    /// The step before which they are tried: the last write, or else the first step.
    pub turning_point: usize,
    has_write: bool,
    is_absence: Vec<bool>,
}

/// What was seen in a replay.
#[derive(Default)]
pub struct Findings {
    /// For each closing assertion, whether it held at the turning point.
    pub held_early: Vec<bool>,
    /// For each, whether there was a step before which it did not hold.
    pub ever_failed: Vec<bool>,
    /// The page's snapshot at the turning point, and at the end.
    pub before: String,
    pub after: String,
    pub addresses: IndexSet<String>,
}

fn writes(step: &Kept) -> bool {
    let mut observation = step.observation.clone();
    let leaves = observation.iter_mut().flat_map(|it| it.leaves_mut());
    let mut effects = leaves.flat_map(|leaf| leaf.evidence.effects.iter().flatten());
    effects.any(Effect::is_own_write)
}

impl Trial {
    pub fn of(steps: &[Kept]) -> Self {
        let last_write = steps.iter().rposition(writes);
        // Every assertion since the last write is about its outcome, and one good one is enough.
        let closing = steps.iter().rposition(|step| step.role == Role::Acts).map_or(0, |at| at + 1);
        let assertions = last_write.map_or(closing, |at| at + 1)..steps.len();
        let is_absence = steps[assertions.clone()].iter().map(|step| step.asserts_absence).collect();
        Self { assertions, turning_point: last_write.unwrap_or(0), has_write: last_write.is_some(), is_absence }
    }

    pub fn is_absence(&self, index: usize) -> bool {
        self.is_absence[index]
    }

    /// Says why the assertions prove nothing, and what would.
    pub fn objection(&self, found: &Findings) -> Option<String> {
        let was_never_there = |at: usize| self.is_absence[at] && !found.ever_failed[at];
        // A flow that only reads one page can do no better than to look at it.
        let is_excused = !self.has_write && found.addresses.len() <= 1;
        let is_telling = |at: usize| !found.held_early[at] || is_excused || self.is_absence[at] && !self.has_write;
        let last = self.assertions.len().checked_sub(1)?;
        if (0..=last).any(|at| is_telling(at) && !was_never_there(at)) {
            return None;
        }
        let why = match (was_never_there(last), self.has_write) {
            (true, _) => "it waits for the absence of something that was never there",
            (false, true) => "it already held before the flow's last write",
            (false, false) => "it already held on the first page",
        };
        Some(format!("The closing assertion proves nothing, since {why}. {}", suggestions(found)))
    }
}

fn suggestions(Findings { before, after, .. }: &Findings) -> String {
    let only_in = |one: &str, other: &str| {
        let lines = |yaml: &'_ str| -> IndexSet<String> {
            let tidy = yaml.lines().map(|line| line.trim_start_matches([' ', '-']).trim_end_matches(':'));
            tidy.filter(|line| line.contains(['"', ':']) && !line.starts_with('/') && line.len() <= 120)
                .map(String::from)
                .collect()
        };
        let changed: Vec<_> = lines(one).difference(&lines(other)).take(MOST_SUGGESTIONS).cloned().collect();
        changed.join("; ")
    };
    let advice = [
        ("Wait for something that appeared", only_in(after, before)),
        ("Or for `hidden` of something that went", only_in(before, after)),
    ];
    let advice: Vec<_> =
        advice.iter().filter(|(_, found)| !found.is_empty()).map(|(what, found)| format!("{what}: {found}.")).collect();
    if advice.is_empty() {
        "The page did not change, so open one that shows the outcome, and assert there.".into()
    } else {
        advice.join(" ")
    }
}
