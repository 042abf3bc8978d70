//! A log of the requests that can be a step's doing, or can stand between a page and its readiness.

use super::typed::{Cargo, Typed};
use crate::cdp::events::{self, Request, parse};
use serde_json::Value;
use std::collections::{HashMap, VecDeque};
use tokio::time::Instant;

/// The oldest are dropped, so that a page that polls for hours takes no more memory.
const MOST_KEPT: usize = 20_000;
/// How a WebSocket's message is written among requests.
const SOCKET_METHOD: &str = "WS";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// The document of a tab.
    Page,
    Frame,
    /// `fetch` or `XMLHttpRequest`.
    Data,
    Script,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Finished,
    /// By the page, or by its leaving.
    Cancelled,
    Failed(String),
}

#[derive(Clone, Debug)]
pub struct Exchange {
    /// Counts up from 0 in each window.
    pub number: usize,
    pub kind: Kind,
    pub method: String,
    pub url: String,
    pub has_credentials: bool,
    /// Whether its body shows that it changes nothing, whatever its method.
    pub only_reads: bool,
    /// Whether it was sent by a timer that its document had set before any input.
    pub is_from_load: bool,
    /// Whether the test answers it in the server's place.
    pub is_mocked: bool,
    pub cargo: Cargo,
    pub status: Option<u16>,
    pub started: Instant,
    pub ended: Option<(Instant, Ending)>,
}

impl Exchange {
    /// A request that has just begun.
    pub fn new(kind: Kind, method: &str, url: &str) -> Self {
        Self {
            number: 0,
            kind,
            method: method.into(),
            url: url.into(),
            has_credentials: false,
            only_reads: false,
            is_from_load: false,
            is_mocked: false,
            cargo: Cargo::default(),
            status: None,
            started: Instant::now(),
            ended: None,
        }
    }
}

#[derive(Default)]
pub struct Traffic {
    pub is_watched: bool,
    pub exchanges: VecDeque<Exchange>,
    count: usize,
    /// The number of each open request, by its id.
    open: HashMap<String, usize>,
    /// Chrome may tell of a request's cookies before it tells of the request.
    last_with_cookies: VecDeque<String>,
    pub typed: Typed,
    /// The address of each open WebSocket, by its id.
    sockets: HashMap<String, String>,
}

impl Traffic {
    pub fn begin(&mut self, id: &str, kind: Kind, request: &Request, is_from_load: bool) {
        let Request { method, url, headers, has_post_data, post_data } = request;
        if !self.is_watched || !url.starts_with("http") {
            return;
        }
        // Chrome leaves out a body that is long, or holds a file.
        let body = post_data.as_deref().or((*has_post_data != Some(true)).then_some(""));
        let cargo = body.filter(|_| method != "GET").map(|body| self.typed.cargo_of(url, body));
        self.open.insert(id.into(), self.count);
        self.push(Exchange {
            has_credentials: headers.has("authorization") || self.last_with_cookies.iter().any(|known| known == id),
            only_reads: body.is_some_and(only_reads),
            is_from_load,
            cargo: cargo.unwrap_or_default(),
            ..Exchange::new(kind, method, url)
        });
    }

    fn push(&mut self, exchange: Exchange) {
        if self.exchanges.len() == MOST_KEPT {
            self.exchanges.pop_front();
        }
        self.exchanges.push_back(Exchange { number: self.count, ..exchange });
        self.count += 1;
    }

    /// None for an event that logs nothing.
    pub fn note_socket_event(&mut self, event: &str, params: &str) -> Option<()> {
        match event {
            "webSocketCreated" => {
                let events::SocketCreated { request_id, url } = parse(params)?;
                self.open_socket(request_id, &url);
            }
            "webSocketClosed" => drop(self.sockets.remove(&parse::<events::OfRequest>(params)?.request_id)),
            "webSocketFrameSent" if self.is_watched => {
                let events::SocketMessage { request_id, response } = parse(params)?;
                return self.send_on_socket(&request_id, &response.payload_data);
            }
            _ => {}
        }
        None
    }

    pub fn open_socket(&mut self, id: String, url: &str) {
        self.sockets.insert(id, url.replacen("ws", "http", 1));
    }

    /// A socket carries all sorts. Only the first message with a typed text is known to be a step's write.
    pub fn send_on_socket(&mut self, id: &str, message: &str) -> Option<()> {
        let cargo = Some(self.typed.cargo_of("", message)).filter(|cargo| cargo.has_news)?;
        let sent = Exchange::new(Kind::Data, SOCKET_METHOD, self.sockets.get(id)?);
        self.push(Exchange { cargo, status: Some(200), ended: Some((sent.started, Ending::Finished)), ..sent });
        Some(())
    }

    fn open_mut(&mut self, id: &str) -> Option<&mut Exchange> {
        let at = self.open.get(id)?.checked_sub(self.exchanges.front()?.number)?;
        self.exchanges.get_mut(at)
    }

    pub fn note_cookies(&mut self, id: String) {
        if let Some(exchange) = self.open_mut(&id) {
            exchange.has_credentials = true;
            return;
        }
        self.last_with_cookies.truncate(50);
        self.last_with_cookies.push_front(id);
    }

    pub fn note_mocked(&mut self, id: &str) {
        if let Some(exchange) = self.open_mut(id) {
            exchange.is_mocked = true;
        }
    }

    pub fn answer(&mut self, id: &str, status: u16) {
        if let Some(exchange) = self.open_mut(id) {
            exchange.status = Some(status);
        }
    }

    pub fn end(&mut self, id: &str, ending: Ending) {
        if let Some(exchange) = self.open_mut(id) {
            exchange.ended = Some((Instant::now(), ending));
        }
        self.open.remove(id);
    }

    /// Chrome does not always report the end of what a document had open when it went.
    pub fn cancel_unless(&mut self, is_open: impl Fn(&str) -> bool) {
        let gone: Vec<_> = self.open.keys().filter(|id| !is_open(id)).cloned().collect();
        gone.iter().for_each(|id| self.end(id, Ending::Cancelled));
    }

    pub fn has_open(&self) -> bool {
        !self.open.is_empty()
    }
}

/// A GraphQL query, or a batch of GETs.
fn only_reads(body: &str) -> bool {
    let body: Value = serde_json::from_str(body).unwrap_or_default();
    let is_query =
        |text: &str| text.trim_start().starts_with(['{', 'q', 'f']) && text.contains('{') && !text.contains("mutation");
    let is_get =
        |part: &Value| part["method"].as_str().or(body["defaults"]["method"].as_str()).is_none_or(|it| it == "GET");
    let is_read = |part: &Value| is_get(part) && part["path"].as_str().or(part["url"].as_str()).is_some();
    body["query"].as_str().is_some_and(is_query)
        || body["requests"].as_array().is_some_and(|parts| parts.iter().all(is_read))
}

#[test]
fn a_body_may_show_that_a_post_only_reads() {
    let reads = [r#"{"query":"query Books { id }"}"#, r#"{"requests":[{"path":"/a"},{"method":"GET","url":"/b"}]}"#];
    let writes = [
        r#"{"query":"mutation { add }"}"#,
        r#"{"query":"delete from a"}"#,
        r#"{"requests":[{"method":"PUT","path":"/a"}]}"#,
        "a=1",
    ];
    assert_eq!((reads.map(only_reads), writes.map(only_reads)), ([true; 2], [false; 4]));
}
