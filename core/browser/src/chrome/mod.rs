//! Finds, starts, replaces and stops the Chrome process.

mod browser;
mod environment;
mod error;
mod flags;
mod lane;
mod lookup;
mod pool;
mod process;
mod profile;
pub mod sandbox;

pub use environment::{Access, Environment};
pub use error::LaunchError;
pub use lookup::{ensure_showable, find_browser};
pub use pool::Pool;
