//! Calls into `injected/`, which runs in an isolated world of each document.

mod deed;
mod messages;
mod sight;
mod world;

pub use deed::{Deed, Facts, Report, Scene, ShownText, Subject, ToolbarCommand, ToolbarView};
pub use messages::{
    Call, Choice, Comparison, DropStage, FieldKind, Gesture, Inspection, Intent, Landing, Look, OutlineNode, Point,
    Survey, Timers,
};
pub use sight::{Holdings, Sight, parse_ref};
pub use world::{
    DEED_BINDING, FRAME_BINDING, HAND_SCRIPT, Handle, LANDING_BINDING, LISTENERS_SCRIPT, LOAD_TIMER, SCRIPT,
    SOCKET_BINDING, SOCKETS_SCRIPT, TIMERS_SCRIPT, TOOLBAR_FUNCTION, WORLD_NAME, World,
};

#[test]
fn the_injected_script_has_current_types() {
    let declarations = kit_util::typescript::Declarations::default().with::<Call>().with::<Look>().with::<Landing>();
    let declarations = declarations.with::<Report>().with::<ToolbarView>().with::<ToolbarCommand>();
    declarations.assert_committed("core/browser/injected/generated.d.ts");
}
