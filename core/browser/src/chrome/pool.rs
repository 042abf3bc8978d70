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
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::available_parallelism,
};

static LACKS_FAST_PATH: AtomicBool = AtomicBool::new(false);

pub struct Pool {
    fast: Vec<Lane>,
    /// For all that does not take the fast path, since a fast browser's flags change how any of its tabs is drawn.
    plain: Lane,
    /// By the context of each window that is out.
    loans: Mutex<HashMap<String, Loan>>,
}

struct Loan {
    browser: Arc<Browser>,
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
        let launch = if headless || !has_display() { Launch::Headless } else { Launch::Headed };
        Self { fast: Vec::new(), plain: Lane::new(launch), loans: Mutex::default() }
    }

    /// For replays. On the fast path a browser serves one window, so each worker that has a core gets its own.
    pub fn fast(headless: bool, workers: usize) -> Self {
        let is_fast = (headless || !has_display()) && has_fast_path();
        let browsers = if is_fast { workers.min(available_parallelism().map_or(1, NonZeroUsize::get)) } else { 0 };
        Self { fast: (0..browsers).map(|_| Lane::new(Launch::Fast)).collect(), ..Self::new(headless) }
    }

    /// Resolves once there is a browser that has answered.
    pub async fn start(&self) -> Result<(), LaunchError> {
        self.fast.first().unwrap_or(&self.plain).browser().await.map(drop)
    }

    pub fn is_idle(&self) -> bool {
        self.lanes().all(|lane| lane.tenants() == 0)
    }

    fn lanes(&self) -> impl Iterator<Item = &Lane> {
        self.fast.iter().chain([&self.plain])
    }

    /// A blank window with cookies and storage of its own.
    pub async fn lend(&self, environment: &Environment<'_>) -> Result<Window, Failure> {
        let (lane, tenancy) = {
            let _choosing = self.loans.lock();
            // A page that hangs would hold up all that share its frame clock.
            let is_free = |lane: &&Lane| {
                environment.may_be_fast && !LACKS_FAST_PATH.load(Ordering::Relaxed) && lane.tenants() == 0
            };
            let lane = self.fast.iter().find(is_free).unwrap_or(&self.plain);
            (lane, lane.tenancy.clone())
        };
        let browser = lane.browser().await?;
        let opened = browser.open_window(environment).await;
        if browser.has_refused_frames() {
            LACKS_FAST_PATH.store(true, Ordering::Relaxed);
            drop(browser);
            lane.close().await;
            return Box::pin(self.lend(environment)).await;
        }
        let window = opened?;
        self.loans.lock().insert(window.context.clone(), Loan { browser, _tenancy: tenancy });
        Ok(window)
    }

    /// Ends the window's pages, whatever they are doing.
    pub fn take_back(&self, window: &Window) {
        let loan = self.loans.lock().remove(&window.context);
        loan.inspect(|loan| loan.browser.close_window(window.clone()));
    }

    /// Resolves once Chrome has ended and its profiles are gone.
    pub async fn close(&self) {
        self.loans.lock().clear();
        join_all(self.lanes().map(Lane::close)).await;
    }
}
