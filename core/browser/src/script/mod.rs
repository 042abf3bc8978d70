//! Calls into `injected/`, which runs in an isolated world of each document.

mod messages;
mod world;

pub use messages::{
    Call, Choice, DropStage, FieldKind, Gesture, Intent, Landing, Look, OutlineNode, Point, Survey, Timers,
};
pub use world::{Handle, LANDING_BINDING, SCRIPT, TIMERS_SCRIPT, WORLD_NAME, World};
