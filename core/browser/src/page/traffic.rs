//! A log of the requests that can be a step's doing, or can stand between a page and its readiness.

use crate::cdp::events::Request;
use serde_json::Value;
use std::collections::{HashMap, VecDeque};
use tokio::time::Instant;

/// The oldest are dropped, so that a page that polls for hours takes no more memory.
const MOST_KEPT: usize = 20_000;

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
    pub status: Option<u16>,
    pub started: Instant,
    pub ended: Option<(Instant, Ending)>,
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
}

impl Traffic {
    pub fn begin(&mut self, id: &str, kind: Kind, request: &Request, is_from_load: bool) {
        let Request { method, url, headers, post_data } = request;
        if !self.is_watched || !url.starts_with("http") {
            return;
        }
        if self.exchanges.len() == MOST_KEPT {
            self.exchanges.pop_front();
        }
        let has_credentials = headers.has("authorization") || self.last_with_cookies.iter().any(|known| known == id);
        let (number, method, url, started) = (self.count, method.into(), url.into(), Instant::now());
        self.exchanges.push_back(Exchange {
            number,
            kind,
            method,
            url,
            has_credentials,
            only_reads: post_data.as_deref().is_some_and(only_reads),
            is_from_load,
            is_mocked: false,
            status: None,
            started,
            ended: None,
        });
        self.open.insert(id.into(), number);
        self.count += 1;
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
