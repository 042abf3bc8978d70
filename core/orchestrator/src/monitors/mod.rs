//! Checks that run on a schedule: when each runs, what its results mean, and what is kept of them.

mod config;
mod outcome;
mod schedule;
mod standing;
mod summary;
pub mod views;

pub use config::{Monitor, MonitorConfig, monitors_of};
pub use outcome::{Outcome, RegionResult};
pub use schedule::Period;
pub use standing::{Event, Incident, RegionView, Standing, Tick};
pub use summary::{DAY_MS, HOUR_MS, Summary};
