//! Whether this process could take a run now.

use crate::Orchestrator;
use std::time::Duration;
use tokio::time::timeout;

const TIMEOUT: Duration = Duration::from_secs(5);

impl Orchestrator {
    pub(crate) async fn can_store_runs(&self) -> bool {
        let probe = || async { async { self.state().await?.try_writing().await }.await.is_ok() };
        timeout(TIMEOUT, self.store_probe.ask(probe)).await.unwrap_or(false)
    }
}
