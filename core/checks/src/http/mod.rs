//! The runner API, and what other APIs share with it: access rules, errors and documents.

mod access;
mod body;
mod error;
mod exchange;
mod info;
pub mod local_token;
pub mod openapi;
mod routes;
mod turns;

pub use access::{Access, AccessOptions, Caller, refuse_private_runners};
pub use body::{input_url, read_body};
pub use error::{ApiError, Code};
pub use exchange::{Incoming, Outgoing, exchange};
pub use info::{Info, InfoOptions};
pub use routes::{Api, MAX_BODY_BYTES, MAX_RUNNERS, Options};
