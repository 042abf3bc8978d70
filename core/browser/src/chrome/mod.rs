//! Finds, starts, replaces and stops the Chrome process.

mod browser;
mod error;
mod flags;
mod lookup;
mod pool;
mod process;
mod profile;
pub mod sandbox;

pub use browser::{Access, Environment};
pub use error::LaunchError;
pub use lookup::find_browser;
pub use pool::Pool;
