//! Makes a test of the commands that a parent gives.

mod conceal;
mod recorder;
mod steps;

pub use recorder::{Recorder, record};
