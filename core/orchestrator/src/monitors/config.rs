//! A monitor as it is written, and as it is once checked.

use super::schedule::{Period, Schedule};
use crate::types::{Fault, MAX_RETRIES, Regions, RunMode, RunRequest, RunnerConfig};
use indexmap::{IndexMap, IndexSet};
use jiff::tz::TimeZone;
use kit_checks::{Entry, Input, PageUrl};
use kit_util::time::Timestamp;
use serde::Deserialize;
use std::num::NonZeroU32;
use ts_rs::TS;
use url::Url;

const LONGEST_NAME: usize = 200;
const DEFAULT_TIMEOUT_MS: u32 = 30_000;
/// What a call to a region may take beside its runner.
const SLACK_OF_ATTEMPT_MS: u32 = 10_000;
/// How long a run may wait in the queue, or for a dead process to be noticed.
const SLACK_OF_RUN_MS: u32 = 60_000;

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields)]
pub struct MonitorConfig {
    name: String,
    runner: String,
    /// Given to the runner as `input.url`.
    #[ts(optional, type = "string")]
    url: Option<PageUrl>,
    #[ts(optional, type = "Record<string, unknown>")]
    input: Option<Input>,
    /// Such as `"5m"`, and at least `"1s"`. Give this or `cron`.
    #[ts(optional, type = "string")]
    every: Option<Period>,
    cron: Option<String>,
    /// Of `cron`. Default: UTC.
    timezone: Option<String>,
    /// Default: it runs on the orchestrator's own machine.
    regions: Option<Vec<String>>,
    /// Further tries after a failure. Default: 1.
    retries: Option<u32>,
    /// In how many regions a failure must stand. Default: most of those that answered.
    quorum: Option<NonZeroU32>,
    /// A pass that takes longer than this, such as `"20s"`, is `degraded`.
    #[ts(optional, type = "string")]
    degraded_after: Option<Period>,
    /// Milliseconds for each try. Default: 30000.
    timeout: Option<NonZeroU32>,
}

pub struct Monitor {
    pub name: String,
    pub entry: Entry,
    pub schedule: Schedule,
    /// Empty if it runs locally.
    pub regions: Regions,
    pub quorum: Option<usize>,
    pub degraded_after_ms: Option<u64>,
    retries: u32,
    timeout_ms: u32,
}

/// The error names the key at fault.
pub fn monitors_of(
    configs: Vec<MonitorConfig>,
    regions: &Regions,
    default_url: Option<&PageUrl>,
    default_timeout_ms: Option<u32>,
) -> Result<IndexMap<String, Monitor>, String> {
    let mut monitors = IndexMap::new();
    for (index, mut config) in configs.into_iter().enumerate() {
        config.url = config.url.or_else(|| default_url.cloned());
        config.timeout = config.timeout.or(default_timeout_ms.and_then(NonZeroU32::new));
        let is_taken = monitors.contains_key(&config.name);
        let checked = if is_taken { Err(("name", "is that of another monitor".into())) } else { config.check(regions) };
        let monitor = checked.map_err(|(key, why)| format!("monitors[{index}].{key}: {why}"))?;
        monitors.insert(monitor.name.clone(), monitor);
    }
    Ok(monitors)
}

impl MonitorConfig {
    fn check(self, known: &Regions) -> Result<Monitor, Fault> {
        let name = &self.name;
        if name.trim_matches('.').is_empty() || name.len() > LONGEST_NAME || name.contains(char::is_control) {
            return Err(("name", format!("must be one line of up to {LONGEST_NAME} bytes, and not only dots")));
        }
        if self.runner.is_empty() {
            return Err(("runner", "must not be empty".into()));
        }
        let (schedule, regions) = (self.schedule()?, self.regions(known)?);
        let (retries, quorum) = (self.retries.unwrap_or(1), self.quorum.map(|count| count.get() as usize));
        if retries > MAX_RETRIES {
            return Err(("retries", format!("may be at most {MAX_RETRIES}")));
        }
        if quorum.is_some_and(|quorum| quorum > regions.len().max(1)) {
            return Err(("quorum", "is more than the monitor has regions".into()));
        }
        let url = self.url.map(|url| Input::of_url(url.as_str())).unwrap_or_default();
        Ok(Monitor {
            entry: Entry { name: self.runner, input: Input::merged(&[&url, &self.input.unwrap_or_default()]) },
            name: self.name,
            schedule,
            regions,
            quorum,
            degraded_after_ms: self.degraded_after.map(|period| period.ms as u64),
            retries,
            timeout_ms: self.timeout.map_or(DEFAULT_TIMEOUT_MS, NonZeroU32::get),
        })
    }

    fn schedule(&self) -> Result<Schedule, Fault> {
        match (&self.every, &self.cron) {
            (Some(_), Some(_)) => Err(("cron", "cannot be given with `every`".into())),
            (None, None) => Err(("every", "is required, unless there is a `cron`".into())),
            (Some(_), None) if self.timezone.is_some() => Err(("timezone", "applies only to a `cron`".into())),
            (Some(period), None) if period.ms < 1000 => Err(("every", r#"must be at least "1s""#.into())),
            (Some(period), None) => Ok(Schedule::every(period.clone(), &self.name)),
            (None, Some(pattern)) => {
                let zone = self.timezone.as_deref().map_or(Ok(TimeZone::UTC), TimeZone::get);
                let zone = zone.map_err(|_| ("timezone", r#"must be a name such as "Europe/Oslo""#.into()))?;
                let schedule = Schedule::cron(pattern, zone).map_err(|why| ("cron", why))?;
                let first = schedule.next_after(Timestamp::now().unix_millis());
                first.map(|_| schedule).ok_or(("cron", "names no time that is still to come".into()))
            }
        }
    }

    fn regions(&self, known: &Regions) -> Result<Regions, Fault> {
        let with_url = |region: &String| {
            let url = known.get(region).ok_or_else(|| {
                let names: Vec<_> = known.keys().map(String::as_str).collect();
                let names = if names.is_empty() { "none: set PLAYWRIGHT_RUNNERS".into() } else { names.join(", ") };
                ("regions", format!("{region:?} is not configured. Configured regions: {names}"))
            })?;
            Ok((region.clone(), url.clone()))
        };
        self.regions.iter().flatten().collect::<IndexSet<_>>().into_iter().map(with_url).collect()
    }
}

impl Monitor {
    /// The address that it checks, with no credentials.
    pub fn url(&self) -> Option<String> {
        let mut url = Url::parse(self.entry.input.url()?).ok()?;
        url.set_username("").and(url.set_password(None)).ok()?;
        Some(url.into())
    }

    pub fn request(&self) -> RunRequest {
        let Entry { name, input } = &self.entry;
        let runner = |region| RunnerConfig { name: name.clone(), region, input: Some(input.clone()) };
        let in_regions: Vec<_> = self.regions.keys().cloned().map(Some).map(runner).collect();
        let (mode, runners) =
            if in_regions.is_empty() { (RunMode::Local, vec![runner(None)]) } else { (RunMode::Remote, in_regions) };
        let attempts_ms = self.timeout_ms.saturating_add(SLACK_OF_ATTEMPT_MS).saturating_mul(self.retries + 1);
        RunRequest {
            timeout: NonZeroU32::new(attempts_ms.saturating_add(SLACK_OF_RUN_MS)),
            runner_timeout: NonZeroU32::new(self.timeout_ms),
            retries: Some(self.retries),
            ..RunRequest::new(mode, runners)
        }
    }
}
