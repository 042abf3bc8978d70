//! The client of the hosted st4ck service, where a test, its accounts and its log all live.
//!
//! Owns the service's wire format and the saved sign-in state. It replays through `kit-replay`, and may also use what
//! that uses.

mod client;
mod log;
mod options;
mod platform;
mod run;
mod signal;
mod states;
mod token;

pub use options::HostedOptions;
pub use run::execute;

#[test]
fn the_package_has_current_types() {
    let declarations = kit_util::typescript::Declarations::default().with::<HostedOptions>();
    declarations.assert_committed("bindings-node/generated/st4ck.d.ts");
}
