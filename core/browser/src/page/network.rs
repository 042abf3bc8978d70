//! Follows each request from its start to its end.

use super::{
    state::WindowState,
    tab::{Navigation, OpenRequest},
};
use crate::cdp::events::{self, parse};
use tokio::time::Instant;

/// Chrome shows a page of its own for an HTTP error that has no body, or that asks for a password.
pub fn is_http_error_page(error: &str) -> bool {
    matches!(error, "net::ERR_HTTP_RESPONSE_CODE_FAILURE" | "net::ERR_INVALID_AUTH_CREDENTIALS")
}

/// The tab, frame or worker that reports a request.
pub struct Source<'a> {
    pub tab: &'a str,
    pub target: &'a str,
    pub is_worker: bool,
}

impl Source<'_> {
    /// None if the event changed nothing that a step may be waiting for.
    pub fn apply(&self, state: &mut WindowState, event: &str, params: &str) -> Option<()> {
        match event {
            "requestWillBeSent" => self.on_sent(state, parse(params)?),
            "responseReceived" => self.on_response(state, parse(params)?),
            "dataReceived" => self.on_data(state, &parse(params)?),
            "loadingFinished" => self.on_finished(state, &parse(params)?),
            "loadingFailed" => self.on_failed(state, parse(params)?),
            _ => None,
        }
    }

    fn on_sent(&self, state: &mut WindowState, event: events::RequestSent) -> Option<()> {
        // A worker's own script has no loader, and its end is told to the worker alone.
        if event.loader_id.is_empty() && !self.is_worker || event.request.url.ends_with("/favicon.ico") {
            return None;
        }
        let tab = state.tab_mut(self.tab)?;
        let frame = event.frame_id.filter(|_| !self.is_worker).unwrap_or_else(|| self.target.into());
        if event.request_id == event.loader_id {
            tab.start_navigation(&frame, event.request.url.clone(), event.loader_id.clone());
        }
        let events::Request { method, url } = event.request;
        let is_stream = event.r#type.as_deref() == Some("EventSource");
        let request = OpenRequest { method, url, frame, loader: event.loader_id, is_stream, is_answered: false };
        tab.requests.insert(event.request_id, request);
        Some(())
    }

    fn on_response(&self, state: &mut WindowState, event: events::ResponseReceived) -> Option<()> {
        let events::ResponseReceived { request_id, r#type, response } = event;
        let tab = state.tabs.iter_mut().find(|tab| tab.id == self.tab)?;
        let request = tab.requests.get_mut(&request_id)?;
        // Chrome ends a `no-store` fetch only when the page reads its body, which it may never do.
        request.is_answered = r#type == "Fetch" && response.is_no_store();
        request.is_stream |= response.mime_type == "text/event-stream";
        if !request.is_stream {
            tab.network_changed_at = Instant::now();
        }
        if response.status >= 400 {
            let error = format!("HTTP {}", response.status);
            state.diagnostics.log_request(&request.method, &request.url, Some(response.status), error);
        }
        Some(())
    }

    fn on_data(&self, state: &mut WindowState, event: &events::OfRequest) -> Option<()> {
        let tab = state.tab_mut(self.tab)?;
        tab.requests.get(&event.request_id).filter(|request| !request.is_stream)?;
        tab.network_changed_at = Instant::now();
        Some(())
    }

    fn on_finished(&self, state: &mut WindowState, event: &events::OfRequest) -> Option<()> {
        state.tab_mut(self.tab)?.end_request(&event.request_id).map(drop)
    }

    fn on_failed(&self, state: &mut WindowState, event: events::RequestFailed) -> Option<()> {
        let tab = state.tab_mut(self.tab)?;
        let request = tab.end_request(&event.request_id)?;
        let is_cancelled = event.canceled == Some(true);
        let is_fault = !is_cancelled && !is_http_error_page(&event.error_text);
        let was_navigation = |navigation: &Navigation| matches!(navigation, Navigation::Started { loader: Some(id), .. } if *id == event.request_id);
        match tab.frames.get_mut(&request.frame).filter(|frame| was_navigation(&frame.navigation)) {
            // A download or a 204: the old document stays.
            Some(frame) if is_cancelled => frame.navigation = Navigation::Idle,
            Some(frame) if is_fault => frame.fetch_error = Some(event.error_text.clone()),
            _ => {}
        }
        if is_fault {
            state.diagnostics.log_request(&request.method, &request.url, None, event.error_text);
        }
        Some(())
    }
}
