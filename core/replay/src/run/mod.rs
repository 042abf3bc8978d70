//! Replays tests.

mod block;
mod check;
mod files;
mod plan;
mod repair;
mod replay;
mod requests;
mod server;
mod sign_in;
mod signed_in;
mod suite;
mod test_run;
mod update;
mod warm;
mod watch;

pub use check::check;
pub use files::run_files;
pub use plan::Plan;
pub use server::Server;
pub use signed_in::SignedIn;
pub use test_run::{Stage, TestRun};
pub use warm::end_warm_browsers;
