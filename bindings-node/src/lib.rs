//! The engine as one Node.js addon.
//!
//! Owns only the crossing: data goes as a [`json::JsonString`] or a Buffer, and work as a [`tasks::TaskId`]. The types
//! that they name reach TypeScript through `header.d.ts`. It may use every other crate.

pub mod agent;
pub mod browser;
pub mod browser_tools;
pub mod checks;
mod error;
pub mod eval;
pub mod export;
pub mod json;
mod log;
pub mod mcp;
pub mod model;
pub mod orchestrator;
pub mod replay;
pub mod report;
pub mod store;
pub mod tasks;
