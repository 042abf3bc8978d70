//! Owns the browsers of a run, and lends their windows.

use super::{
    browser::Browser,
    environment::Environment,
    error::LaunchError,
    flags::Launch,
    lane::{Lane, Tenancy},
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
    fast: Vec<Arc<Lane>>,
    /// For all that does not take the fast path, since a fast browser's flags change how any of its tabs is drawn.
    /// There is more than one only if a window has needed a browser to itself.
    plain: Mutex<Vec<Arc<Lane>>>,
    plain_launch: Launch,
    /// By the context of each window that is out.
    loans: Mutex<HashMap<String, Loan>>,
}

struct Loan {
    browser: Arc<Browser>,
    _tenancy: Tenancy,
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
        Self { fast: Vec::new(), plain: vec![Lane::new(launch)].into(), plain_launch: launch, loans: Mutex::default() }
    }

    /// For replays. On the fast path a browser serves one window, so each worker that has a core gets its own.
    pub fn fast(headless: bool, workers: usize) -> Self {
        let is_fast = (headless || !has_display()) && has_fast_path();
        let browsers = if is_fast { workers.min(available_parallelism().map_or(1, NonZeroUsize::get)) } else { 0 };
        Self { fast: (0..browsers).map(|_| Lane::new(Launch::Fast)).collect(), ..Self::new(headless) }
    }

    /// Resolves once there is a browser that has answered.
    pub async fn start(&self) -> Result<(), LaunchError> {
        self.lanes()[0].browser().await.map(drop)
    }

    pub fn is_idle(&self) -> bool {
        self.lanes().iter().all(|lane| lane.is_free())
    }

    fn lanes(&self) -> Vec<Arc<Lane>> {
        [&self.fast[..], &self.plain.lock()].concat()
    }

    fn choose_lane(&self, environment: &Environment<'_>) -> (Arc<Lane>, Tenancy) {
        let mut plain = self.plain.lock();
        let may_be_fast = environment.may_be_fast && !LACKS_FAST_PATH.load(Ordering::Relaxed);
        // A page that hangs would hold up all that share its frame clock.
        let fast = self.fast.iter().find(|lane| may_be_fast && lane.is_free());
        let fitting = fast.or_else(|| plain.iter().find(|lane| lane.has_room(environment.may_paste))).cloned();
        let lane = fitting.unwrap_or_else(|| plain.push_mut(Lane::new(self.plain_launch)).clone());
        let tenancy = lane.admit(environment.may_paste);
        (lane, tenancy)
    }

    /// A blank window with cookies and storage of its own.
    pub async fn lend(&self, environment: &Environment<'_>) -> Result<Window, Failure> {
        let (lane, tenancy) = self.choose_lane(environment);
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
        join_all(self.lanes().iter().map(|lane| lane.close())).await;
    }
}
