//! `runners run`: a config file and flags become a batch, run by several workers with retries.

use crate::{Batch, Entry, PageUrl, Report, RunnerError, RunnerResult, Runners, Timeout, subject_of};
use futures::{StreamExt, stream};
use kit_report::Subject;
use kit_util::json;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use std::{collections::HashSet, thread::available_parallelism};
use ts_rs::TS;

#[derive(Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields, expecting = "a configuration object")]
#[ts(optional_fields)]
pub struct Config {
    url: Option<PageUrl>,
    region: Option<String>,
    timeout: Option<Timeout>,
    #[ts(optional, type = "Array<string | { name: string; input?: object }>")]
    runners: Vec<Entry>,
    /// These are for the orchestrator to judge, so that `runners run` works where no alert channel is set.
    #[serde(rename = "monitors")]
    #[ts(skip)]
    _monitors: IgnoredAny,
    #[serde(rename = "alerts")]
    #[ts(skip)]
    _alerts: IgnoredAny,
    #[serde(rename = "regions")]
    #[ts(skip)]
    _regions: IgnoredAny,
    #[serde(rename = "publicUrl")]
    #[ts(skip)]
    _public_url: IgnoredAny,
    #[serde(rename = "retentionDays")]
    #[ts(skip)]
    _retention_days: IgnoredAny,
    #[serde(rename = "evidenceDays")]
    #[ts(skip)]
    _evidence_days: IgnoredAny,
}

impl Config {
    pub fn parse(config: &str) -> Result<Self, RunnerError> {
        // Serde would take an array for a struct.
        let parsed = if config.starts_with('[') { Err("it is an array".into()) } else { json::read_javascript(config) };
        parsed.map_err(|why| RunnerError::InvalidConfig(format!("Invalid configuration: {why}")))
    }
}

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct Flags {
    names: Vec<String>,
    url: Option<PageUrl>,
    region: Option<String>,
    timeout: Option<Timeout>,
    workers: Option<usize>,
    /// The names of the recorded tests. Unless `workers` is given, neighbours among them run side by side.
    #[serde(default)]
    #[ts(as = "Option<_>")]
    recorded: HashSet<String>,
    retries: u32,
    trace: Option<bool>,
}

#[derive(Serialize, TS)]
#[serde(tag = "event", rename_all = "camelCase")]
pub enum Progress<'a> {
    Planned { total: usize },
    Started { index: usize, subject: Subject },
    Finished { index: usize, result: &'a RunnerResult },
}

impl Flags {
    pub fn chosen_timeout(&self, config: &Config) -> Option<Timeout> {
        self.timeout.or(config.timeout)
    }

    /// Flags win field by field. A name on the command line keeps the input that the config gives it.
    pub async fn batch(&self, config: Config, runners: &dyn Runners) -> Result<Batch, RunnerError> {
        let configured = |name: &String| {
            let entries: Vec<_> = config.runners.iter().filter(|entry| entry.name == *name).cloned().collect();
            if entries.is_empty() { vec![Entry::named(name.clone())] } else { entries }
        };
        let entries = match (&self.names[..], &config.runners[..]) {
            ([], []) => runners.names().await?.into_iter().map(Entry::named).collect(),
            ([], entries) => entries.into(),
            (names, _) => names.iter().flat_map(configured).collect(),
        };
        Ok(Batch {
            entries,
            timeout: self.chosen_timeout(&config).unwrap_or_default(),
            url: self.url.clone().or(config.url),
            region: self.region.clone().or(config.region),
            retries: self.retries,
            trace: self.trace == Some(true),
            ..Batch::default()
        })
    }
}

pub async fn run(
    config: Config,
    flags: Flags,
    runners: &dyn Runners,
    tell: impl Fn(Progress) + Sync,
) -> Result<Report, RunnerError> {
    let batch = flags.batch(config, runners).await?;
    batch.check(runners).await?;
    tell(Progress::Planned { total: batch.entries.len() });

    let run_entry = |index: usize| {
        let (batch, tell) = (&batch, &tell);
        async move {
            let entry = &batch.entries[index];
            tell(Progress::Started { index, subject: subject_of(&entry.name, &batch.input_of(entry)) });
            let result = batch.run_entry(index, runners).await;
            tell(Progress::Finished { index, result: &result });
            (index, result)
        }
    };
    let indices: Vec<_> = (0..batch.entries.len()).collect();
    let may_overlap = |index: &usize| flags.workers.is_some() || flags.recorded.contains(&batch.entries[*index].name);
    let workers = flags.workers.unwrap_or_else(|| available_parallelism().map_or(1, usize::from)).max(1);
    let groups: Vec<_> = indices.chunk_by(|one, next| may_overlap(one) && may_overlap(next)).map(Vec::from).collect();
    let mut results = Vec::new();
    for group in groups {
        results.extend(stream::iter(group).map(run_entry).buffer_unordered(workers).collect::<Vec<_>>().await);
    }
    results.sort_by_key(|(index, _)| *index);
    Ok(batch.report(results.into_iter().map(|(_, result)| result).collect()))
}
