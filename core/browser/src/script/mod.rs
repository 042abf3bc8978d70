//! Calls into `injected/`, which runs in an isolated world of each document.

mod messages;
mod sight;
mod world;

pub use messages::{
    Call, Choice, Comparison, DropStage, FieldKind, Gesture, Inspection, Intent, Landing, Look, OutlineNode, Point,
    Survey, Timers,
};
pub use sight::{Holdings, Sight, parse_ref};
pub use world::{
    FRAME_BINDING, Handle, LANDING_BINDING, LISTENERS_SCRIPT, LOAD_TIMER, SCRIPT, SOCKET_BINDING, SOCKETS_SCRIPT,
    TIMERS_SCRIPT, WORLD_NAME, World,
};
