use crate::{
    AgentError, Result,
    config::Settings,
    definition::Agent,
    mcp::Clients,
    memory::Summaries,
    model::ModelProvider,
    records::StoredAgent,
    store::Store,
    tools::{Registry, ToolHost},
    trace::Observer,
};
use indexmap::IndexMap;
use parking_lot::Mutex;
use std::sync::Arc;
use tokio::sync::RwLock;
use tokio_util::sync::CancellationToken;

/// What lasts from one invocation to the next.
#[derive(Default)]
pub struct Runner {
    pub(crate) settings: Settings,
    agents: Mutex<IndexMap<String, (StoredAgent, Arc<Agent>)>>,
    pub tools: Registry,
    pub mcp: Arc<Clients>,
    pub(crate) summaries: Summaries,
    /// Held for reading while an invocation saves its outcome.
    pub(crate) saving: RwLock<()>,
}

impl Runner {
    pub fn new(settings: Settings, mcp: Arc<Clients>) -> Self {
        Self { settings, mcp, ..Self::default() }
    }

    pub fn register(&self, stored: StoredAgent) -> Result<()> {
        let agent = Agent::read(&stored)?.into();
        self.agents.lock().insert(stored.id.clone(), (stored, agent));
        Ok(())
    }

    pub fn is_registered(&self, id: &str) -> bool {
        self.agents.lock().contains_key(id)
    }

    /// Waits for outcomes that are being saved, and closes MCP connections.
    pub async fn shut_down(&self) {
        drop(self.saving.write().await);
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

    pub(crate) fn tracer(&self) -> Option<&dyn Observer> {
        self.is_traced.then_some(&*self.observer)
    }

    /// A registered agent, else a stored one.
    pub async fn definition(&self, id: &str) -> Result<StoredAgent> {
        let registered = self.runner.agents.lock().get(id).map(|(stored, _)| stored.clone());
        match registered {
            Some(stored) => Ok(stored),
            None => {
                self.stores.agents.agent(id).await?.ok_or_else(|| AgentError::AgentNotFound { agent_id: id.into() })
            }
        }
    }

    pub(crate) async fn agent(&self, id: &str) -> Result<Arc<Agent>> {
        let registered = self.runner.agents.lock().get(id).map(|(_, agent)| agent.clone());
        match registered {
            Some(agent) => Ok(agent),
            None => Ok(Agent::read(&self.unless_cancelled(self.definition(id)).await?)?.into()),
        }
    }

    pub async fn definitions(&self) -> Result<Vec<StoredAgent>> {
        let mut all: Vec<_> = self.runner.agents.lock().values().map(|(stored, _)| stored.clone()).collect();
        for summary in self.stores.agents.agents().await? {
            if !self.runner.is_registered(&summary.id) {
                all.extend(self.stores.agents.agent(&summary.id).await?);
            }
        }
        Ok(all)
    }
}
