//! The Model Context Protocol, as a client of tool servers and as a server of agents.

mod agents;
mod clients;
mod connection;
mod failure;
pub mod server;
mod stderr;

pub use agents::{AgentTools, ServeOptions};
pub use clients::{Clients, ServerStatus};
pub use connection::{RemoteTool, ServerConfig};

use serde::de::DeserializeOwned;
use serde_json::Value;

/// rmcp's types are most plainly built from the JSON that the protocol defines.
fn from_json<T: DeserializeOwned>(json: Value) -> T {
    serde_json::from_value(json).expect("the protocol's own shape")
}
