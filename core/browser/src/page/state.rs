//! The state of each window.

use super::{
    diagnostics::Diagnostics,
    dialog::{Dialog, DialogAnswer},
    downloads::Downloads,
    emulation::Emulation,
    frames::Frames,
    hand::{Hand, Sign},
    tab::Tab,
    traces::Traces,
    traffic::Traffic,
};
use crate::{
    cdp::{CdpError, Session, events::ChooserOpened},
    failure::{Class, Failure},
    intercept::Handlers,
    script::{Landing, World},
};
use parking_lot::Mutex;
use std::{collections::HashMap, sync::Arc};
use tokio::sync::watch;

/// The open windows, by browser context.
#[derive(Clone, Default)]
pub struct Windows(Arc<Mutex<HashMap<String, watch::Sender<WindowState>>>>);

impl Windows {
    pub fn add(&self, context: &str, emulation: Emulation) -> watch::Sender<WindowState> {
        let window = watch::Sender::new(WindowState { emulation, ..WindowState::default() });
        self.0.lock().insert(context.into(), window.clone());
        window
    }

    pub fn get(&self, context: &str) -> Option<watch::Sender<WindowState>> {
        self.0.lock().get(context).cloned()
    }

    pub fn all(&self) -> Vec<(String, watch::Sender<WindowState>)> {
        self.0.lock().clone().into_iter().collect()
    }

    pub fn mark_disconnected(&self) {
        for window in self.0.lock().values() {
            window.send_modify(|state| state.is_disconnected = true);
        }
    }

    pub fn remove(&self, context: &str) {
        self.0.lock().remove(context);
    }
}

#[derive(Default)]
pub struct WindowState {
    pub tabs: Vec<Tab>,
    pub current: String,
    /// False until a step has acted on the page, so that a tab it opens unasked is left alone.
    pub follows_new_tabs: bool,
    pub opened_tab: Option<String>,
    pub dialog_answer: DialogAnswer,
    pub dialogs: Vec<Dialog>,
    pub landing: Option<Landing>,
    pub file_chooser: Option<(Session, ChooserOpened)>,
    pub diagnostics: Diagnostics,
    pub downloads: Downloads,
    pub emulation: Emulation,
    pub frames: Frames,
    pub is_for_stranger: bool,
    pub is_proxied: bool,
    pub ignores_https_errors: bool,
    pub traffic: Traffic,
    pub traces: Traces,
    pub follows_timers: bool,
    pub follows_listeners: bool,
    /// The highest that a model has been shown.
    pub last_ref: u32,
    /// The document that the latest input went to.
    pub input_world: Option<World>,
    pub handlers: Handlers,
    /// Set while a person drives.
    pub hand: Option<Hand>,
    pub is_disconnected: bool,
}

impl WindowState {
    pub fn tab(&self, id: &str) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.id == id)
    }

    pub(super) fn tab_mut(&mut self, id: &str) -> Option<&mut Tab> {
        self.tabs.iter_mut().find(|tab| tab.id == id)
    }

    pub fn current_tab(&self) -> Result<&Tab, Failure> {
        match self.tab(&self.current) {
            _ if self.is_disconnected => Err(CdpError::Disconnected.into()),
            None => Err(Class::BrowserError.because("the last tab was closed")),
            Some(tab) if tab.has_crashed => Err(Class::BrowserError.because("the tab crashed")),
            Some(tab) => Ok(tab),
        }
    }

    /// To be called when a document, a frame or a tab may have gone.
    pub(super) fn forget_lost_requests(&mut self) {
        self.traffic.cancel_unless(|id| self.tabs.iter().any(|tab| tab.requests.contains_key(id)));
    }

    pub(super) fn add_tab(&mut self, tab: Tab) {
        if self.tabs.is_empty() {
            self.current.clone_from(&tab.id);
        } else if self.follows_new_tabs {
            self.current.clone_from(&tab.id);
            self.opened_tab = Some(tab.id.clone());
        }
        if let Some(hand) = &self.hand {
            hand.note(&tab, &tab.id, Sign::Opened { has_opener: tab.opener.is_some() });
        }
        self.tabs.push(tab);
        self.frames.hurry();
    }

    pub(super) fn remove_tab(&mut self, id: &str) {
        let opener = self.tab(id).and_then(|tab| tab.opener.clone());
        self.tabs.retain(|tab| tab.id != id);
        if self.current == id {
            let next = opener.and_then(|opener| self.tab(&opener)).or(self.tabs.last());
            self.current = next.map(|tab| tab.id.clone()).unwrap_or_default();
        }
    }
}
