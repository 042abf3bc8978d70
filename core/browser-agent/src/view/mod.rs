//! What a model is shown of a page: little, but with nothing out of its reach.

mod changes;
mod find;
mod fold;
mod lines;

pub use changes::View;
