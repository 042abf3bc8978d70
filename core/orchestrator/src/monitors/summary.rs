//! The sums of a monitor's runs over an hour or a day.

use super::outcome::{Outcome, RegionResult};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub const HOUR_MS: i64 = 3_600_000;
pub const DAY_MS: i64 = 24 * HOUR_MS;
/// Each bin is this much wider than the last, so a percentile is within 2%.
const GROWTH: f64 = 1.04;

/// How many durations fell in each bin.
#[derive(Default, Deserialize, Serialize)]
pub struct Histogram(BTreeMap<u16, u64>);

impl Histogram {
    fn of(ms: u64) -> Self {
        Self([(((ms + 1) as f64).log(GROWTH).round() as u16, 1)].into())
    }

    pub fn percentile(&self, percent: u64) -> Option<u64> {
        let (rank, mut seen) = ((self.0.values().sum::<u64>() * percent).div_ceil(100), 0);
        let (bin, _) = self.0.iter().find(|(_, count)| {
            seen += **count;
            seen >= rank
        })?;
        Some((GROWTH.powi((*bin).into()) - 1.0).round() as u64)
    }
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Summary {
    pub up: u64,
    pub down: u64,
    pub error: u64,
    /// Of passes, as are the steps.
    pub regions: IndexMap<String, Histogram>,
    /// Each step's title and total time, over `timed` passes.
    pub steps: Vec<(String, u64)>,
    pub timed: u64,
}

impl Summary {
    pub fn of_run(verdict: Option<Outcome>, results: &[RegionResult]) -> Self {
        let mut summary = Self::default();
        match verdict {
            Some(Outcome::Down) => summary.down = 1,
            Some(_) => summary.up = 1,
            None => summary.error = 1,
        }
        for result in results.iter().filter(|result| result.outcome.is_pass()) {
            summary.add(&Self {
                regions: [(result.region.clone(), Histogram::of(result.duration_ms))].into(),
                steps: result.steps.iter().map(|step| (step.title.clone(), step.duration_ms)).collect(),
                timed: 1,
                ..Self::default()
            });
        }
        summary
    }

    /// Steps go by position, since a title may hold a value that is new in each run.
    pub fn add(&mut self, later: &Self) {
        (self.up, self.down, self.error) = (self.up + later.up, self.down + later.down, self.error + later.error);
        for (region, histogram) in &later.regions {
            let own = &mut self.regions.entry(region.clone()).or_default().0;
            histogram.0.iter().for_each(|(bin, count)| *own.entry(*bin).or_default() += count);
        }
        if self.steps.len() == later.steps.len() {
            self.steps.iter_mut().zip(&later.steps).for_each(|(own, (_, ms))| own.1 = own.1.saturating_add(*ms));
            self.timed += later.timed;
        } else if later.timed > 0 {
            (self.steps, self.timed) = (later.steps.clone(), later.timed);
        }
    }

    /// Runs that could not tell are left out, as are ticks that had no run.
    pub fn uptime(&self) -> Option<f64> {
        let judged = self.up + self.down;
        (judged > 0).then(|| self.up as f64 / judged as f64)
    }
}

#[test]
fn percentiles_survive_adding_up() {
    let mut sum = Summary::default();
    for ms in 1..=1000 {
        sum.add(&Summary { regions: [("eu".into(), Histogram::of(ms))].into(), ..Summary::default() });
    }
    let [median, p95] = [50, 95].map(|percent| sum.regions["eu"].percentile(percent).unwrap());
    assert!((490..=510).contains(&median) && (931..=969).contains(&p95), "{median} {p95}");
}
