//! The Model Context Protocol, as a client of tool servers and as a server of agents.

mod agents;
mod catalog;
mod clients;
mod connection;
mod failure;
pub mod server;
mod server_config;
mod sse;
mod stderr;

pub use agents::{AgentTools, ServeOptions};
pub use catalog::RemoteTool;
pub use clients::{Clients, ServerStatus};
pub use server_config::ServerConfig;

use serde::de::DeserializeOwned;
use serde_json::Value;
use std::time::Duration;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);

/// rmcp's types are most plainly built from the JSON that the protocol defines.
fn from_json<T: DeserializeOwned>(json: Value) -> T {
    serde_json::from_value(json).expect("the protocol's own shape")
}
