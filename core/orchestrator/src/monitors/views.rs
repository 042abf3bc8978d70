//! What the API says of monitors.

use super::{DAY_MS, Monitor, Outcome, Period, Standing, Summary, Tick, standing::RegionView};
use indexmap::IndexMap;
use kit_util::time::Timestamp;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use std::num::NonZeroU32;
use ts_rs::TS;

/// Counting a cron's ticks is slow, so a bucket with this many runs is taken to be whole.
const MOST_COUNTED_TICKS: u64 = 24;

fn share_or_null(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "oneOf": [{ "type": "number", "minimum": 0, "maximum": 1 }, { "type": "null" }] })
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema, TS)]
#[serde(rename_all = "lowercase")]
pub enum MonitorState {
    Up,
    Degraded,
    Down,
    Error,
    Pending,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct MonitorView {
    pub name: String,
    runner: String,
    url: Option<String>,
    schedule: String,
    pub state: MonitorState,
    since: Option<Timestamp>,
    /// Why it is not up.
    message: Option<String>,
    /// From 0 to 1, over the last 24 hours.
    #[serialize_always]
    #[schemars(schema_with = "share_or_null")]
    #[ts(optional = false)]
    uptime: Option<f64>,
    /// Oldest first.
    recent: Vec<Tick>,
    pub regions: Vec<RegionView>,
    last_run_at: Option<Timestamp>,
    last_run_id: Option<String>,
    next_run_at: Option<Timestamp>,
    muted_until: Option<Timestamp>,
}

impl MonitorView {
    pub fn new(monitor: &Monitor, standing: Standing, muted_until: Option<i64>, now: i64) -> Self {
        let time = |millis: Option<i64>| millis.and_then(Timestamp::from_unix_millis);
        Self {
            name: monitor.name.clone(),
            runner: monitor.entry.name.clone(),
            url: monitor.url(),
            schedule: monitor.schedule.words(),
            state: match standing.state {
                Some(Outcome::Up) => MonitorState::Up,
                Some(Outcome::Degraded) => MonitorState::Degraded,
                Some(Outcome::Down) => MonitorState::Down,
                Some(Outcome::Error) => MonitorState::Error,
                None => MonitorState::Pending,
            },
            since: time(standing.since),
            message: standing.message().map(String::from),
            uptime: standing.uptime.filter(|_| standing.last_run_at > Some(now - DAY_MS)),
            recent: standing.recent.into(),
            regions: standing.regions,
            last_run_at: time(standing.last_run_at),
            last_run_id: standing.last_run_id,
            next_run_at: time(monitor.schedule.next_after(now)),
            muted_until: time(muted_until.filter(|until| *until > now)),
        }
    }
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Outbox {
    pub channels: usize,
    /// Alerts that are not delivered yet, counted for each channel.
    pub waiting: u64,
    pub last_error: Option<String>,
}

#[derive(Serialize, JsonSchema, TS)]
pub struct MonitorList {
    pub monitors: Vec<MonitorView>,
    pub alerts: Outbox,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct MonitorResult {
    pub at: Timestamp,
    pub region: String,
    pub state: Outcome,
    pub runner: String,
    pub url: Option<String>,
    pub duration_ms: u64,
    pub attempts: u64,
    pub message: Option<String>,
    /// Absent once the run and its evidence have gone.
    pub run_id: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct ResultList {
    /// Newest first.
    pub results: Vec<MonitorResult>,
    /// The `before` of the next page.
    pub next: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct IncidentView {
    pub id: String,
    #[ts(type = r#""down" | "degraded" | "error""#)]
    pub r#type: Outcome,
    pub regions: Vec<String>,
    pub message: String,
    pub opened_at: Timestamp,
    pub closed_at: Option<Timestamp>,
    /// The run that opened it, while that is kept.
    pub run_id: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct IncidentList {
    /// Newest first.
    pub incidents: Vec<IncidentView>,
    /// The `before` of the next page.
    pub next: Option<String>,
}

#[derive(Serialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct Latency {
    median_ms: u64,
    p95_ms: u64,
}

#[derive(Serialize, JsonSchema, TS)]
pub struct Bucket {
    at: Timestamp,
    up: u64,
    down: u64,
    error: u64,
    /// The ticks of the schedule so far. Those beyond the runs are a gap.
    expected: u64,
    #[schemars(with = "std::collections::HashMap<String, Latency>")]
    #[ts(as = "std::collections::HashMap<String, Latency>")]
    regions: IndexMap<String, Latency>,
    /// The mean milliseconds of each step, by its title.
    #[schemars(with = "std::collections::HashMap<String, u64>")]
    #[ts(type = "Record<string, number>")]
    steps: IndexMap<String, u64>,
}

#[derive(Serialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct MonitorHistory {
    #[schemars(schema_with = "share_or_null")]
    uptime: Option<f64>,
    bucket_ms: i64,
    /// Oldest first.
    buckets: Vec<Bucket>,
}

impl MonitorHistory {
    /// `watched` is from when the monitor was added until its ticks can have been judged.
    pub fn new(monitor: &Monitor, sums: &[(i64, Summary)], bucket_ms: i64, watched: (i64, i64)) -> Self {
        let mut whole = Summary::default();
        for (_, Summary { up, down, .. }) in sums {
            (whole.up, whole.down) = (whole.up + up, whole.down + down);
        }
        let latest = sums.iter().map(|(_, sum)| &sum.steps).rfind(|steps| !steps.is_empty());
        let bucket = |(start, sum): &(i64, Summary)| {
            let ran = sum.up + sum.down + sum.error;
            let enough = if ran < MOST_COUNTED_TICKS { MOST_COUNTED_TICKS as usize } else { 0 };
            let ticks = monitor.schedule.count(watched.0.max(start - 1), watched.1.min(start + bucket_ms - 1), enough);
            let latency = |histogram: &super::summary::Histogram| {
                Some(Latency { median_ms: histogram.percentile(50)?, p95_ms: histogram.percentile(95)? })
            };
            let titles = latest.filter(|latest| latest.len() == sum.steps.len()).unwrap_or(&sum.steps);
            let steps = (1..).zip(titles).zip(&sum.steps);
            Some(Bucket {
                at: Timestamp::from_unix_millis(*start)?,
                up: sum.up,
                down: sum.down,
                error: sum.error,
                expected: ran.max(ticks as u64),
                regions: sum.regions.iter().filter_map(|(name, it)| Some((name.clone(), latency(it)?))).collect(),
                steps: steps
                    .map(|((number, (title, _)), (_, ms))| (format!("{number}. {title}"), ms / sum.timed.max(1)))
                    .collect(),
            })
        };
        Self { uptime: whole.uptime(), bucket_ms, buckets: sums.iter().filter_map(bucket).collect() }
    }
}

#[derive(Deserialize)]
pub struct Page {
    pub limit: Option<NonZeroU32>,
    pub before: Option<u64>,
}

#[derive(Deserialize)]
pub struct Range {
    pub days: Option<NonZeroU32>,
}

/// Give one of the two.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Mute {
    pub r#for: Option<Period>,
    pub until: Option<Timestamp>,
}
