//! Owns the browser that a run's windows share, and replaces one that has died.

use crate::{Browser, LaunchError};
use std::sync::Arc;
use tokio::sync::Mutex;

pub struct Pool {
    headless: bool,
    current: Mutex<Option<Arc<Browser>>>,
}

impl Pool {
    pub fn new(headless: bool) -> Self {
        Self { headless, current: Mutex::default() }
    }

    /// A browser that has answered.
    pub async fn browser(&self) -> Result<Arc<Browser>, LaunchError> {
        let mut current = self.current.lock().await;
        if let Some(browser) = current.as_ref().filter(|browser| browser.is_alive()) {
            return Ok(browser.clone());
        }
        // It is the pool's from its start, so that `close` ends it even if nobody waits for its answer.
        let browser = current.insert(Browser::start(self.headless)?.into());
        let Err(error) = browser.ready().await else { return Ok(browser.clone()) };
        if let Some(browser) = current.take().and_then(Arc::into_inner) {
            browser.close().await;
        }
        drop(current);
        // After this error the next start goes without the sandbox, so it comes only once.
        if matches!(error, LaunchError::NoSandbox) { Box::pin(self.browser()).await } else { Err(error) }
    }

    pub async fn close(self) {
        if let Some(browser) = self.current.into_inner().and_then(Arc::into_inner) {
            browser.close().await;
        }
    }
}
