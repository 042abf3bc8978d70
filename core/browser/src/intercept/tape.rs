//! A window's traffic, kept in memory and played back, so that a flow can be replayed without reaching its app.

use super::handler::{Answer, Handler, Paused, Reply};
use crate::{
    cdp::{
        Session,
        commands::{ContinueRequest, GetResponseBody, RequestPattern},
        events::{Header, Request, RequestPaused},
    },
    identity::is_generated,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use parking_lot::Mutex;
use std::sync::Arc;

const LIMIT_BYTES: usize = 256 << 20;
/// Replies of these types may never end, and the page must not be kept waiting for them.
const STREAMS: [&str; 7] = ["event-stream", "ndjson", "x-mixed-replace", "grpc", "jsonl", "video/", "audio/"];

/// A request as the page sent it.
#[derive(Clone, Debug)]
pub struct Sent {
    pub method: String,
    pub url: String,
    pub body: String,
    pub has_credentials: bool,
}

impl From<&Request> for Sent {
    fn from(Request { method, url, headers, post_data }: &Request) -> Self {
        let has_credentials = headers.has("cookie") || headers.has("authorization");
        Self { method: method.clone(), url: url.clone(), body: post_data.clone().unwrap_or_default(), has_credentials }
    }
}

struct Track {
    request: Sent,
    /// None for a stream, and for a request that got no answer.
    reply: Option<Reply>,
    is_played: bool,
}

#[derive(Default)]
struct Contents {
    tracks: Vec<Track>,
    size: usize,
    has_stream: bool,
    /// What the page has sent during the playback.
    resent: Vec<Sent>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    #[default]
    Off,
    Recording,
    Playing,
}

#[derive(Clone, Default)]
pub struct Tape {
    mode: Mode,
    contents: Arc<Mutex<Contents>>,
}

fn without_query(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or(url)
}

fn has_same_pattern(one: &str, other: &str) -> bool {
    let pattern = |url| without_query(url).split('/').map(|part| if is_generated(part) { "*" } else { part });
    one.split('/').nth(2) == other.split('/').nth(2) && pattern(one).eq(pattern(other))
}

impl Tape {
    pub fn recording() -> Self {
        Self { mode: Mode::Recording, ..Self::default() }
    }

    /// The same traffic, from its start.
    #[must_use]
    pub fn playback(&self) -> Self {
        let mut contents = self.contents.lock();
        contents.tracks.iter_mut().for_each(|track| track.is_played = false);
        contents.resent.clear();
        Self { mode: Mode::Playing, contents: self.contents.clone() }
    }

    /// What the page sent in the recording, and what it has sent in the playback.
    pub fn requests(&self) -> (Vec<Sent>, Vec<Sent>) {
        let contents = self.contents.lock();
        (contents.tracks.iter().map(|track| track.request.clone()).collect(), contents.resent.clone())
    }

    /// Whether a reply was left out, as a stream or for want of room.
    pub fn has_gaps(&self) -> bool {
        let contents = self.contents.lock();
        contents.has_stream || contents.size > LIMIT_BYTES
    }

    pub(crate) fn is_on(&self) -> bool {
        self.mode != Mode::Off
    }

    /// For a request that is held back with its reply.
    pub(crate) fn keep_reply(&self, session: &Session, event: RequestPaused) {
        let RequestPaused { request_id, request, response_status_code: status, response_headers, .. } = event;
        let headers = response_headers.unwrap_or_default();
        let is_stream = |Header { name, value }: &Header| {
            name.eq_ignore_ascii_case("content-type") && STREAMS.iter().any(|kind| value.contains(kind))
        };
        let mut contents = self.contents.lock();
        let (at, has_room) = (contents.tracks.len(), contents.size <= LIMIT_BYTES);
        contents.has_stream |= headers.iter().any(is_stream);
        if has_room {
            contents.size += request.url.len() + request.post_data.as_ref().map_or(0, String::len);
            contents.tracks.push(Track { request: (&request).into(), reply: None, is_played: false });
        }
        let Some(status) = status.filter(|_| has_room && !headers.iter().any(is_stream)) else {
            return session.post(ContinueRequest { request_id });
        };
        let body = session.send(GetResponseBody { request_id: request_id.clone() });
        let (session, contents) = (session.clone(), self.contents.clone());
        tokio::spawn(async move {
            // A redirect has no body to give.
            let body = body.await.map(|it| if it.base64_encoded { it.body } else { BASE64_STANDARD.encode(it.body) });
            let mut contents = contents.lock();
            let reply = Reply { status, headers, body: body.unwrap_or_default() };
            contents.size += reply.body.len();
            contents.tracks[at].reply = Some(reply);
            session.post(ContinueRequest { request_id });
        });
    }
}

impl Contents {
    /// The nearest recorded request gives the reply: in their order, and the last one from then on.
    fn play(&mut self, sent: &Sent) -> Option<Reply> {
        let likenesses: [&dyn Fn(&Sent) -> bool; 4] = [
            &|it| it.url == sent.url && it.body == sent.body,
            &|it| it.url == sent.url,
            &|it| without_query(&it.url) == without_query(&sent.url),
            &|it| has_same_pattern(&it.url, &sent.url),
        ];
        let at = likenesses.iter().find_map(|is_like| {
            let is_candidate = |track: &Track| track.request.method == sent.method && is_like(&track.request);
            let next = self.tracks.iter().position(|track| is_candidate(track) && !track.is_played);
            next.or_else(|| self.tracks.iter().rposition(is_candidate))
        })?;
        let at = self.not_ahead_of_writes(at);
        self.tracks[at].is_played = true;
        self.tracks[at].reply.clone()
    }

    /// A poll that comes more or less often than it did must not see the state after a write that is still to be
    /// made, nor the state before one that has been.
    fn not_ahead_of_writes(&self, at: usize) -> usize {
        let wanted = &self.tracks[at].request;
        if wanted.method != "GET" {
            return at;
        }
        let is_write = |track: &Track| track.request.method != "GET" && track.request.method != "OPTIONS";
        let start = self.tracks.iter().rposition(|track| is_write(track) && track.is_played).unwrap_or(0);
        let end = (start..self.tracks.len()).find(|at| is_write(&self.tracks[*at]) && !self.tracks[*at].is_played);
        let is_same =
            |at: &usize| self.tracks[*at].request.method == "GET" && self.tracks[*at].request.url == wanted.url;
        let current: Vec<_> = (start..end.unwrap_or(self.tracks.len())).filter(is_same).collect();
        current.iter().find(|at| !self.tracks[**at].is_played).or(current.last()).copied().unwrap_or(at)
    }
}

impl Handler for Tape {
    fn patterns(&self) -> Vec<RequestPattern> {
        let request_stage = (self.mode == Mode::Recording).then_some("Response");
        self.is_on().then(|| RequestPattern { request_stage, ..RequestPattern::default() }).into_iter().collect()
    }

    fn answer(&mut self, paused: &Paused) -> Option<Answer> {
        (self.mode == Mode::Playing).then(|| {
            let (mut contents, sent) = (self.contents.lock(), Sent::from(paused.request));
            let reply = contents.play(&sent);
            contents.resent.push(sent);
            reply.map_or(Answer::Abort, Answer::Reply)
        })
    }
}
