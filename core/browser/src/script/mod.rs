//! Calls into `injected/`, which runs in an isolated world of each document.

mod messages;
mod world;

pub use messages::{Call, Choice, FieldKind, Gesture, Intent, Landing, Look, OutlineNode, Point};
pub use world::{LANDING_BINDING, SCRIPT, WORLD_NAME, World};
