//! Follows each request from its start to its end.

use super::{
    state::WindowState,
    tab::{Navigation, OpenRequest},
    traffic::{Ending, Kind},
};
use crate::{
    cdp::events::{self, parse},
    script::LOAD_TIMER,
};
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
            "requestWillBeSentExtraInfo" if state.traffic.is_watched => {
                let events::HeadersSent { request_id, headers } = parse(params)?;
                headers.has("cookie").then(|| state.traffic.note_cookies(request_id))
            }
            _ if event.starts_with("webSocket") => {
                state.handlers.tape.keep_socket_event(event, params);
                state.traffic.note_socket_event(event, params)
            }
            "responseReceived" => self.on_response(state, parse(params)?),
            "dataReceived" => self.on_data(state, &parse(params)?),
            "loadingFinished" => self.on_finished(state, &parse(params)?),
            "loadingFailed" => self.on_failed(state, parse(params)?),
            _ => None,
        }
    }

    fn on_sent(&self, state: &mut WindowState, event: events::RequestSent) -> Option<()> {
        state.handlers.tape.note_start(&event.request);
        let can_outlive_page = matches!(event.r#type.as_deref(), Some("Fetch" | "Ping"));
        state.traces.note_request(&event.request_id, &event.request.url, can_outlive_page);
        // A worker's own script has no loader, and its end is told to the worker alone.
        if event.loader_id.is_empty() && !self.is_worker || event.request.url.ends_with("/favicon.ico") {
            return None;
        }
        let tab = state.tab_mut(self.tab)?;
        let frame = event.frame_id.filter(|_| !self.is_worker).unwrap_or_else(|| self.target.into());
        if event.request_id == event.loader_id {
            tab.start_navigation(&frame, event.request.url.clone(), event.loader_id.clone());
        }
        let kind = match event.r#type.as_deref() {
            Some("Document") => Some(if frame == self.tab { Kind::Page } else { Kind::Frame }),
            Some("XHR" | "Fetch") => Some(Kind::Data),
            Some("Script") => Some(Kind::Script),
            _ => None,
        };
        let events::Request { method, url, .. } = &event.request;
        let is_stream = event.r#type.as_deref() == Some("EventSource");
        let request = OpenRequest {
            method: method.clone(),
            url: url.clone(),
            frame,
            loader: event.loader_id,
            is_stream,
            is_answered: false,
            is_poll: matches!(event.r#type.as_deref(), Some("XHR" | "Fetch" | "Ping"))
                && tab.polls.note_start(method, url),
        };
        tab.requests.insert(event.request_id.clone(), request);
        // Each hop of a redirect comes under the same id.
        if let Some(redirect) = event.redirect_response {
            state.traffic.answer(&event.request_id, redirect.status);
            state.traffic.end(&event.request_id, Ending::Finished);
        }
        if let Some(kind) = kind {
            let mut callers = event.initiator.into_iter().filter_map(|it| it.stack).flat_map(|it| it.call_frames);
            let is_from_load = callers.any(|it| it.function_name == LOAD_TIMER);
            state.traffic.begin(&event.request_id, kind, &event.request, is_from_load);
            if state.handlers.mocks.find(&event.request.method, &event.request.url).is_some() {
                state.traffic.note_mocked(&event.request_id);
            }
        }
        Some(())
    }

    fn on_response(&self, state: &mut WindowState, event: events::ResponseReceived) -> Option<()> {
        let events::ResponseReceived { request_id, r#type, response } = event;
        state.traces.note_answer(&request_id);
        let tab = state.tabs.iter_mut().find(|tab| tab.id == self.tab)?;
        let request = tab.requests.get_mut(&request_id)?;
        // Chrome ends a `no-store` fetch only when the page reads its body, which it may never do.
        request.is_answered = r#type == "Fetch" && response.is_no_store();
        request.is_stream |= response.mime_type == "text/event-stream";
        if request.breaks_quiet() {
            tab.network_changed_at = Instant::now();
        }
        state.traffic.answer(&request_id, response.status);
        if request.is_stream || request.is_answered {
            state.traffic.end(&request_id, Ending::Finished);
        }
        if r#type == "Document" {
            tab.frames.entry(request.frame.clone()).or_default().status = Some(response.status);
        }
        if response.status >= 400 {
            let error = format!("HTTP {}", response.status);
            state.diagnostics.log_request(&request.method, &request.url, Some(response.status), error);
        }
        Some(())
    }

    fn on_data(&self, state: &mut WindowState, event: &events::OfRequest) -> Option<()> {
        let tab = state.tab_mut(self.tab)?;
        tab.requests.get(&event.request_id).filter(|request| request.breaks_quiet())?;
        tab.network_changed_at = Instant::now();
        Some(())
    }

    fn on_finished(&self, state: &mut WindowState, event: &events::OfRequest) -> Option<()> {
        state.traffic.end(&event.request_id, Ending::Finished);
        state.tab_mut(self.tab)?.end_request(&event.request_id).map(drop)
    }

    fn on_failed(&self, state: &mut WindowState, event: events::RequestFailed) -> Option<()> {
        let is_cancelled = event.canceled == Some(true);
        state.traffic.end(
            &event.request_id,
            if is_cancelled { Ending::Cancelled } else { Ending::Failed(event.error_text.clone()) },
        );
        let tab = state.tab_mut(self.tab)?;
        // A page that leaves gives up on its beacons, which go on without it.
        let has_ended = !is_cancelled || tab.main_frame().navigation == Navigation::Idle;
        let request = tab.end_request(&event.request_id)?;
        let is_fault = !is_cancelled && !is_http_error_page(&event.error_text);
        let was_navigation = |navigation: &Navigation| matches!(navigation, Navigation::Started { loader: Some(id), .. } if *id == event.request_id);
        match tab.frames.get_mut(&request.frame).filter(|frame| was_navigation(&frame.navigation)) {
            // A download or a 204: the old document stays.
            Some(frame) if is_cancelled => frame.navigation = Navigation::Idle,
            Some(frame) if is_fault => frame.fetch_error = Some(event.error_text.clone()),
            _ => {}
        }
        if has_ended {
            state.traces.note_answer(&event.request_id);
        }
        if is_fault {
            state.diagnostics.log_request(&request.method, &request.url, None, event.error_text);
        }
        Some(())
    }
}
