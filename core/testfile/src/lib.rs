//! The markdown test file: finding, reading and writing it.
//!
//! Owns the format alone. It does not know what a step does, starts no browser, and may use only `kit-util`.

mod action;
mod blocks;
mod destination;
mod evidence;
mod file;
mod flaw;
mod markdown;
pub mod placeholder;
mod recording;
mod render;
mod rewrite;
mod search;

pub use action::{SavedAction, StoredAction, in_arms, walk};
pub use blocks::{Account, Block, BlockMode, BlockType, Component, Entry, parse as parse_blocks};
pub use destination::{Destination, DestinationError};
pub use evidence::{Records, fingerprint};
pub use file::{DRAFT, INLINE_SECRETS, SESSION, TestFile, beside};
pub use flaw::Flaw;
pub use recording::Recording;
pub use render::NewFile;
pub use rewrite::Revision;
pub use search::{expand, is_test, markdown_in};
