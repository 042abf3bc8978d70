//! The runner API, and what other APIs share with it: access rules, errors and documents.

mod access;
mod body;
mod error;
mod exchange;
mod incoming;
mod info;
mod limiter;
pub mod local_token;
pub mod openapi;
mod routes;

pub use access::{Access, AccessOptions, Caller, refuse_private_runners};
pub use body::{input_url, read_body};
pub use error::{ApiError, Code};
pub use exchange::{Outgoing, exchange};
pub use incoming::Incoming;
pub use info::{Info, InfoOptions};
pub use routes::{Api, MAX_BODY_BYTES, MAX_RUNNERS, Options};
