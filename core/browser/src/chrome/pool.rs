//! Owns the browser that a run's windows share, and replaces one that has died.

use super::{
    browser::{Browser, Environment},
    error::LaunchError,
};
use crate::{failure::Failure, page::Window};
use std::sync::Arc;
use tokio::sync::Mutex;

pub struct Pool {
    headless: bool,
    current: Mutex<Option<Arc<Browser>>>,
}

impl Pool {
    /// Starts nothing yet. A window is shown only where there is a display.
    pub fn new(headless: bool) -> Self {
        Self { headless, current: Mutex::default() }
    }

    /// Resolves once there is a browser that has answered.
    pub async fn start(&self) -> Result<(), LaunchError> {
        self.browser().await.map(drop)
    }

    /// A blank window with cookies and storage of its own.
    pub async fn lend(&self, environment: &Environment<'_>) -> Result<Window, Failure> {
        self.browser().await?.open_window(environment).await
    }

    /// Resolves once Chrome has ended and its profile is gone.
    pub async fn close(&self) {
        end(&mut *self.current.lock().await).await;
    }

    async fn browser(&self) -> Result<Arc<Browser>, LaunchError> {
        let mut current = self.current.lock().await;
        loop {
            if let Some(browser) = current.as_ref().filter(|browser| browser.is_alive()) {
                return Ok(browser.clone());
            }
            end(&mut current).await;
            tracing::debug!(self.headless, "starting Chrome");
            // It is the pool's from its start, so that `close` ends it even if nobody waits for its answer.
            let browser = current.insert(Browser::start(self.headless)?.into());
            let Err(error) = browser.ready().await else { return Ok(browser.clone()) };
            end(&mut current).await;
            // After this error the next start goes without the sandbox, so it comes only once.
            if !matches!(error, LaunchError::NoSandbox) {
                return Err(error);
            }
        }
    }
}

/// One that is still opening a window ends when that lets go of it.
async fn end(browser: &mut Option<Arc<Browser>>) {
    if let Some(browser) = browser.take().and_then(Arc::into_inner) {
        browser.close().await;
    }
}
