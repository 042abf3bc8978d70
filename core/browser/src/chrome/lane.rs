//! Owns one browser at a time, and replaces one that has died or grown old.

use super::{browser::Browser, error::LaunchError, flags::Launch};
use std::sync::Arc;
use tokio::sync::Mutex;

/// Chrome keeps a little of each window that it has had.
const WINDOWS_OF_A_LIFE: usize = 200;

pub struct Lane {
    launch: Launch,
    current: Mutex<Option<Arc<Browser>>>,
    /// Each window that is open or opening has a clone of one of these.
    shared: Tenancy,
    sole: Tenancy,
}

#[derive(Clone, Default)]
pub struct Tenancy(Arc<()>);

impl Tenancy {
    fn is_held(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

impl Lane {
    pub fn new(launch: Launch) -> Arc<Self> {
        Self { launch, current: Mutex::default(), shared: Tenancy::default(), sole: Tenancy::default() }.into()
    }

    pub fn is_free(&self) -> bool {
        self.has_room(true)
    }

    pub fn has_room(&self, is_sole: bool) -> bool {
        !(self.sole.is_held() || is_sole && self.shared.is_held())
    }

    pub fn admit(&self, is_sole: bool) -> Tenancy {
        if is_sole { self.sole.clone() } else { self.shared.clone() }
    }

    /// Resolves once Chrome has ended and its profile is gone.
    pub async fn close(&self) {
        end(&mut *self.current.lock().await).await;
    }

    /// Resolves once there is a browser that has answered.
    pub async fn browser(&self) -> Result<Arc<Browser>, LaunchError> {
        let mut current = self.current.lock().await;
        loop {
            let is_fit = |browser: &&Arc<Browser>| browser.is_alive() && browser.windows_opened() < WINDOWS_OF_A_LIFE;
            if let Some(browser) = current.as_ref().filter(is_fit) {
                return Ok(browser.clone());
            }
            end(&mut current).await;
            tracing::debug!(launch = ?self.launch, "starting Chrome");
            // It is the pool's from its start, so that `close` ends it even if nobody waits for its answer.
            let browser = current.insert(Browser::start(self.launch)?.into());
            let Err(error) = browser.ready().await else { return Ok(browser.clone()) };
            end(&mut current).await;
            // After this error the next start goes without the sandbox, so it comes only once.
            if !matches!(error, LaunchError::NoSandbox) {
                return Err(error);
            }
        }
    }
}

/// One that still has windows ends with the last of them.
async fn end(browser: &mut Option<Arc<Browser>>) {
    if let Some(browser) = browser.take().and_then(Arc::into_inner) {
        browser.close().await;
    }
}
