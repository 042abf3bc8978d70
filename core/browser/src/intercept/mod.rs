//! The chain of handlers that may answer a request in its server's place. The first to answer decides.

mod blank;
mod chain;
mod credentials;
mod fence;
mod handler;

pub use chain::Handlers;
pub use credentials::{Credentials, take_credentials};
pub use handler::{Answer, Paused};
