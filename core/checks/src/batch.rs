//! A list of runners with their input: checked as a whole, then run one by one.

use crate::{
    Call, Input, Outcome, PageUrl, Report, Returned, RunnerError, RunnerResult, Runners, Status, Timeout, message,
};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{MapAccess, Visitor, value::MapAccessDeserializer},
};
use std::{
    borrow::Cow,
    collections::HashSet,
    fmt,
    sync::atomic::{AtomicU32, Ordering},
    time::{Duration, Instant},
};
use tokio::time::timeout;
use tracing::Instrument;

/// How long a runner's process has, after a timeout, to hand over its evidence.
const EVIDENCE_TIMEOUT: Duration = Duration::from_secs(5);

static NEXT_CALL: AtomicU32 = AtomicU32::new(0);

/// Written as a name, or as `{ name, input? }`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Entry {
    pub name: String,
    pub input: Input,
}

impl Entry {
    pub fn named(name: String) -> Self {
        Self { name, input: Input::default() }
    }
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
struct EntryObject {
    name: String,
    /// Wins over the shared `input` and `url`, key by key.
    input: Option<Input>,
}

// By hand, since an untagged enum would not say which field is wrong.
impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        struct NameOrObject;
        impl<'de> Visitor<'de> for NameOrObject {
            type Value = Entry;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a runner's name, or an object with `name` and `input`")
            }

            fn visit_str<E>(self, name: &str) -> Result<Entry, E> {
                Ok(Entry::named(name.into()))
            }

            fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Entry, A::Error> {
                let EntryObject { name, input } = Deserialize::deserialize(MapAccessDeserializer::new(fields))?;
                Ok(Entry { name, input: input.unwrap_or_default() })
            }
        }
        source.deserialize_any(NameOrObject)
    }
}

impl JsonSchema for Entry {
    fn schema_name() -> Cow<'static, str> {
        "RunnerSelection".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "type": "string" }, generator.subschema_for::<EntryObject>()] })
    }
}

#[derive(Clone, Default)]
pub struct Batch {
    pub entries: Vec<Entry>,
    pub input: Input,
    pub url: Option<PageUrl>,
    pub region: Option<String>,
    pub run_id: Option<String>,
    pub timeout: Timeout,
    pub proxy: Option<String>,
    /// Further tries after a failure or an error. Each is traced.
    pub retries: u32,
    pub trace: bool,
}

impl Batch {
    pub fn input_of(&self, entry: &Entry) -> Input {
        match &self.url {
            Some(url) => Input::merged(&[&self.input, &Input::of_url(url.as_str()), &entry.input]),
            None => Input::merged(&[&self.input, &entry.input]),
        }
    }

    /// Refuses unknown names, and then the first input that its runner's schema rejects.
    pub async fn check(&self, runners: &dyn Runners) -> Result<(), RunnerError> {
        let available_runners = runners.names().await?;
        let mut seen: HashSet<_> = available_runners.iter().collect();
        let names = self.entries.iter().map(|entry| &entry.name);
        let missing_runners: Vec<_> = names.filter(|name| seen.insert(name)).cloned().collect();
        if !missing_runners.is_empty() {
            return Err(RunnerError::RunnerNotFound { missing_runners, available_runners });
        }

        // A short limit is meant for the runner, and the first validation may have files to load.
        let limit = self.timeout.duration().max(Timeout::default().duration());
        let mut checked = HashSet::new();
        for (index, entry) in self.entries.iter().enumerate() {
            if !checked.insert((&entry.name, entry.input.text())) {
                continue;
            }
            let stuck = |_| RunnerError::ExecutionFailed {
                details: format!("The input schema of \"{}\" gave no answer", entry.name),
            };
            let issues =
                timeout(limit, runners.validate(&entry.name, index, &self.input_of(entry))).await.map_err(stuck)??;
            if !issues.is_empty() {
                return Err(RunnerError::InputValidationFailed { runner_name: entry.name.clone(), issues });
            }
        }
        Ok(())
    }

    pub async fn run_entry(&self, index: usize, runners: &dyn Runners) -> RunnerResult {
        let attempt = |is_retry: bool| async move {
            let span = tracing::info_span!("check", name = self.entries[index].name, run = self.run_id);
            let result = self.run_within_limit(index, runners, self.trace || is_retry).instrument(span.clone()).await;
            tracing::info!(parent: &span, status = ?result.status, duration_ms = result.duration_ms, "ended");
            result
        };
        let (mut result, mut attempts) = (attempt(false).await, 1);
        while result.status != Status::Pass && attempts <= self.retries {
            (result, attempts) = (attempt(true).await, attempts + 1);
        }
        RunnerResult { attempts: (self.retries > 0).then_some(attempts), ..result }
    }

    async fn run_within_limit(&self, index: usize, runners: &dyn Runners, trace: bool) -> RunnerResult {
        let entry = &self.entries[index];
        let name = &entry.name;
        let lease = match runners.prepare().await {
            Ok(lease) => lease,
            Err(thrown) => return RunnerResult::error(name, thrown),
        };
        let call = Call {
            id: NEXT_CALL.fetch_add(1, Ordering::Relaxed),
            name,
            index,
            input: &self.input_of(entry),
            region: self.region.as_deref(),
            run_id: self.run_id.as_deref(),
            timeout: self.timeout,
            proxy: self.proxy.as_deref(),
            trace: trace.then_some(true),
            worker: lease.as_ref().map(|lease| lease.worker),
        };
        tracing::debug!(worker = call.worker, is_public_only = call.proxy.is_some(), "started");
        let (limit, start) = (self.timeout.duration(), Instant::now());
        let outcome = timeout(limit, runners.run(&call)).await;
        let took = start.elapsed();
        drop(lease);
        let outcome = match outcome {
            Ok(outcome) if took <= limit => outcome,
            // A runner that blocks its thread can return late, yet before the timer is heard.
            Ok(Outcome::Returned(late)) => self.expired(name, Some(late)),
            Ok(_) => self.expired(name, None),
            Err(_) => self.expired(name, timeout(EVIDENCE_TIMEOUT, runners.evidence_of(&call)).await.ok().flatten()),
        };
        RunnerResult::new(&call, outcome, took)
    }

    /// Of what the runner left, only the evidence counts.
    fn expired(&self, name: &str, left: Option<Box<Returned>>) -> Outcome {
        tracing::debug!(limit_ms = %self.timeout, "timed out");
        let Returned { evidence, shown_text, secrets, .. } = *left.unwrap_or_default();
        Outcome::Returned(Box::new(Returned {
            status: "error".into(),
            error_message: Some(message::timed_out(name, self.timeout)),
            evidence,
            shown_text,
            secrets,
            ..Returned::default()
        }))
    }

    pub async fn run(self, runners: &dyn Runners) -> Report {
        let mut results = Vec::new();
        for index in 0..self.entries.len() {
            results.push(self.run_entry(index, runners).await);
        }
        self.report(results)
    }

    pub fn report(self, results: Vec<RunnerResult>) -> Report {
        Report { region: self.region, run_id: self.run_id, results }
    }
}
