//! The markdown test file: finding, reading and writing it.
//!
//! Owns the format alone. It does not know what a step does, starts no browser, and may use only `kit-util`.

mod action;
mod blocks;
mod destination;
mod file;
mod flaw;
mod markdown;
pub mod placeholder;
mod recording;
mod rewrite;
mod search;

pub use action::{SavedAction, StoredAction, walk};
pub use blocks::{Account, Block, BlockMode, BlockType, Component, Entry, parse as parse_blocks};
pub use destination::{Destination, DestinationError};
pub use file::{INLINE_SECRETS, TestFile};
pub use flaw::Flaw;
pub use markdown::render;
pub use recording::Recording;
pub use rewrite::{Rewrite, rewrite};
pub use search::expand;
