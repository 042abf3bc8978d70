//! Finds checks, runs them, and serves them over HTTP. Users' functions are reached through [`Runners`].

mod batch;
pub mod command;
pub mod discovery;
mod error;
pub mod functions;
pub mod http;
mod input;
pub mod network;
pub mod orphan;
mod result;
mod runners;
pub mod secrets;
mod values;

pub use batch::{Batch, Entry};
pub use error::{Issue, RunnerError};
pub use input::Input;
pub use kit_report::Status;
pub use result::{Report, RunnerResult};
pub use runners::{Call, Catalog, Outcome, Returned, Runners};
pub use values::{PageUrl, Timeout};

/// How many checks a machine takes on at once by default.
pub fn default_concurrency() -> usize {
    2 * std::thread::available_parallelism().map_or(1, usize::from)
}

#[test]
fn the_package_has_current_types() {
    kit_util::typescript::Declarations::default()
        .with::<runners::Request>()
        .with::<runners::Listing>()
        .with::<Outcome>()
        .with::<Report>()
        .with::<RunnerError>()
        .with::<command::Flags>()
        .with::<command::Progress>()
        .with::<discovery::Search>()
        .with::<discovery::Discovery>()
        .with::<http::Options>()
        .with::<http::Incoming>()
        .with::<http::Outgoing>()
        .with::<http::InfoOptions>()
        .with::<http::Info>()
        .assert_committed("bindings-node/generated/runner.d.ts");
}
