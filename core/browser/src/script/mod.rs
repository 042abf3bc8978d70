//! Calls into `injected/`, which runs in an isolated world of each document.

mod messages;
mod world;

pub use messages::{
    Call, Choice, Comparison, FieldKind, Gesture, Inspection, Intent, Landing, Look, OutlineNode, Point, Survey, Timers,
};
pub use world::{LANDING_BINDING, SCRIPT, TIMERS_SCRIPT, WORLD_NAME, World};
