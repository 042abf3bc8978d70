//! Owns the browsers of a run, and lends their windows.

use super::{
    browser::Browser,
    environment::Environment,
    error::LaunchError,
    flags::Launch,
    lane::Lane,
    lookup::{find_browser, has_display, is_headless_shell},
};
use crate::{failure::Failure, page::Window};
use futures::future::join_all;
use parking_lot::Mutex;
use std::{
    collections::HashMap,
    env,
    num::NonZeroUsize,
    sync::{Arc, Weak},
    thread::available_parallelism,
};

pub struct Pool {
    lanes: Vec<Lane>,
    /// By the context of each window that is out.
    loans: Mutex<HashMap<String, Loan>>,
}

struct Loan {
    browser: Weak<Browser>,
    _tenancy: Arc<()>,
}

/// Only the headless shell takes frames on demand, and not on macOS.
fn has_fast_path() -> bool {
    let is_turned_off = env::var_os("RUNNER_KIT_FAST_PATH").is_some_and(|value| value == "0");
    cfg!(target_os = "linux") && !is_turned_off && find_browser(true).is_ok_and(|path| is_headless_shell(&path))
}

impl Pool {
    /// Starts nothing yet. A window is shown only where there is a display.
    pub fn new(headless: bool) -> Self {
        Self::of(if headless || !has_display() { Launch::Headless } else { Launch::Headed }, 1)
    }

    /// For replays. On the fast path a browser serves one window well, so each worker that has a core gets its own.
    pub fn fast(headless: bool, workers: usize) -> Self {
        if (headless || !has_display()) && has_fast_path() {
            Self::of(Launch::Fast, workers.clamp(1, available_parallelism().map_or(1, NonZeroUsize::get)))
        } else {
            Self::new(headless)
        }
    }

    fn of(launch: Launch, browsers: usize) -> Self {
        Self { lanes: (0..browsers).map(|_| Lane::new(launch)).collect(), loans: Mutex::default() }
    }

    /// Resolves once there is a browser that has answered.
    pub async fn start(&self) -> Result<(), LaunchError> {
        self.lanes[0].browser().await.map(drop)
    }

    pub fn is_idle(&self) -> bool {
        self.lanes.iter().all(|lane| lane.tenants() == 0)
    }

    /// A blank window with cookies and storage of its own.
    pub async fn lend(&self, environment: &Environment<'_>) -> Result<Window, Failure> {
        let lane = self.lanes.iter().min_by_key(|lane| lane.tenants()).unwrap_or(&self.lanes[0]);
        let tenancy = lane.tenancy.clone();
        let is_alone = lane.tenants() == 1;
        let browser = lane.browser().await?;
        let window = browser.open_window(environment, is_alone).await?;
        self.loans.lock().insert(window.context.clone(), Loan { browser: Arc::downgrade(&browser), _tenancy: tenancy });
        Ok(window)
    }

    /// Ends the window's pages, whatever they are doing.
    pub fn take_back(&self, window: &Window) {
        let Some(loan) = self.loans.lock().remove(&window.context) else { return };
        if let Some(browser) = loan.browser.upgrade() {
            browser.close_window(window.clone());
        }
    }

    /// Resolves once Chrome has ended and its profiles are gone.
    pub async fn close(&self) {
        join_all(self.lanes.iter().map(Lane::close)).await;
    }
}
