//! Makes a test of the commands that a parent gives.

mod conceal;
mod proof;
mod recorder;
mod reset;
mod session;
mod steps;
mod verify;

pub use recorder::{Recorder, record};
