//! Which element is the one that was recorded. The page gives the facts, and all judging is done here.

mod caption;
mod doubt;
mod facts;
mod judge;
mod key;
mod legacy;
mod objection;
mod routes;
mod score;
mod scored;
mod standing;
mod words;

pub use caption::is_whole;
pub use facts::{Candidate, Identity, Purpose};
pub use judge::Verdict;
pub use legacy::from_release_0_1;
pub use routes::{choose_by_routes, derived_routes};
pub use scored::Sought;
pub use standing::complete;
pub use words::{is_generated, steady_words};
