//! The DevTools protocol: the pipe, and the few of its commands and events that are used.

pub mod commands;
pub mod events;
mod session;

pub use session::{CdpError, Command, Listener, Session};
