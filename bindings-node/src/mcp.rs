use crate::{
    agent::{proofread, read},
    data_error,
    tasks::Tasks,
};
use futures::FutureExt;
use kit_agent::{
    mcp::{Clients, ServerConfig},
    spelling,
};
use kit_util::json;
use napi_derive::napi;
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
    /// Takes `MCPServerConfig`s by name.
    #[napi(constructor, catch_unwind)]
    pub fn new(servers: String) -> napi::Result<Self> {
        let servers = proofread(&servers, |servers| spelling::check_each::<ServerConfig>("mcp.servers", servers));
        Ok(Self(Clients::new(servers.map_err(data_error)?).into()))
    }

    /// `ServerStatus[]`.
    #[napi(catch_unwind)]
    pub fn statuses(&self) -> String {
        json::to_string(&self.0.statuses())
    }

    /// `RemoteTool[]`.
    #[napi(catch_unwind)]
    pub fn tools(&self) -> String {
        json::to_string(&self.0.tools())
    }

    #[napi(catch_unwind)]
    pub fn connect(&self, tasks: &mut Tasks) -> u32 {
        let clients = self.shared();
        tasks.start(|_| async move { clients.connect_all().await }.unit_error())
    }

    #[napi(catch_unwind)]
    pub fn call(&self, tasks: &mut Tasks, server: String, tool: String, input: String) -> u32 {
        let clients = self.shared();
        tasks.start(|_| async move { clients.call(&server, &tool, &read(&input)?).await })
    }

    #[napi(catch_unwind)]
    pub fn close(&self, tasks: &mut Tasks) -> u32 {
        let clients = self.shared();
        tasks.start(|_| async move { clients.close().await }.unit_error())
    }
}
