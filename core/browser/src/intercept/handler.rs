//! What a handler is asked, and what it may answer.

use crate::cdp::{
    Session,
    commands::{ContinueRequest, ContinueWithHeaders, FailRequest, FulfillRequest, RequestPattern},
    events::{Header, Request},
};

/// A request that Chrome is holding back.
pub struct Paused<'a> {
    pub request: &'a Request,
    pub frame: &'a str,
    pub is_document: bool,
    /// From `fetch` or `XMLHttpRequest`.
    pub is_data: bool,
    pub is_main_frame: bool,
    /// Whether a link or a form asked for it.
    pub is_led_by_user: bool,
}

#[derive(Clone)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<Header>,
    /// In base64.
    pub body: String,
}

pub enum Answer {
    Continue,
    /// With these headers in place of its own.
    ContinueWith(Vec<Header>),
    /// A tab stays on its page, where any other failure would show an error page.
    Abort,
    /// As when the network is down.
    Fail,
    Reply(Reply),
}

pub trait Handler {
    /// The requests that it needs to see. Chrome holds back no others, so an idle handler costs nothing.
    fn patterns(&self) -> Vec<RequestPattern>;

    /// None leaves the request to the next handler.
    fn answer(&mut self, request: &Paused) -> Option<Answer>;
}

/// Chrome refuses a reply with no phrase unless it has one for that status.
fn has_known_phrase(status: u16) -> bool {
    matches!(status, 200..=206 | 300..=305 | 307 | 308 | 400..=417 | 429 | 500..=505)
}

impl Answer {
    pub fn send(&self, session: &Session, request_id: String) {
        match self {
            Self::Continue => session.post(ContinueRequest { request_id }),
            Self::ContinueWith(headers) => session.post(ContinueWithHeaders { request_id, headers: headers.clone() }),
            Self::Abort => session.post(FailRequest { request_id, error_reason: "Aborted" }),
            Self::Fail => session.post(FailRequest { request_id, error_reason: "Failed" }),
            Self::Reply(Reply { status, headers, body }) => session.post(FulfillRequest {
                request_id,
                response_code: *status,
                response_phrase: (!has_known_phrase(*status)).then_some("Unknown"),
                response_headers: headers.clone(),
                body: body.clone(),
            }),
        }
    }
}
