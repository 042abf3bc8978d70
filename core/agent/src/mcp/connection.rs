//! One live connection to a tool server.

use super::{
    REQUEST_TIMEOUT,
    catalog::Catalog,
    failure, from_json,
    server_config::{ServerConfig, Service},
    stderr::StderrTail,
};
use crate::content::{ToolResult, text_of};
use rmcp::{
    Peer, RoleClient, ServiceError,
    model::{ClientRequest, RequestId},
    service::PeerRequestOptions,
};
use serde_json::{Value, json};
use std::{sync::Arc, time::Duration};
use tokio::{runtime::Handle, sync::Mutex, time::timeout};
use tokio_util::task::AbortOnDropHandle;

pub struct Connection {
    peer: Peer<RoleClient>,
    service: Mutex<Service>,
    stderr: StderrTail,
    config: ServerConfig,
    pub catalog: Arc<Catalog>,
    _watcher: Option<AbortOnDropHandle<()>>,
}

pub enum CallError {
    /// The server answered, or is only slow.
    Refused(String),
    Broken(String),
}

/// Tells the server when a request is dropped unanswered.
struct Unanswered(Option<(Peer<RoleClient>, RequestId)>);

impl Drop for Unanswered {
    fn drop(&mut self) {
        if let Some(((peer, id), runtime)) = self.0.take().zip(Handle::try_current().ok()) {
            runtime.spawn(async move { peer.notify_cancelled(from_json(json!({ "requestId": id }))).await });
        }
    }
}

impl Connection {
    pub async fn open(server_name: &str, config: &ServerConfig) -> Result<Self, String> {
        let (stderr, catalog) = (StderrTail::default(), Catalog::new(server_name));
        let opening = async {
            let service = config.open(&catalog, &stderr).await?;
            let watcher = catalog.watch(service.peer()).await;
            catalog.update(service.peer()).await?;
            Ok::<_, String>((service, watcher))
        };
        let opened =
            timeout(REQUEST_TIMEOUT, opening).await.unwrap_or_else(|_| Err("it gave no answer in 60 s".into()));
        tracing::info!(server = server_name, is_connected = opened.is_ok(), "opened an MCP connection");
        let (service, watcher) = match opened {
            Ok(opened) => opened,
            Err(why) => {
                stderr.drain().await;
                return Err(config.with_stderr(&why, &stderr));
            }
        };
        let peer = service.peer().clone();
        Ok(Self { peer, catalog, service: service.into(), stderr, config: config.clone(), _watcher: watcher })
    }

    /// If the tools cannot be listed, the last listing stands, and a call finds out what is wrong.
    pub async fn update_tools(&self) {
        if self.catalog.update(&self.peer).await.is_err() {
            tracing::warn!("an MCP server's tools could not be listed again");
        }
    }

    /// Adds what a child last wrote to stderr.
    pub fn explain(&self, why: &str) -> String {
        self.config.with_stderr(why, &self.stderr)
    }

    pub fn is_open(&self) -> bool {
        !self.peer.is_transport_closed()
    }

    pub async fn call(&self, tool: &str, input: &Value) -> Result<ToolResult, CallError> {
        let params = json!({ "name": tool, "arguments": input.as_object().cloned().unwrap_or_default() });
        let request = ClientRequest::CallToolRequest(from_json(json!({ "method": "tools/call", "params": params })));
        let answered = async {
            let sent =
                self.peer.send_cancellable_request(request, PeerRequestOptions::with_timeout(REQUEST_TIMEOUT)).await?;
            let mut unanswered = Unanswered(Some((self.peer.clone(), sent.id.clone())));
            let response = sent.await_response().await;
            unanswered.0 = None;
            response
        };
        let mut answer = match answered.await {
            Ok(answer) => json!(answer),
            Err(error) => return Err(self.failure(error).await),
        };

        if answer["resultType"] == "input_required" {
            return Err(CallError::Refused("The MCP tool asked for more input, which this client cannot give".into()));
        }
        let items = answer["content"].as_array_mut().map(std::mem::take).unwrap_or_default();
        let result = ToolResult::of_mcp_result(items, answer["structuredContent"].take());
        if answer["isError"] == true {
            let why = Some(text_of(&result.parts)).filter(|text| !text.is_empty());
            return Err(CallError::Refused(why.unwrap_or_else(|| "The MCP tool failed, and gave no reason".into())));
        }
        Ok(result)
    }

    async fn failure(&self, error: ServiceError) -> CallError {
        let why = match error {
            ServiceError::McpError(error) => return CallError::Refused(error.message.into()),
            ServiceError::Timeout { .. } => return CallError::Refused("The MCP server gave no answer in 60 s".into()),
            // rmcp does not tell the two apart on an event stream.
            ServiceError::TransportClosed => {
                "it closed the connection, or sent a reply over the limit of 64 MiB".into()
            }
            other => failure::explain(&other),
        };
        self.stderr.drain().await;
        CallError::Broken(self.explain(&why))
    }

    pub async fn close(&self) {
        let _ = self.service.lock().await.close_with_timeout(Duration::from_secs(10)).await;
    }
}
