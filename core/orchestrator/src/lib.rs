//! Durable runs across regions and machines.
//!
//! Owns runs, their jobs and the queue. It runs a job through `kit-checks`, and may also use `kit-sql`, `kit-report`
//! and `kit-util`.
//!
//! The tables in `state` are the truth, and `queue` only carries job ids. So a job that is delivered twice
//! is harmless: of the attempts to finish it, one wins.

pub mod client;
mod dispatch;
mod health;
mod http;
mod metrics;
mod options;
mod plan;
pub mod queue;
mod remote;
mod service;
mod state;
mod supervisor;
mod types;

pub use http::{Api, MAX_BODY_BYTES};
pub use options::Options;
pub use service::{Notice, Orchestrator};

#[test]
fn the_package_has_current_types() {
    kit_util::typescript::Declarations::default()
        .with::<Options>()
        .with::<Notice>()
        .with::<client::Remote>()
        .with::<types::RunStatus>()
        .with::<types::RunSummary>()
        .with::<client::Progress>()
        .with::<client::Grid>()
        .assert_committed("bindings-node/generated/orchestrator.d.ts");
}
