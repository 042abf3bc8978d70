use super::{
    diagnostics::Diagnostics,
    dialog::Dialog,
    state::{WindowState, Windows},
    tab::Tab,
};
use crate::{
    cdp::{Session, commands::DisposeContext},
    failure::Failure,
    intercept::{Forbids, Handlers},
};
use futures::future::join_all;
use std::{iter, mem::take, time::Duration};
use tokio::{
    sync::watch,
    time::{Instant, timeout, timeout_at},
};

/// A frame that hangs must not hold up the others.
const INSTALL_PATIENCE: Duration = Duration::from_secs(1);
const LONG_POLL: Duration = Duration::from_secs(20);

/// A set of tabs that share cookies and storage. Actions go to the current one.
#[derive(Clone)]
pub struct Window {
    state: watch::Sender<WindowState>,
    pub(crate) root: Session,
    pub(crate) context: String,
    siblings: Windows,
}

/// What happened beside the steps since the last time of asking.
pub struct Interruptions {
    pub dialogs: Vec<Dialog>,
    pub opened_page: Option<String>,
}

impl Window {
    pub(crate) fn new(state: watch::Sender<WindowState>, root: Session, context: String, siblings: Windows) -> Self {
        Self { state, root, context, siblings }
    }

    /// No more events reach it. Unless it has been wiped for another window, its context ends too.
    pub(crate) fn forget(&self, keeps_context: bool) {
        self.siblings.remove(&self.context);
        if !keeps_context {
            self.root.post(DisposeContext { browser_context_id: self.context.clone() });
        }
        self.update(|state| state.downloads.remove_all());
    }

    pub fn is_for_stranger(&self) -> bool {
        self.read(|state| state.is_for_stranger)
    }

    pub fn url(&self) -> Result<String, Failure> {
        self.with_tab(|tab| tab.main_frame().url.clone())
    }

    pub fn take_interruptions(&self) -> Interruptions {
        self.update(|state| {
            let opened = state.opened_tab.take().and_then(|id| state.tab(&id));
            Interruptions {
                opened_page: opened.map(|tab| tab.main_frame().url.clone()),
                dialogs: take(&mut state.dialogs),
            }
        })
    }

    /// Page errors are left, for [`Window::page_errors`].
    pub fn take_diagnostics(&self) -> Diagnostics {
        self.update(|state| {
            let Diagnostics { console, failed_requests, .. } = &mut state.diagnostics;
            Diagnostics { console: take(console), failed_requests: take(failed_requests), ..Diagnostics::default() }
        })
    }

    pub fn page_errors(&self, clear: bool) -> Vec<String> {
        self.update(|state| {
            if clear { take(&mut state.diagnostics.page_errors) } else { state.diagnostics.page_errors.clone() }
        })
        .into()
    }

    /// Keeps tabs and frames on these origins. None lifts the fence.
    pub async fn confine(&self, origins: Option<Vec<String>>) {
        self.change_handlers(|handlers| handlers.fence.set(origins)).await;
    }

    /// As [`Window::confine`], but the first page may redirect the tab anywhere.
    pub async fn confine_frames(&self, origins: Vec<String>) {
        self.confine(Some(origins)).await;
        self.update(|state| state.handlers.fence.open_for_arrival());
    }

    pub fn admits(&self, origin: &str) -> bool {
        self.read(|state| state.handlers.fence.admits(origin))
    }

    /// Where a step last tried to go and could not.
    pub fn take_refused_origin(&self) -> Option<String> {
        self.update(|state| state.handlers.fence.take_refused())
    }

    /// The origin that puts a frame of the current tab outside the fence.
    pub(crate) fn foreign_origin(&self, frame: &str) -> Option<String> {
        self.read(|state| {
            let url = state.current_tab().ok()?.frames.get(frame).map_or("", |frame| &frame.url);
            state.handlers.fence.foreign_origin(frame, url)
        })
    }

    /// The change holds in every tab and frame when this returns.
    pub(crate) async fn change_handlers(&self, change: impl FnOnce(&mut Handlers)) {
        let installed: Vec<_> = self.update(|state| {
            change(&mut state.handlers);
            let sessions = state.tabs.iter().flat_map(|tab| iter::once(&tab.session).chain(&tab.frame_sessions));
            sessions.map(|session| state.handlers.reinstall(session)).collect()
        });
        let _ = timeout(INSTALL_PATIENCE, join_all(installed)).await;
    }

    pub(crate) fn is_loading(&self) -> bool {
        self.read(|state| state.traffic.has_open())
    }

    /// Whether a request is open that is too young to be a long poll.
    pub(crate) fn is_busy(&self) -> bool {
        self.read(|state| {
            let recent = state.traffic.exchanges.iter().rev().take_while(|it| it.started.elapsed() < LONG_POLL);
            recent.into_iter().any(|it| it.ended.is_none())
        })
    }

    /// Stops the requests that are forbidden, until the probation ends.
    pub async fn begin_probation(&self, forbids: Option<Forbids>) {
        if forbids.is_some() {
            self.change_handlers(|handlers| handlers.probation.forbids = forbids).await;
        }
    }

    pub async fn end_probation(&self) {
        if self.read(|state| state.handlers.probation.forbids.is_some()) {
            self.change_handlers(|handlers| handlers.probation.forbids = None).await;
        }
    }

    /// Resolves once a probation has stopped a request.
    pub async fn request_stopped(&self) {
        self.until(|state| state.handlers.probation.stopped.is_some()).await;
    }

    /// The method and address of a request that a probation has stopped.
    pub fn take_stopped_request(&self) -> Option<(String, String)> {
        self.update(|state| state.handlers.probation.stopped.take())
    }

    pub(crate) fn changes(&self) -> watch::Receiver<WindowState> {
        self.state.subscribe()
    }

    pub(crate) fn with_tab<T>(&self, read: impl FnOnce(&Tab) -> T) -> Result<T, Failure> {
        self.state.borrow().current_tab().map(read)
    }

    pub(crate) fn read<T>(&self, read: impl FnOnce(&WindowState) -> T) -> T {
        read(&self.state.borrow())
    }

    pub(crate) fn update<T>(&self, change: impl FnOnce(&mut WindowState) -> T) -> T {
        let mut outcome = None;
        self.state.send_modify(|state| outcome = Some(change(state)));
        outcome.expect("send_modify runs its closure")
    }

    pub(crate) async fn until(&self, holds: impl FnMut(&WindowState) -> bool) {
        let _ = self.state.subscribe().wait_for(holds).await;
    }

    /// Waits for as long as `until` names a time to wait for. It is asked again at each change.
    pub(crate) async fn wait(&self, mut until: impl FnMut(&Tab) -> Option<Instant>) -> Result<(), Failure> {
        let mut changes = self.state.subscribe();
        while let Some(time) = self.with_tab(&mut until)?.filter(|time| *time > Instant::now()) {
            let _ = timeout_at(time, changes.changed()).await;
        }
        Ok(())
    }
}
