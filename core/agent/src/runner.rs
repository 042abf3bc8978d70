use crate::{
    AgentError, Result,
    config::Settings,
    definition::{Agent, SchemaOwner, with_stored_models},
    mcp::Clients,
    memory::Summaries,
    meter::Meters,
    model::ModelProvider,
    records::StoredAgent,
    spelling,
    store::Store,
    tools::{Registry, ToolHost},
    trace::{Notice, Observer},
};
use indexmap::IndexMap;
use parking_lot::Mutex;
use serde_json::json;
use std::{collections::HashSet, sync::Arc, time::Duration};
use tokio::time::timeout;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

/// How long a shutdown waits for writes, and an invocation for its log.
pub(crate) const STORE_TIMEOUT: Duration = Duration::from_secs(5);

const MOST_WARNINGS: usize = 100;

/// What lasts from one invocation to the next.
#[derive(Default)]
pub struct Runner {
    pub(crate) settings: Settings,
    agents: Mutex<IndexMap<String, (StoredAgent, Arc<Agent>)>>,
    pub tools: Registry,
    pub mcp: Arc<Clients>,
    pub(crate) summaries: Summaries,
    pub(crate) meters: Meters,
    warnings: Mutex<HashSet<String>>,
    /// The invocations that are saving their outcome.
    pub(crate) saving: TaskTracker,
    /// Tells them that the shutdown waits no longer.
    pub(crate) abandon: CancellationToken,
    /// Stored agents whose spelling has been checked.
    spell_checked: Mutex<HashSet<String>>,
}

impl Runner {
    pub fn new(settings: Settings, mcp: Arc<Clients>) -> Self {
        Self { settings, mcp, ..Self::default() }
    }

    pub fn register(&self, stored: StoredAgent) -> Result<()> {
        self.register_with_schema(stored, SchemaOwner::Engine)
    }

    pub fn register_with_schema(&self, stored: StoredAgent, owner: SchemaOwner) -> Result<()> {
        spelling::check_definition(&json!(stored))?;
        let mut agent = Agent::read(&stored)?;
        agent.schema_owner = owner;
        self.agents.lock().insert(stored.id.clone(), (stored, agent.into()));
        Ok(())
    }

    pub fn is_registered(&self, id: &str) -> bool {
        self.agents.lock().contains_key(id)
    }

    /// Waits for outcomes that are being saved, and closes MCP connections.
    pub async fn shut_down(&self) {
        self.saving.close();
        if timeout(STORE_TIMEOUT, self.saving.wait()).await.is_err() {
            self.abandon.cancel();
        }
        self.mcp.close().await;
    }
}

#[derive(Clone)]
pub struct Stores {
    pub agents: Arc<dyn Store>,
    pub sessions: Arc<dyn Store>,
    pub contexts: Arc<dyn Store>,
    pub logs: Arc<dyn Store>,
}

/// A runner, together with the ways to one caller's code.
#[derive(Clone)]
pub struct Caller {
    pub runner: Arc<Runner>,
    pub stores: Stores,
    pub model: Arc<dyn ModelProvider>,
    pub tools: Arc<dyn ToolHost>,
    pub observer: Arc<dyn Observer>,
    pub is_traced: bool,
    pub cancel: CancellationToken,
}

impl Caller {
    /// Wraps each wait, rather than a whole invocation, so that every level of a chain still logs its end.
    pub(crate) async fn unless_cancelled<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => Err(AgentError::InvocationCancelled),
            outcome = work => outcome,
        }
    }

    pub(crate) fn warn(&self, message: &str) {
        self.observer.tell(&Notice::Warning { message });
    }

    pub(crate) fn warn_once(&self, message: String) {
        let mut given = self.runner.warnings.lock();
        if given.len() < MOST_WARNINGS && given.insert(message.clone()) {
            self.warn(&message);
        }
    }

    pub(crate) fn tracer(&self) -> Option<&dyn Observer> {
        self.is_traced.then_some(&*self.observer)
    }

    /// A registered agent, else a stored one.
    pub async fn definition(&self, id: &str) -> Result<StoredAgent> {
        let registered = self.runner.agents.lock().get(id).map(|(stored, _)| stored.clone());
        match registered {
            Some(stored) => Ok(stored),
            None => self.stored_definition(id).await,
        }
    }

    /// What is stored must open, so a misspelt key in it is only warned of.
    async fn stored_definition(&self, id: &str) -> Result<StoredAgent> {
        let found = self.unless_cancelled(self.stores.agents.agent(id)).await?;
        let stored = found.map(with_stored_models).ok_or_else(|| AgentError::AgentNotFound { agent_id: id.into() })?;
        let is_first_use = self.runner.spell_checked.lock().insert(id.into());
        if is_first_use && let Err(mistake) = spelling::check_definition(&json!(stored)) {
            self.warn(&mistake.to_string());
        }
        Ok(stored)
    }

    pub(crate) async fn agent(&self, id: &str) -> Result<Arc<Agent>> {
        let registered = self.runner.agents.lock().get(id).map(|(_, agent)| agent.clone());
        if let Some(agent) = registered {
            return Ok(agent);
        }
        let stored = self.stored_definition(id).await?;
        spelling::check_guards(&json!(stored))?;
        Ok(Agent::read(&stored)?.into())
    }

    pub async fn definitions(&self) -> Result<Vec<StoredAgent>> {
        let mut all: Vec<_> = self.runner.agents.lock().values().map(|(stored, _)| stored.clone()).collect();
        for summary in self.stores.agents.agents().await? {
            if !self.runner.is_registered(&summary.id) {
                all.extend(self.stores.agents.agent(&summary.id).await?.map(with_stored_models));
            }
        }
        Ok(all)
    }
}
