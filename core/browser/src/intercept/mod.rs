//! The chain of handlers that may answer a request in its server's place. The first to answer decides.

mod blank;
mod credentials;
mod fence;

pub use credentials::{Credentials, take_credentials};

use crate::cdp::{CdpError, Session};
use chromiumoxide::cdp::browser_protocol::{
    fetch::{
        ContinueRequestParams, DisableParams, EnableParams, FailRequestParams, FulfillRequestParams, HeaderEntry,
        RequestPattern,
    },
    network::ErrorReason,
};
use futures::{FutureExt, TryFutureExt, future::BoxFuture};

/// A request that Chrome is holding back.
pub struct Paused<'a> {
    pub url: &'a str,
    pub frame: &'a str,
    pub is_document: bool,
    pub is_main_frame: bool,
    /// Whether a link or a form asked for it.
    pub is_led_by_user: bool,
}

#[derive(PartialEq)]
pub enum Answer {
    Continue,
    /// A tab stays on its page, where any other failure would show an error page.
    Abort,
    EmptyPage,
}

trait Handler {
    /// The requests that it needs to see. Chrome holds back no others, so an idle handler costs nothing.
    fn patterns(&self) -> Vec<RequestPattern>;

    /// None leaves the request to the next handler.
    fn answer(&mut self, request: &Paused) -> Option<Answer>;
}

#[derive(Default)]
pub struct Handlers {
    pub blank: blank::BlankPages,
    pub fence: fence::Fence,
    pub basic_auth: credentials::BasicAuth,
}

impl Handlers {
    fn chain(&mut self) -> [&mut dyn Handler; 3] {
        [&mut self.blank, &mut self.fence, &mut self.basic_auth]
    }

    fn patterns(&mut self) -> Vec<RequestPattern> {
        self.chain().iter().flat_map(|handler| handler.patterns()).collect()
    }

    /// For a new tab or frame, which holds back nothing yet.
    pub fn install(&mut self, session: &Session) {
        if !self.patterns().is_empty() {
            drop(self.reinstall(session));
        }
    }

    /// Tells a tab or frame which requests to hold back from now on.
    pub fn reinstall(&mut self, session: &Session) -> BoxFuture<'static, Result<(), CdpError>> {
        let patterns = self.patterns();
        if patterns.is_empty() {
            return session.send(DisableParams::default()).map_ok(drop).boxed();
        }
        let handle_auth_requests = Some(self.basic_auth.is_on());
        session.send(EnableParams { patterns: Some(patterns), handle_auth_requests }).map_ok(drop).boxed()
    }

    pub fn answer(&mut self, request: &Paused) -> Answer {
        self.chain().into_iter().find_map(|handler| handler.answer(request)).unwrap_or(Answer::Continue)
    }
}

impl Answer {
    pub fn send(&self, session: &Session, request_id: String) {
        match self {
            Self::Continue => session.post(ContinueRequestParams::new(request_id)),
            Self::Abort => session.post(FailRequestParams::new(request_id, ErrorReason::Aborted)),
            Self::EmptyPage => session.post(FulfillRequestParams {
                response_headers: Some(vec![HeaderEntry::new("content-type", "text/html")]),
                body: Some(String::new().into()),
                ..FulfillRequestParams::new(request_id, 200)
            }),
        }
    }
}
