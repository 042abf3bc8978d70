//! Runs agents: the loop, model providers, tools, memory, MCP and evals.
//!
//! Owns what a model is sent and what a [`store::Store`] holds, but no store itself. It may use `kit-host` and
//! `kit-util`.
//!
//! A [`Runner`] holds what lasts. Each call joins it with a [`Caller`], through which users' code is reached.

pub mod callbacks;
pub mod config;
pub mod content;
mod cost;
pub mod definition;
mod error;
pub mod eval;
mod invocation;
mod markup;
pub mod mcp;
pub mod memory;
mod meter;
pub mod model;
mod price;
pub mod providers;
pub mod records;
pub mod retry;
mod runner;
pub mod spelling;
pub mod store;
pub mod tools;
pub mod trace;

pub use error::{AgentError, ModelFault, Result};
pub use invocation::{Conversation, InvokeOptions, InvokeResult, Resumption};
pub use runner::{Caller, Runner, Stores};

/// The most that is read of one reply from a vendor or an MCP server.
const MAX_REPLY_BYTES: usize = 64 << 20;

#[test]
fn the_package_has_current_types() {
    kit_util::typescript::Declarations::default()
        .with::<callbacks::Request>()
        .with::<callbacks::Callbacks>()
        .with::<trace::Notice>()
        .with::<AgentError>()
        .with::<InvokeOptions>()
        .with::<InvokeResult>()
        .with::<Resumption>()
        .with::<Conversation>()
        .with::<config::Settings>()
        .with::<definition::Agent>()
        .with::<eval::EvalConfig>()
        .with::<eval::EvalResult>()
        .with::<eval::Suite>()
        .with::<memory::Trim>()
        .with::<memory::Trimmed>()
        .with::<model::Reply>()
        .with::<providers::ProviderSettings>()
        .with::<mcp::ServerConfig>()
        .with::<mcp::ServerStatus>()
        .with::<mcp::RemoteTool>()
        .with::<mcp::ServeOptions>()
        .with::<tools::InlineTool>()
        .with::<tools::ToolInfo>()
        .with::<tools::ToolOutcome>()
        .with::<records::AgentSummary>()
        .with::<records::SessionSummary>()
        .assert_committed("bindings-node/generated/agent.d.ts");
}
