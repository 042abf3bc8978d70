//! Which element is the one that was recorded.

mod healing;

pub use healing::{Candidate, Identity, Ladder, Purpose, Trace};
