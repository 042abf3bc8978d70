//! Performs one action in one window. Replay, recording, JSON lines and a model's tools all come here.

mod album;
mod camera;
mod context;
mod perform;
mod picture;
mod witness;

pub use album::Album;
pub use context::{Context, Mode};
pub use perform::{Pace, Position, Session};
