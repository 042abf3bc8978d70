//! A model at the browser: the built-in agent, and the tools that somebody else's agent gets over MCP or as a library.
//!
//! Owns what a model is told and shown. It acts only through `kit-replay`'s sessions, and reaches models through
//! `kit-agent`.

mod controls;
mod pilot;
mod repair;
mod specs;
mod tools;
mod view;

pub use pilot::{AgentOptions, Pilot};
pub use tools::BrowserTools;
