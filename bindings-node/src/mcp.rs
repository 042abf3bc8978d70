use crate::{
    error::data_error,
    json::JsonString,
    tasks::{TaskId, Tasks},
};
use futures::FutureExt;
use indexmap::IndexMap;
use kit_agent::{
    mcp::{Clients, RemoteTool, ServerConfig, ServerStatus},
    spelling,
};
use napi_derive::napi;
use serde_json::Value;
use std::sync::Arc;

#[napi]
pub struct McpClients(Arc<Clients>);

impl McpClients {
    pub(crate) fn shared(&self) -> Arc<Clients> {
        self.0.clone()
    }
}

#[napi]
impl McpClients {
    #[napi(constructor, catch_unwind)]
    pub fn new(servers: JsonString<IndexMap<String, ServerConfig>>) -> napi::Result<Self> {
        let servers =
            servers.read_spell_checked(|servers| spelling::check_each::<ServerConfig>("mcp.servers", servers));
        Ok(Self(Clients::new(servers.map_err(data_error)?).into()))
    }

    #[napi(catch_unwind)]
    pub fn statuses(&self) -> JsonString<Vec<ServerStatus>> {
        JsonString::new(&self.0.statuses())
    }

    #[napi(catch_unwind)]
    pub fn tools(&self) -> JsonString<Vec<Arc<RemoteTool>>> {
        JsonString::new(&self.0.tools())
    }

    #[napi(catch_unwind)]
    pub fn connect(&self, tasks: &mut Tasks) -> TaskId<()> {
        let clients = self.shared();
        tasks.start(|_| async move { clients.connect_all().await }.unit_error())
    }

    #[napi(catch_unwind)]
    pub fn call(&self, tasks: &mut Tasks, server: String, tool: String, input: JsonString<Value>) -> TaskId<Value> {
        let clients = self.shared();
        tasks.start(|_| async move {
            clients.call(&server, &tool, &input.read_for_agent()?).await.map(|result| result.output)
        })
    }

    #[napi(catch_unwind)]
    pub fn close(&self, tasks: &mut Tasks) -> TaskId<()> {
        let clients = self.shared();
        tasks.start(|_| async move { clients.close().await }.unit_error())
    }
}
