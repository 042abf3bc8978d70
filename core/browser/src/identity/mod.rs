//! Which element is the one that was recorded. The page gives the facts, and all judging is done here.

mod caption;
mod facts;
mod judge;
mod key;
mod legacy;
mod objection;
mod routes;
mod score;
mod words;

pub use caption::is_whole;
pub use facts::{Candidate, Identity, Purpose};
pub use judge::{Judge, Verdict, complete};
pub use legacy::from_release_0_1;
pub use routes::{choose_by_routes, derived_routes};
pub use words::{is_generated, steady_words};
