//! The engine as one Node.js addon. Data crosses as JSON strings and Buffers.

pub mod agent;
pub mod browser;
pub mod browser_tools;
pub mod eval;
pub mod mcp;
pub mod model;
pub mod orchestrator;
pub mod replay;
pub mod report;
pub mod runner;
pub mod store;
pub mod tasks;

use kit_util::json;
use serde::{Serialize, de::DeserializeOwned};

fn node_error(error: impl ToString) -> napi::Error {
    napi::Error::from_reason(error.to_string())
}

/// An error whose message is JSON, from which its package rebuilds the right class.
fn data_error(error: impl Serialize) -> napi::Error {
    node_error(json::to_string(&error))
}

fn argument<T: DeserializeOwned>(json: &str) -> napi::Result<T> {
    json::read_javascript(json).map_err(node_error)
}
