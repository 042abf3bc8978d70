//! What is known of a window, kept current by Chrome's events.

mod attachment;
mod diagnostics;
mod events;
mod router;
mod setup;
mod tab;

pub use diagnostics::{ConsoleLine, Diagnostics, FailedRequest};
pub use router::{Router, Windows};
pub use setup::{WITHOUT_WEBRTC, auto_attach};
pub use tab::{Frame, Navigation, Tab};

use crate::{Class, Emulation, Failure, cdp::CdpError, intercept::Handlers, world::Landing};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// How to answer a `confirm` or a `prompt`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, TS)]
#[ts(optional_fields)]
pub struct DialogAnswer {
    pub accept: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Dialog {
    pub r#type: String,
    pub message: String,
    pub accepted: bool,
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
    pub diagnostics: Diagnostics,
    pub emulation: Emulation,
    pub is_proxied: bool,
    pub handlers: Handlers,
    pub is_disconnected: bool,
}

impl WindowState {
    pub fn tab(&self, id: &str) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.id == id)
    }

    fn tab_mut(&mut self, id: &str) -> Option<&mut Tab> {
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

    fn add_tab(&mut self, tab: Tab) {
        if self.tabs.is_empty() {
            self.current.clone_from(&tab.id);
        } else if self.follows_new_tabs {
            self.current.clone_from(&tab.id);
            self.opened_tab = Some(tab.id.clone());
        }
        self.tabs.push(tab);
    }

    fn remove_tab(&mut self, id: &str) {
        let opener = self.tab(id).and_then(|tab| tab.opener.clone());
        self.tabs.retain(|tab| tab.id != id);
        if self.current == id {
            let next = opener.and_then(|opener| self.tab(&opener)).or(self.tabs.last());
            self.current = next.map(|tab| tab.id.clone()).unwrap_or_default();
        }
    }
}
