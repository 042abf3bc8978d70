//! The parent that is another process: JSON lines come in, and results go out.

mod command;
mod input;
mod parent;

pub use parent::JsonLines;
