//! Durable runs across regions and machines.
//!
//! Owns runs, their jobs, the queue, monitors and alerts. It runs a job through `kit-checks`, and may also use `kit-sql`, `kit-report`
//! and `kit-util`.
//!
//! The tables in `state` are the truth, and `queue` only carries job ids. So a job that is delivered twice
//! is harmless: of the attempts to finish it, one wins.

mod alerts;
pub mod client;
mod dispatch;
mod duties;
mod health;
mod http;
mod metrics;
mod monitoring;
mod monitors;
mod options;
mod plan;
pub mod queue;
mod refusals;
mod remote;
mod service;
mod state;
mod supervisor;
mod types;

pub use alerts::Trial;
pub use http::{Api, MAX_BODY_BYTES};
pub use monitoring::Monitoring;
pub use options::Options;
pub use service::{Notice, Orchestrator};
pub use state::try_store;

#[test]
fn the_package_has_current_types() {
    kit_util::typescript::Declarations::default()
        .with::<Options>()
        .with::<Notice>()
        .with::<client::Remote>()
        .with::<types::RunStatus>()
        .with::<types::RunSummary>()
        .with::<types::RunList>()
        .with::<monitors::views::MonitorList>()
        .with::<monitors::views::MonitorHistory>()
        .with::<monitors::views::ResultList>()
        .with::<monitors::views::IncidentList>()
        .with::<alerts::Alert>()
        .with::<Trial>()
        .with::<client::Progress>()
        .with::<client::Grid>()
        .assert_committed("bindings-node/generated/orchestrator.d.ts");
}
