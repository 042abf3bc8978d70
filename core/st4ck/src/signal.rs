use kit_browser::Failure;
use kit_replay::{Console, interrupted};
use std::time::Duration;
use tokio::time::sleep;

const PATIENCE_AFTER_SIGNAL: Duration = Duration::from_secs(5);

/// For calls that must not be left undone: after a signal they get a few seconds more.
pub async fn despite_signal<T>(
    console: &Console,
    work: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    tokio::select! {
        outcome = work => outcome,
        () = async { console.interrupt.cancelled().await; sleep(PATIENCE_AFTER_SIGNAL).await } => Err(interrupted()),
    }
}
