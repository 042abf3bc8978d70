//! A server's tools, listed again when it says that they have changed.

use super::{REQUEST_TIMEOUT, failure, from_json};
use kit_util::schema::Validator;
use parking_lot::Mutex;
use rmcp::{
    ClientHandler, Peer, RoleClient,
    model::{ClientConfig, ProtocolVersion},
    service::NotificationContext,
};
use serde::Serialize;
use serde_json::{Value, json};
use std::{
    sync::{
        Arc, OnceLock, Weak,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;
use ts_rs::TS;

/// Changes come in bursts, which one listing then covers.
const BURST: Duration = Duration::from_millis(50);
const SUBSCRIBE_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RemoteTool {
    pub name: String,
    pub description: String,
    #[ts(type = "Record<string, unknown>")]
    pub input_schema: Value,
    pub server_name: String,
    #[serde(skip)]
    validator: OnceLock<Option<Validator>>,
    #[serde(skip)]
    catalog: Weak<Catalog>,
}

impl RemoteTool {
    /// Whether its server has since listed its tools without it.
    pub(crate) fn is_withdrawn(&self) -> bool {
        self.catalog.upgrade().is_some_and(|catalog| !catalog.has(&self.name))
    }

    /// A schema that does not compile is left for its server to apply.
    pub(crate) fn violations(&self, input: &Value) -> Vec<String> {
        let validator = self.validator.get_or_init(|| Validator::new(&self.input_schema).ok());
        validator.as_ref().map(|validator| validator.violations(input)).unwrap_or_default()
    }
}

#[derive(Default)]
pub struct Catalog {
    this: Weak<Self>,
    server_name: String,
    tools: Mutex<Vec<Arc<RemoteTool>>>,
    changes: AtomicU64,
    /// How many changes the last listing covers. It is held during a listing.
    covered: tokio::sync::Mutex<Option<u64>>,
    /// Set while a server of revision 2026-07-28 has no stream on which to announce a change.
    is_unwatched: AtomicBool,
}

impl Catalog {
    pub fn new(server_name: &str) -> Arc<Self> {
        Arc::new_cyclic(|this| Self { this: this.clone(), server_name: server_name.into(), ..Self::default() })
    }

    pub fn last_listed(&self) -> Vec<Arc<RemoteTool>> {
        self.tools.lock().clone()
    }

    /// Lists the tools, unless the last listing still holds.
    pub async fn update(&self, peer: &Peer<RoleClient>) -> Result<(), String> {
        if self.is_unwatched.load(Relaxed) {
            // rmcp still answers from its cache for the server's `ttlMs`.
            self.changes.fetch_add(1, Relaxed);
        }
        let mut covered = self.covered.lock().await;
        let changes = Some(self.changes.load(Relaxed));
        if *covered == changes || peer.peer_info().is_some_and(|info| info.capabilities.tools.is_none()) {
            return Ok(());
        }
        let listed = timeout(REQUEST_TIMEOUT, peer.list_all_tools()).await.map_err(|_| "it gave no answer in 60 s")?;
        let listed = listed.map_err(|error| failure::explain(&error))?;
        let tools = listed.into_iter().map(|tool| RemoteTool {
            name: tool.name.into(),
            description: tool.description.unwrap_or_default().into(),
            input_schema: json!(*tool.input_schema),
            server_name: self.server_name.clone(),
            validator: OnceLock::new(),
            catalog: self.this.clone(),
        });
        *self.tools.lock() = tools.map(Arc::new).collect();
        *covered = changes;
        Ok(())
    }

    pub fn has(&self, tool: &str) -> bool {
        self.tools.lock().iter().any(|it| it.name == tool)
    }

    /// A listing that fails here is tried again on the next use.
    async fn on_change(&self, peer: &Peer<RoleClient>) {
        self.changes.fetch_add(1, Relaxed);
        sleep(BURST).await;
        let _ = self.update(peer).await;
    }

    /// From revision 2026-07-28, a server announces changes only to a client that subscribes.
    pub async fn watch(self: &Arc<Self>, peer: &Peer<RoleClient>) -> Option<AbortOnDropHandle<()>> {
        let info = peer.peer_info().filter(|info| !info.protocol_version.has_initialize())?;
        self.is_unwatched.store(true, Relaxed);
        info.capabilities.tools.as_ref().filter(|tools| tools.list_changed == Some(true))?;
        let subscribing = peer.listen(from_json(json!({ "toolsListChanged": true })));
        let subscription = timeout(SUBSCRIBE_TIMEOUT, subscribing).await.ok()?.ok();
        let mut subscription = subscription.filter(|it| it.acknowledged().tools_list_changed == Some(true))?;
        self.is_unwatched.store(false, Relaxed);
        let (catalog, peer) = (self.clone(), peer.clone());
        Some(AbortOnDropHandle::new(tokio::spawn(async move {
            while let Ok(Some(_)) = subscription.next().await {
                catalog.on_change(&peer).await;
            }
            catalog.is_unwatched.store(true, Relaxed);
        })))
    }
}

impl ClientHandler for Catalog {
    fn get_info(&self) -> ClientConfig {
        let mut client = ClientConfig::default();
        client.protocol_version = ProtocolVersion::LATEST_WITH_INITIALIZE;
        client.client_info = from_json(json!({ "name": "agent-runner", "version": env!("CARGO_PKG_VERSION") }));
        client
    }

    async fn on_tool_list_changed(&self, context: NotificationContext<RoleClient>) {
        self.on_change(&context.peer).await;
    }
}
