//! The boundary to users' runners.

use crate::{Input, Issue, Lease, Timeout, WorkerPool, secrets::SeenSecrets};
use async_trait::async_trait;
use kit_host::{Host, Thrown};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};
use serde_with::skip_serializing_none;
use std::sync::Arc;
use tokio::sync::OnceCell;
use ts_rs::TS;

/// As a JSON string, so that only the process that uses an input builds it.
fn as_text<S: Serializer>(input: &Input, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(input.text())
}

/// One run of one runner.
#[skip_serializing_none]
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Call<'a> {
    /// Tells it from the other calls of this process.
    pub id: u32,
    pub name: &'a str,
    /// The position in its batch.
    pub index: usize,
    #[serde(serialize_with = "as_text")]
    #[ts(type = "string")]
    pub input: &'a Input,
    pub region: Option<&'a str>,
    pub run_id: Option<&'a str>,
    pub timeout: Timeout,
    /// When set, every page must connect through this proxy.
    pub proxy: Option<&'a str>,
    /// Whether a recorded test keeps a picture and the requests of each step.
    pub trace: Option<bool>,
    /// The process that runs it, where there is a pool of them.
    pub worker: Option<u32>,
}

/// How a runner ended, before any judgement of it.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Returned(Box<Returned>),
    /// Says what it was instead.
    NotAnObject(String),
    Threw(String),
}

#[derive(Default, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Returned {
    pub name: Option<String>,
    pub status: Value,
    pub error_message: Option<String>,
    /// JSON text.
    pub details: Option<String>,
    /// Why the details have no JSON form.
    pub unserialisable: Option<String>,
    /// Left out of the result unless it is `FailureEvidence`.
    #[ts(optional, type = "unknown")]
    pub evidence: Option<Box<Value>>,
    /// The text of the page in the evidence's picture.
    pub shown_text: Option<String>,
    /// The `file:line` at which it threw.
    pub location: Option<String>,
    pub secrets: Option<SeenSecrets>,
}

#[async_trait]
pub trait Runners: Send + Sync {
    async fn names(&self) -> Result<Vec<String>, Thrown>;

    /// The names of those that give a page a secret or a file, and of those that might to a `url` that they are given.
    async fn private_names(&self, has_url: bool) -> Result<Vec<String>, Thrown>;

    /// The JSON Schema of each runner's input, for those that have one.
    async fn input_schemas(&self) -> Result<Map<String, Value>, Thrown>;

    /// `index` is the position in its batch.
    async fn validate(&self, name: &str, index: usize, input: &Input) -> Result<Vec<Issue>, Thrown>;

    /// Comes right before each run. What it takes, such as a fresh process, is not the runner's time.
    async fn prepare(&self) -> Result<Option<Lease>, Thrown>;

    /// Dropping the future aborts the runner.
    async fn run(&self, call: &Call<'_>) -> Outcome;

    /// The evidence and secrets of a run that has just been aborted, if it had a browser.
    async fn evidence_of(&self, call: &Call<'_>) -> Option<Box<Returned>>;
}

/// A `worker` is given where there is a pool of them.
#[derive(Serialize, TS)]
#[serde(tag = "ask", rename_all = "camelCase")]
pub enum Request<'a> {
    Listing,
    InputSchemas {
        worker: Option<u32>,
    },
    Validate {
        name: &'a str,
        index: usize,
        #[serde(serialize_with = "as_text")]
        #[ts(type = "string")]
        input: &'a Input,
        worker: Option<u32>,
    },
    Prepare {
        worker: u32,
    },
    Run {
        call: &'a Call<'a>,
    },
    Evidence {
        id: u32,
    },
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    names: Vec<String>,
    private_names: Vec<String>,
    secret_readers: Vec<String>,
}

/// A set of runners. It does not change, so its listing is asked for once.
#[derive(Clone, Default)]
pub struct Catalog {
    listing: Arc<OnceCell<Listing>>,
    /// None if they run in the host's own process.
    workers: Option<Arc<WorkerPool>>,
}

/// A catalog's runners, reached through one host.
pub struct HostRunners {
    host: Host,
    catalog: Catalog,
}

impl Catalog {
    pub fn new(workers: Option<Arc<WorkerPool>>) -> Self {
        Self { listing: Arc::default(), workers }
    }

    pub fn through(&self, host: Host) -> HostRunners {
        HostRunners { host, catalog: self.clone() }
    }
}

impl HostRunners {
    async fn listing(&self) -> Result<&Listing, Thrown> {
        self.catalog.listing.get_or_try_init(|| self.host.call(&Request::Listing)).await
    }

    async fn lease(&self) -> Option<Lease> {
        Some(self.catalog.workers.as_ref()?.lease().await)
    }
}

#[async_trait]
impl Runners for HostRunners {
    async fn names(&self) -> Result<Vec<String>, Thrown> {
        Ok(self.listing().await?.names.clone())
    }

    async fn private_names(&self, has_url: bool) -> Result<Vec<String>, Thrown> {
        let Listing { private_names, secret_readers, .. } = self.listing().await?;
        Ok(private_names.iter().chain(secret_readers.iter().filter(|_| has_url)).cloned().collect())
    }

    async fn input_schemas(&self) -> Result<Map<String, Value>, Thrown> {
        let lease = self.lease().await;
        self.host.call(&Request::InputSchemas { worker: lease.as_ref().map(|it| it.worker) }).await
    }

    async fn validate(&self, name: &str, index: usize, input: &Input) -> Result<Vec<Issue>, Thrown> {
        let lease = self.lease().await;
        self.host.call(&Request::Validate { name, index, input, worker: lease.as_ref().map(|it| it.worker) }).await
    }

    async fn prepare(&self) -> Result<Option<Lease>, Thrown> {
        let Some(lease) = self.lease().await else { return Ok(None) };
        self.host.call::<()>(&Request::Prepare { worker: lease.worker }).await?;
        Ok(Some(lease))
    }

    async fn run(&self, call: &Call<'_>) -> Outcome {
        self.host.call(&Request::Run { call }).await.unwrap_or_else(|thrown| Outcome::Threw(thrown.message))
    }

    async fn evidence_of(&self, call: &Call<'_>) -> Option<Box<Returned>> {
        self.host.call(&Request::Evidence { id: call.id }).await.ok()?
    }
}
