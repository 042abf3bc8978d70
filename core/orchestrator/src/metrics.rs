//! Prometheus metrics. Counts of jobs are the whole store's, and durations are this process's.

use crate::{
    monitoring::Monitoring,
    monitors::views::MonitorView,
    state::{REGION_LANE_PREFIX, State, place_of},
    types::JobState,
};
use kit_sql::{Error, Result};
use prometheus::{
    GaugeVec, HistogramOpts, HistogramVec, IntGaugeVec, Opts, TextEncoder, core::Collector, proto::MetricFamily,
};
use serde_json::json;
use std::time::Duration;

pub struct Metrics {
    durations: HistogramVec,
    depth: IntGaugeVec,
    jobs: IntGaugeVec,
}

/// A local job's own region is any text that a caller likes, and would make labels without end.
fn region_of(lane: &str) -> &str {
    let place = place_of(lane);
    place.strip_prefix(REGION_LANE_PREFIX).unwrap_or(place)
}

impl Default for Metrics {
    fn default() -> Self {
        let gauge =
            |name: &str, help: &str, label| IntGaugeVec::new(Opts::new(name, help), &[label]).expect("fixed names");
        let durations = HistogramOpts::new("runners_job_duration_seconds", "How long this process worked on a job");
        let durations = durations.buckets(vec![0.01, 0.1, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 300.0]);
        Self {
            durations: HistogramVec::new(durations, &["region"]).expect("fixed names"),
            depth: gauge("runners_queue_depth", "Jobs that have not started", "region"),
            jobs: gauge("runners_jobs", "Stored jobs", "state"),
        }
    }
}

fn of_monitors(monitors: &[MonitorView]) -> prometheus::Result<Vec<MetricFamily>> {
    let states =
        IntGaugeVec::new(Opts::new("runners_monitor_state", "1 for the monitor's state"), &["monitor", "state"])?;
    let durations = Opts::new("runners_monitor_duration_seconds", "How long the latest run took");
    let durations = GaugeVec::new(durations, &["monitor", "region"])?;
    for MonitorView { name, state, regions, .. } in monitors {
        for word in ["up", "degraded", "down", "error", "pending"] {
            states.with_label_values(&[name, word]).set((json!(state) == word).into());
        }
        regions
            .iter()
            .for_each(|it| durations.with_label_values(&[name, &it.region]).set(it.duration_ms as f64 / 1000.0));
    }
    Ok([states.collect(), durations.collect()].concat())
}

impl Metrics {
    pub fn observe(&self, lane: &str, took: Duration) {
        self.durations.with_label_values(&[region_of(lane)]).observe(took.as_secs_f64());
        self.depth.with_label_values(&[region_of(lane)]);
    }

    pub async fn render(&self, state: &State, monitoring: &Monitoring) -> Result<String> {
        let (backlog, ended) = (state.backlog().await?, state.ended_jobs().await?);
        // A lane that has emptied stays, at zero.
        let families = self.depth.collect();
        let known = families.iter().flat_map(|it| it.get_metric()).flat_map(|it| it.get_label()).map(|it| it.value());
        known.chain(["local"]).for_each(|region| self.depth.with_label_values(&[region]).set(0));
        for lane in &backlog {
            self.depth.with_label_values(&[region_of(&lane.lane)]).add((lane.jobs - lane.running) as i64);
        }
        let (unfinished, running) =
            backlog.iter().fold((0, 0), |(jobs, running), it| (jobs + it.jobs, running + it.running));
        for (state, count) in
            [(JobState::Queued, unfinished - running), (JobState::Running, running)].into_iter().chain(ended)
        {
            self.jobs.with_label_values(&[state.as_str()]).set(count as i64);
        }
        let monitors =
            of_monitors(&state.monitors(monitoring.monitors.values().collect()).await?).map_err(Error::other)?;
        let mut families = [self.depth.collect(), self.jobs.collect(), self.durations.collect(), monitors].concat();
        families.retain(|family| !family.get_metric().is_empty());
        TextEncoder::new().encode_to_string(&families).map_err(Error::other)
    }
}
