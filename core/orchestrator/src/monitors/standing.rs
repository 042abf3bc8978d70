//! Where a monitor stands, and how each run moves it.

use super::{
    outcome::{Outcome, RegionResult},
    summary::Summary,
};
use kit_util::id;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use std::collections::VecDeque;
use ts_rs::TS;

const MOST_RECENT: usize = 40;

/// A run's outcome, or ticks that had no run.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema, TS)]
#[serde(rename_all = "lowercase")]
pub enum Tick {
    Up,
    Degraded,
    Down,
    Error,
    Gap,
}

impl From<Outcome> for Tick {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Up => Self::Up,
            Outcome::Degraded => Self::Degraded,
            Outcome::Down => Self::Down,
            Outcome::Error => Self::Error,
        }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Incident {
    pub id: String,
    pub kind: Outcome,
    pub regions: Vec<String>,
    pub message: String,
    pub opened_at: i64,
    is_announced: bool,
}

#[derive(Debug)]
pub enum Event {
    Opened(Incident),
    Closed(Incident),
    /// These two are for the alert channels.
    Alarm(Incident),
    AllClear(Incident),
}

#[skip_serializing_none]
#[derive(Deserialize, Serialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct RegionView {
    pub region: String,
    /// Of the latest run, as is `durationMs`.
    pub state: Outcome,
    pub duration_ms: u64,
    /// Of the passes of the last 24 hours.
    pub median_ms: Option<u64>,
    pub p95_ms: Option<u64>,
}

impl RegionView {
    pub fn new(latest: &RegionResult, last_day: &Summary) -> Self {
        let [median_ms, p95_ms] = [50, 95].map(|percent| last_day.regions.get(&latest.region)?.percentile(percent));
        Self {
            region: latest.region.clone(),
            state: latest.outcome,
            duration_ms: latest.duration_ms,
            median_ms,
            p95_ms,
        }
    }
}

/// Stored with the monitor, so that listing it reads one row.
#[skip_serializing_none]
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Standing {
    pub state: Option<Outcome>,
    pub since: Option<i64>,
    /// That it is down or degraded.
    site: Option<Incident>,
    /// That it cannot be checked. Neither kind closes the other.
    error: Option<Incident>,
    pub recent: VecDeque<Tick>,
    pub regions: Vec<RegionView>,
    pub uptime: Option<f64>,
    pub last_tick: Option<i64>,
    pub last_run_at: Option<i64>,
    pub last_run_id: Option<String>,
}

/// None if too few regions answered to tell.
fn verdict_on_site(results: &[RegionResult], quorum: Option<usize>) -> Option<Outcome> {
    let count = |outcome| results.iter().filter(|result| result.outcome == outcome).count();
    let (down, slow, silent) = (count(Outcome::Down), count(Outcome::Degraded), count(Outcome::Error));
    let quorum = quorum.unwrap_or((results.len() - silent) / 2 + 1);
    if down >= quorum {
        Some(Outcome::Down)
    } else if silent == results.len() || down > 0 && down + silent >= quorum {
        None
    } else {
        Some(if slow > 0 && slow + down >= quorum { Outcome::Degraded } else { Outcome::Up })
    }
}

fn incident(kind: Outcome, results: &[RegionResult], at: i64) -> Option<Incident> {
    let affected: Vec<_> = results.iter().filter(|result| kind != Outcome::Up && result.outcome == kind).collect();
    Some(Incident {
        message: affected.first()?.message.clone().unwrap_or_default(),
        regions: affected.iter().map(|result| result.region.clone()).collect(),
        id: id::with_uuid("incident"),
        kind,
        opened_at: at,
        is_announced: false,
    })
}

/// Gives the incident that this has ended.
fn replace(open: &mut Option<Incident>, found: Option<Incident>, events: &mut Vec<Event>) -> Option<Incident> {
    if open.as_ref().map(|it| it.kind) == found.as_ref().map(|it| it.kind) {
        return None;
    }
    let closed = std::mem::replace(open, found);
    events.extend(closed.clone().map(Event::Closed).into_iter().chain(open.clone().map(Event::Opened)));
    closed
}

