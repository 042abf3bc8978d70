//! The chain of handlers that may answer a request in its server's place. The first to answer decides.

mod blank;
mod chain;
mod credentials;
mod fence;
mod handler;
mod headers;
mod mock;
mod probation;
mod tape;

pub use chain::Handlers;
pub use credentials::{Credentials, take_credentials};
pub use handler::{Answer, Paused};
pub use mock::{Mock, MockReply};
pub use probation::Forbids;
pub use tape::{Sent, SocketReport, Tape, steady};
