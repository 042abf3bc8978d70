//! Keeps a window's tabs on a set of origins. Frames and a page's own requests are left alone.

use crate::{Window, cdp::Session, state::WindowState};
use chromiumoxide::cdp::browser_protocol::{
    fetch::{ContinueRequestParams, DisableParams, EnableParams, FailRequestParams, RequestPattern},
    network::{ErrorReason, ResourceType},
};
use url::Url;

pub(crate) fn pause_documents(tab: &Session) {
    let documents = RequestPattern { resource_type: Some(ResourceType::Document), ..Default::default() };
    tab.post(EnableParams { patterns: Some(vec![documents]), ..Default::default() });
}

impl WindowState {
    fn admits(&self, origin: &str) -> bool {
        self.origins.as_ref().is_none_or(|origins| origins.iter().any(|it| it == origin))
    }

    /// Tells whether it may go on. `Aborted` leaves the tab on its page, where any other reason would show an error page.
    pub(crate) fn judge_request(&mut self, session: &Session, id: String, url: &str, is_main_frame: bool) -> bool {
        let origin = Url::parse(url).map(|url| url.origin().ascii_serialization()).unwrap_or_default();
        if is_main_frame && !self.admits(&origin) {
            self.refused_origin = Some(origin);
            session.post(FailRequestParams::new(id, ErrorReason::Aborted));
            false
        } else {
            session.post(ContinueRequestParams::new(id));
            true
        }
    }
}

impl Window {
    /// None lifts the fence.
    pub fn confine(&self, origins: Option<Vec<String>>) {
        self.update(|state| {
            for tab in &state.tabs {
                if origins.is_some() {
                    pause_documents(&tab.session)
                } else {
                    tab.session.post(DisableParams::default())
                }
            }
            state.origins = origins;
        });
    }

    pub fn admits(&self, origin: &str) -> bool {
        self.read(|state| state.admits(origin))
    }

    /// Where a tab last tried to go and could not.
    pub fn take_refused_origin(&self) -> Option<String> {
        self.update(|state| state.refused_origin.take())
    }
}