impl Standing {
    pub fn message(&self) -> Option<&str> {
        [&self.site, &self.error].into_iter().flatten().find(|it| Some(it.kind) == self.state).map(|it| &*it.message)
    }

    pub fn note(&mut self, tick: Tick) {
        if self.recent.len() == MOST_RECENT {
            self.recent.pop_front();
        }
        self.recent.push_back(tick);
    }

    /// Gives what the run says of the site, and what follows from it.
    pub fn advance(
        &mut self,
        results: &[RegionResult],
        quorum: Option<usize>,
        at: i64,
        is_muted: bool,
    ) -> (Option<Outcome>, Vec<Event>) {
        let (verdict, mut events) = (verdict_on_site(results, quorum), Vec::new());
        let of_site = verdict.and_then(|kind| replace(&mut self.site, incident(kind, results, at), &mut events));
        let of_error = replace(&mut self.error, incident(Outcome::Error, results, at), &mut events);

        let is_down = self.site.as_ref().is_some_and(|it| it.kind == Outcome::Down);
        let announced = [of_site, of_error].into_iter().flatten().find(|closed| closed.is_announced);
        // "Recovered" would be wrong while it is down. The end of that incident says it for both.
        events.extend(announced.filter(|_| !is_down).map(Event::AllClear));
        for open in [&mut self.site, &mut self.error].into_iter().flatten().filter(|it| !it.is_announced && !is_muted) {
            open.is_announced = true;
            events.push(Event::Alarm(open.clone()));
        }

        let state = match (verdict, &self.error) {
            (Some(Outcome::Down), _) => Outcome::Down,
            (Some(passed), None) => passed,
            _ => Outcome::Error,
        };
        if self.state.replace(state) != Some(state) {
            self.since = Some(at);
        }
        self.note(state.into());
        (verdict, events)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each run is a letter for each region: up, slow, down or error. A run that ends with `m` is muted.
    fn alerts(quorum: Option<usize>, runs: &str) -> String {
        let mut standing = Standing::default();
        let result = |letter| {
            let outcome = [Outcome::Up, Outcome::Degraded, Outcome::Down, Outcome::Error]["usde".find(letter)?];
            Some(RegionResult {
                region: "eu".into(),
                outcome,
                duration_ms: 1,
                attempts: 1,
                message: None,
                steps: vec![],
            })
        };
        let mut told = Vec::new();
        for (at, run) in runs.split(' ').enumerate() {
            let results: Vec<_> = run.chars().filter_map(result).collect();
            for event in standing.advance(&results, quorum, 0, run.ends_with('m')).1 {
                match event {
                    Event::Alarm(incident) => told.push(format!("{at}:{}", incident.kind.as_str())),
                    Event::AllClear(_) => told.push(format!("{at}:recovered")),
                    _ => {}
                }
            }
        }
        told.join(" ")
    }

    #[test]
    fn a_failure_must_stand_in_most_of_the_regions_that_answered() {
        assert_eq!(alerts(None, "duu ddu ddd uuu"), "1:down 3:recovered");
        assert_eq!(alerts(None, "du dd"), "1:down");
        assert_eq!(alerts(None, "dee"), "0:down 0:error");
        assert_eq!(alerts(Some(1), "duu"), "0:down");
    }

    #[test]
    fn a_region_that_is_lost_does_not_end_an_outage() {
        assert_eq!(alerts(None, "d e d u"), "0:down 1:error 3:recovered");
        assert_eq!(alerts(Some(2), "dd de uu"), "0:down 1:error 2:recovered");
    }

    #[test]
    fn a_slow_site_may_go_down() {
        assert_eq!(alerts(None, "s s d s u"), "0:degraded 2:down 3:recovered 3:degraded 4:recovered");
    }

    #[test]
    fn an_incident_that_outlasts_a_mute_is_told_then() {
        assert_eq!(alerts(None, "dm um dm d u"), "3:down 4:recovered");
    }
}
