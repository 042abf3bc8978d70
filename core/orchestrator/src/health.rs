//! Whether this process could take a run now.

use crate::Orchestrator;
use std::time::Duration;
use tokio::time::timeout;

/// Anyone may ask, and each probe is a write.
pub const PROBE_SPACING: Duration = Duration::from_millis(250);
const PATIENCE: Duration = Duration::from_secs(5);

impl Orchestrator {
    pub(crate) async fn can_store_runs(&self) -> bool {
        let probe = || async { async { self.state().await?.try_writing().await }.await.is_ok() };
        timeout(PATIENCE, self.store_probe.ask(probe)).await.unwrap_or(false)
    }
}
