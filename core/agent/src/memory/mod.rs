//! How much of a session or context bucket is sent. What is stored is never trimmed.

mod context;
mod remembered;
mod session;
mod summaries;
mod summary;
mod thread;

pub(crate) use context::Bucket;
pub(crate) use remembered::Summaries;
pub(crate) use summary::is_summary;
pub use summary::{Trim, Trimmed, summarize, trim_with_summary};
pub(crate) use thread::Thread;

/// An estimate. Characters are counted as JavaScript counts them.
fn tokens(text: &str) -> usize {
    text.encode_utf16().count().div_ceil(4)
}

/// How many items, taken in order, fit the budget.
fn fitting(costs: impl Iterator<Item = usize>, budget: usize) -> usize {
    costs.scan(budget, |left, cost| left.checked_sub(cost).map(|rest| *left = rest)).count()
}
