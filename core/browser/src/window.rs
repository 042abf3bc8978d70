use crate::{
    Diagnostics, Dialog, Failure, Step,
    cdp::Session,
    state::{Tab, WindowState},
};
use chromiumoxide::cdp::browser_protocol::browser::BrowserContextId;
use std::mem::take;
use tokio::{
    sync::watch,
    time::{Instant, timeout_at},
};

/// A set of tabs that share cookies and storage. Actions go to the current one.
pub struct Window {
    state: watch::Sender<WindowState>,
    pub(crate) root: Session,
    pub(crate) context: BrowserContextId,
}

/// What happened beside the steps since the last time of asking.
pub struct Effects {
    pub dialogs: Vec<Dialog>,
    pub opened_page: Option<String>,
}

impl Window {
    pub(crate) fn new(state: watch::Sender<WindowState>, root: Session, context: BrowserContextId) -> Self {
        Self { state, root, context }
    }

    pub fn url(&self) -> Result<String, Failure> {
        self.with_tab(|tab| tab.main_frame().url.clone())
    }

    pub fn take_effects(&self) -> Effects {
        self.update(|state| {
            let opened = state.opened_tab.take().and_then(|id| state.tab(&id));
            Effects { opened_page: opened.map(|tab| tab.main_frame().url.clone()), dialogs: take(&mut state.dialogs) }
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

    /// The dialog answer holds until the next action, since a page may ask only after a request.
    pub(crate) fn begin_action(&self, step: &Step) {
        self.update(|state| {
            state.dialog_answer = step.dialog.clone();
            state.follows_new_tabs = true;
        });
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
