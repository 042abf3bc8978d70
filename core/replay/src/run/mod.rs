//! Replays tests.

mod block;
mod check;
mod plan;
mod repair;
mod replay;
mod server;
mod sign_in;
mod signed_in;
mod suite;
mod test_run;
mod update;

pub use check::check;
pub use plan::Plan;
pub use server::Server;
pub use signed_in::SignedIn;
pub use suite::run_files;
pub use test_run::{Stage, TestRun};
