//! `record --by-hand`: a person drives the window, and a toolbar beside it steers the recording.

mod drafts;
mod drive;
mod suggest;
mod tabs;

pub use drive::record_by_hand;
