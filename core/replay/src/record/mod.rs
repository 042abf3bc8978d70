//! Makes a test of the commands that a parent gives, or of what a person does.

mod by_hand;
mod conceal;
mod proof;
mod recorder;
mod reset;
mod session;
mod steps;
mod verify;

pub use by_hand::record_by_hand;
pub use recorder::{Recorder, record};
