//! Serves a set of tools to one MCP client, over messages that the host carries.

use super::from_json;
use crate::{callbacks::Request, content::Part, model::ToolSpec};
use async_trait::async_trait;
use futures::{StreamExt, channel::mpsc};
use kit_host::Host;
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ListToolsResult, PaginatedRequestParams, ServerConfig,
    },
    service::{RequestContext, RxJsonRpcMessage, TxJsonRpcMessage, serve_directly_with_ct},
};
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

#[async_trait]
pub trait ToolSet: Send + Sync + 'static {
    /// The `name` and `version` that the server gives, and any `instructions` for the client's model.
    fn identity(&self) -> (String, String, Option<String>);

    async fn list(&self) -> Result<Vec<ToolSpec>, String>;

    /// Both outcomes are for the client's model.
    async fn call(&self, name: &str, arguments: Value, cancel: CancellationToken) -> Result<Vec<Part>, String>;
}

struct Handler<T>(T);

impl<T: ToolSet> ServerHandler for Handler<T> {
    fn get_info(&self) -> ServerConfig {
        let (name, version, instructions) = self.0.identity();
        let mut info = ServerConfig::default();
        info.capabilities = from_json(json!({ "tools": {} }));
        info.server_info = from_json(json!({ "name": name, "version": version }));
        info.instructions = instructions;
        info
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.0.list().await.map_err(|why| ErrorData::internal_error(why, None))?;
        let tool = |it: ToolSpec| {
            from_json(json!({ "name": it.name, "description": it.description, "inputSchema": it.parameters }))
        };
        Ok(ListToolsResult::with_all_items(tools.into_iter().map(tool).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let content = |parts: &[Part]| parts.iter().map(|part| from_json(part.to_mcp())).collect();
        let result = match self.0.call(&request.name, request.arguments.unwrap_or_default().into(), context.ct).await {
            Ok(parts) => CallToolResult::success(content(&parts)),
            Err(why) => CallToolResult::error(content(&[Part::Text(format!("Error: {why}"))])),
        };
        Ok(result.into())
    }
}

/// Ends when the client has gone. No handshake is demanded, since a stateless HTTP transport carries one request.
pub async fn serve(tools: impl ToolSet, host: &Host) {
    let (to_server, incoming) = mpsc::unbounded::<RxJsonRpcMessage<RoleServer>>();
    let (outgoing, mut from_server) = mpsc::unbounded::<TxJsonRpcMessage<RoleServer>>();
    let departure = CancellationToken::new();
    let service = serve_directly_with_ct(Handler(tools), (outgoing, incoming), None, departure.clone());
    let send = async |message: Value| drop(host.call::<IgnoredAny>(&Request::McpSend { message: &message }).await);
    let receiving = async {
        let (to_server, _cancels_calls) = (to_server, departure.drop_guard());
        while let Ok(Some(message)) = host.call::<Option<Value>>(&Request::McpReceive).await {
            let id = message["id"].clone();
            match serde_json::from_value(message) {
                Ok(message) => drop(to_server.unbounded_send(message)),
                Err(_) => send(
                    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": -32600, "message": "Invalid request" } }),
                )
                .await,
            }
        }
    };
    let sending = async {
        while let Some(message) = from_server.next().await {
            send(json!(message)).await;
        }
    };
    let _ = tokio::join!(receiving, sending, service.waiting());
}
