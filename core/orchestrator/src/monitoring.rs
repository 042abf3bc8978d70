//! The monitors and alert channels of one process, once checked.

use crate::{
    Options,
    alerts::{Alert, Channel, Trial, channels_of},
    monitors::{Monitor, monitors_of},
    options::regions_of,
    state::{Retention, Reviewer},
    types::Regions,
};
use futures::future::join_all;
use indexmap::IndexMap;
use kit_checks::{Batch, RunnerError, Runners};
use kit_util::json;
use std::sync::OnceLock;

const DEFAULT_RETENTION: Retention = Retention { results: 30.0, evidence: 7.0 };

pub struct Monitoring {
    pub(crate) monitors: IndexMap<String, Monitor>,
    pub(crate) channels: Vec<Channel>,
    pub(crate) retention: Retention,
    public_url: OnceLock<String>,
}

impl Monitoring {
    /// Takes its part of the options.
    pub fn new(options: &mut Options) -> Result<Self, RunnerError> {
        Self::of(options).map_err(|why| RunnerError::InvalidConfig(format!("Invalid configuration: {why}")))
    }

    fn of(options: &mut Options) -> Result<Self, String> {
        for (key, days) in [("retentionDays", options.retention_days), ("evidenceDays", options.evidence_days)] {
            if days.is_some_and(|days| days <= 0.0) {
                return Err(format!("`{key}` must be a positive number"));
            }
        }
        let results = options.retention_days.unwrap_or(DEFAULT_RETENTION.results);
        let evidence = options.evidence_days.unwrap_or(DEFAULT_RETENTION.evidence).min(results);
        let configs = options.monitors.take().unwrap_or_default();
        let regions = match configs.is_empty() {
            true => Regions::new(),
            false => regions_of(options.runners.as_ref(), options.regions_variable.as_deref())?,
        };
        let timeout_ms = options.timeout.and_then(|timeout| timeout.duration().as_millis().try_into().ok());
        Ok(Self {
            monitors: monitors_of(configs, &regions, options.url.as_ref(), timeout_ms)?,
            channels: channels_of(options.alerts.take().unwrap_or_default())?,
            retention: Retention { results, evidence },
            public_url: options.public_url.as_ref().map_or_else(OnceLock::new, |url| url.as_str().to_owned().into()),
        })
    }

    /// For the links in alerts, if no `publicUrl` was given.
    pub fn note_own_url(&self, url: String) {
        self.public_url.get_or_init(|| url);
    }

    pub(crate) fn reviewer(&self) -> Reviewer<'_> {
        let public_url = self.public_url.get().map(String::as_str);
        Reviewer { monitors: &self.monitors, channels: &self.channels, public_url }
    }

    pub async fn try_channels(&self) -> Vec<Trial> {
        let sample = Alert::sample(self.reviewer().public_url);
        join_all(self.channels.iter().map(|channel| channel.try_sending(&sample))).await
    }

    /// A region judges the runners of the others.
    pub(crate) async fn check_local_runners(&self, runners: &dyn Runners) -> Result<(), RunnerError> {
        for (index, monitor) in self.monitors.values().enumerate().filter(|(_, it)| it.regions.is_empty()) {
            let checked = Batch { entries: vec![monitor.entry.clone()], ..Batch::default() }.check(runners).await;
            checked.map_err(|error| {
                let why = match error {
                    RunnerError::RunnerNotFound { available_runners: known, .. } => {
                        format!("runner: there is none named {:?}. There are: {}", monitor.entry.name, known.join(", "))
                    }
                    RunnerError::InputValidationFailed { issues, .. } => format!("input: {}", json::to_string(&issues)),
                    other => return other,
                };
                RunnerError::InvalidConfig(format!("Invalid configuration: monitors[{index}].{why}"))
            })?;
        }
        Ok(())
    }
}
