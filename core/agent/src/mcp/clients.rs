//! The configured tool servers. Each is connected on first need, and again after a failure.

use super::{
    catalog::RemoteTool,
    connection::{CallError, Connection},
    server_config::ServerConfig,
};
use crate::{AgentError, Result, content::ToolResult};
use futures::{
    FutureExt,
    future::{BoxFuture, Shared, join_all},
};
use indexmap::IndexMap;
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::Value;
use serde_with::skip_serializing_none;
use std::sync::Arc;
use tokio::task::AbortHandle;
use ts_rs::TS;

type Opened = std::result::Result<Arc<Connection>, String>;

#[derive(Default)]
enum State {
    #[default]
    Idle,
    Opening(Shared<BoxFuture<'static, Opened>>, AbortHandle),
    Failed(String),
}

impl State {
    /// The outcome so far, with a connection that has died counted as failed.
    fn settled(&self) -> Option<Opened> {
        match self {
            Self::Idle => None,
            Self::Failed(why) => Some(Err(why.clone())),
            Self::Opening(opening, _) => {
                let alive =
                    |it: Arc<Connection>| if it.is_open() { Ok(it) } else { Err(it.explain("the connection closed")) };
                Some(opening.clone().now_or_never()?.and_then(alive))
            }
        }
    }
}

struct Server {
    config: ServerConfig,
    state: Mutex<State>,
}

#[skip_serializing_none]
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ServerStatus {
    name: String,
    connected: bool,
    tool_count: usize,
    error: Option<String>,
    tool_names: Vec<String>,
}

#[derive(Default)]
pub struct Clients(IndexMap<String, Server>);

fn not_connected(server: &str, why: &str) -> AgentError {
    AgentError::mcp(format!("MCP server \"{server}\" is not connected: {why}"))
}

impl Clients {
    pub fn new(servers: IndexMap<String, ServerConfig>) -> Self {
        Self(servers.into_iter().map(|(name, config)| (name, Server { config, state: Mutex::default() })).collect())
    }

    async fn connection(&self, name: &str) -> Result<(&Server, Arc<Connection>)> {
        let server = self.0.get(name).ok_or_else(|| not_connected(name, "it is not configured"))?;
        let opening = {
            let mut state = server.state.lock();
            match &*state {
                State::Opening(opening, _) if !matches!(state.settled(), Some(Err(_))) => opening.clone(),
                _ => {
                    // A task of its own, so that one caller's cancellation does not fail the others.
                    let (name, config) = (name.to_owned(), server.config.clone());
                    let task = tokio::spawn(async move {
                        Connection::open(&name, &config).await.map(Arc::new).map_err(|why| config.redact(why))
                    });
                    let abort = task.abort_handle();
                    let opening =
                        task.map(|joined| joined.unwrap_or_else(|_| Err("it was shut down".into()))).boxed().shared();
                    *state = State::Opening(opening.clone(), abort);
                    opening
                }
            }
        };
        Ok((server, opening.await.map_err(|why| not_connected(name, &why))?))
    }

    /// A failure is kept in that server's status.
    pub async fn connect_all(&self) {
        join_all(self.0.keys().map(|name| self.connection(name))).await;
    }

    pub(crate) async fn tools_of(&self, server: &str) -> Result<Vec<Arc<RemoteTool>>> {
        let (_, connection) = self.connection(server).await?;
        connection.update_tools().await;
        Ok(connection.catalog.last_listed())
    }

    pub async fn call(&self, name: &str, tool: &str, input: &Value) -> Result<ToolResult> {
        let (server, connection) = self.connection(name).await?;
        if !connection.catalog.has(tool) {
            connection.update_tools().await;
        }
        if !connection.catalog.has(tool) {
            return Err(AgentError::ToolNotFound { tool_name: tool.into(), cause: None });
        }
        connection.call(tool, input).await.map_err(|error| match error {
            CallError::Refused(why) => AgentError::mcp(server.config.redact(why)),
            CallError::Broken(why) => {
                let (why, mut state) = (server.config.redact(why), server.state.lock());
                if state.settled().is_some_and(|it| it.is_ok_and(|current| Arc::ptr_eq(&current, &connection))) {
                    *state = State::Failed(why.clone());
                }
                not_connected(name, &why)
            }
        })
    }

    /// Of the servers that are connected now.
    pub fn tools(&self) -> Vec<Arc<RemoteTool>> {
        let connections = self.0.values().filter_map(|server| server.state.lock().settled()?.ok());
        connections.flat_map(|connection| connection.catalog.last_listed()).collect()
    }

    pub fn statuses(&self) -> Vec<ServerStatus> {
        let status = |(name, server): (&String, &Server)| {
            let settled = server.state.lock().settled();
            let tools = settled.iter().flatten().flat_map(|connection| connection.catalog.last_listed());
            let tool_names: Vec<_> = tools.map(|tool| tool.name.clone()).collect();
            let connected = matches!(settled, Some(Ok(_)));
            ServerStatus {
                name: name.clone(),
                connected,
                tool_count: tool_names.len(),
                error: settled.and_then(Opened::err),
                tool_names,
            }
        };
        self.0.iter().map(status).collect()
    }

    pub async fn close(&self) {
        let states: Vec<_> = self.0.values().map(|server| std::mem::take(&mut *server.state.lock())).collect();
        join_all(states.into_iter().map(|state| async move {
            let State::Opening(opening, task) = state else { return };
            task.abort();
            if let Ok(connection) = opening.await {
                connection.close().await;
            }
        }))
        .await;
    }
}
