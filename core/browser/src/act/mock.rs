use crate::{cdp::commands::BypassServiceWorker, intercept::Mock, page::Window};
use std::iter;

impl Window {
    /// Holds for every tab and frame of the window, from now on.
    pub async fn mock(&self, mock: Mock) {
        // What a service worker fetches for a page is not held back.
        self.read(|state| {
            let sessions = state.tabs.iter().flat_map(|tab| iter::once(&tab.session).chain(&tab.frame_sessions));
            sessions.for_each(|session| session.post(BypassServiceWorker { bypass: true }));
        });
        self.change_handlers(|handlers| handlers.mocks.add(mock)).await;
    }
}
