//! Owns the browsers of a run, and lends their windows.

use super::{
    browser::Browser, environment::Environment, error::LaunchError, fast_path, lane::Lane, lookup::find_browser,
};
use crate::{failure::Failure, page::Window};
use futures::future::{join_all, try_join_all};
use parking_lot::Mutex;
use std::{
    collections::HashMap,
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

impl Pool {
    /// Starts nothing yet. A window is shown only where there is a display.
    pub fn new(headless: bool) -> Self {
        Self::for_workers(headless, 1)
    }

    /// On the fast path a browser serves one window well, so there is one for each worker that has a core.
    pub fn for_workers(headless: bool, workers: usize) -> Self {
        let is_fast = || headless && find_browser(true).is_ok_and(|executable| fast_path::is_worth_trying(&executable));
        let count = if workers > 1 && is_fast() {
            workers.min(available_parallelism().map_or(1, NonZeroUsize::get))
        } else {
            1
        };
        Self { lanes: (0..count).map(|_| Lane::new(headless)).collect(), loans: Mutex::default() }
    }

    /// Resolves once each browser has answered.
    pub async fn start(&self) -> Result<(), LaunchError> {
        try_join_all(self.lanes.iter().map(Lane::browser)).await.map(drop)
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
