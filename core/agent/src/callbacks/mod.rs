//! Users' JavaScript stores, tools, providers and assertions, behind the engine's traits.

mod caller;
mod eval;
mod provider;
mod request;
mod store;
mod tools;

pub use caller::{BuiltIn, Callbacks};
pub use provider::Providers;
pub use request::Request;
