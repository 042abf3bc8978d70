//! Finds checks, runs them, and serves them over HTTP.
//!
//! Owns discovery, time limits, results, and who is trusted. Users' functions are reached through [`Runners`], so it
//! starts no browser. It may use `kit-testfile`, `kit-report`, `kit-host` and `kit-util`.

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
mod workers;

pub use batch::{Batch, Entry};
pub use error::{Issue, RunnerError, message};
pub use input::Input;
pub use kit_report::Status;
pub use result::{Report, RunnerResult, subject_of};
pub use runners::{Call, Catalog, Outcome, Returned, Runners};
pub use values::{PageUrl, Timeout};
pub use workers::{Lease, WorkerPool};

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
        .with::<command::Config>()
        .with::<command::Flags>()
        .with::<command::Progress>()
        .with::<discovery::Search>()
        .with::<discovery::Discovery>()
        .with::<functions::Options>()
        .with::<http::Options>()
        .with::<http::Incoming>()
        .with::<http::Outgoing>()
        .with::<http::InfoOptions>()
        .with::<http::Info>()
        .assert_committed("bindings-node/generated/runner.d.ts");
}
