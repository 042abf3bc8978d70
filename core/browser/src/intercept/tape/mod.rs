//! A window's traffic, kept in memory and played back, so that a flow can be replayed without reaching its app.

mod sockets;
mod volatile;

pub use sockets::SocketReport;
pub use volatile::steady;

use super::handler::{Answer, Handler, Paused, Reply};
use crate::cdp::{
    Session,
    commands::{ContinueRequest, GetResponseBody, RequestPattern},
    events::{Header, Request, RequestPaused},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use parking_lot::{Mutex, MutexGuard};
use sockets::Sockets;
use std::sync::Arc;
use volatile::{Aliases, has_same_pattern, without_query};

const LIMIT_BYTES: usize = 256 << 20;
/// Replies of these types may never end, and the page must not be kept waiting for them.
const STREAMS: [&str; 7] = ["event-stream", "ndjson", "x-mixed-replace", "grpc", "jsonl", "video/", "audio/"];
/// One that states a length up to this is a file, whatever its type. Many servers send a `.ts` file as `video/mp2t`.
const SHORT_BYTES: usize = 1 << 20;

/// A request as the page sent it.
#[derive(Clone, Debug)]
pub struct Sent {
    pub method: String,
    pub url: String,
    pub body: String,
    pub has_credentials: bool,
}

impl From<&Request> for Sent {
    fn from(Request { method, url, headers, post_data, .. }: &Request) -> Self {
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
    sockets: Sockets,
    aliases: Aliases,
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

fn is_write(method: &str) -> bool {
    method != "GET" && method != "OPTIONS"
}

fn header<'a>(headers: &'a [Header], name: &str) -> &'a str {
    headers.iter().find(|it| it.name.eq_ignore_ascii_case(name)).map_or("", |it| &it.value)
}

fn is_stream(headers: &[Header]) -> bool {
    let is_short = header(headers, "content-length").parse().is_ok_and(|length: usize| length <= SHORT_BYTES);
    !is_short && STREAMS.iter().any(|kind| header(headers, "content-type").contains(kind))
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
        contents.sockets.rewind();
        contents.aliases = Aliases::default();
        Self { mode: Mode::Playing, contents: self.contents.clone() }
    }

    /// What the page sent in the recording, and what it has sent in the playback.
    pub fn requests(&self) -> (Vec<Sent>, Vec<Sent>) {
        let contents = self.contents.lock();
        (contents.tracks.iter().map(|track| track.request.clone()).collect(), contents.resent.clone())
    }

    /// Whether a reply was left out, as a stream or for want of room, or a socket may not be played as it went.
    pub fn has_gaps(&self) -> bool {
        let contents = self.contents.lock();
        contents.has_stream || !contents.sockets.is_empty() || contents.size > LIMIT_BYTES
    }

    pub(crate) fn is_on(&self) -> bool {
        self.mode != Mode::Off
    }

    pub(crate) fn is_playing(&self) -> bool {
        self.mode == Mode::Playing
    }

    /// None unless it is recording, and has room.
    fn with_room(&self) -> Option<MutexGuard<'_, Contents>> {
        (self.mode == Mode::Recording).then(|| self.contents.lock()).filter(|it| it.size <= LIMIT_BYTES)
    }

    /// A socket may tell of a write before the write has its reply.
    pub(crate) fn note_start(&self, Request { method, url, .. }: &Request) {
        if let Some(mut contents) = self.with_room().filter(|_| is_write(method)) {
            contents.sockets.keep_write(method, url);
        }
    }

    pub(crate) fn keep_socket_event(&self, event: &str, params: &str) {
        if let Some(mut contents) = self.with_room() {
            contents.size += contents.sockets.keep_event(event, params).map_or(0, |()| params.len());
        }
    }

    pub(crate) fn answer_socket(&self, session: &Session, context_id: i64, report: SocketReport) {
        let Contents { sockets, aliases, .. } = &mut *self.contents.lock();
        sockets.play_report(session, context_id, report, aliases);
    }

    /// For a request that is held back with its reply.
    pub(crate) fn keep_reply(&self, session: &Session, event: RequestPaused) {
        let RequestPaused { request_id, request, response_status_code: status, response_headers, .. } = event;
        let headers = response_headers.unwrap_or_default();
        let is_stream = is_stream(&headers);
        let mut contents = self.contents.lock();
        let (at, has_room) = (contents.tracks.len(), contents.size <= LIMIT_BYTES);
        contents.has_stream |= is_stream;
        if has_room {
            contents.size += request.url.len() + request.post_data.as_ref().map_or(0, String::len);
            contents.tracks.push(Track { request: (&request).into(), reply: None, is_played: false });
        }
        let Some(status) = status.filter(|_| has_room && !is_stream) else {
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
        if is_write(&sent.method) {
            self.aliases.learn(&self.tracks[at].request.body, &sent.body);
            self.sockets.play_write(&sent.method, &sent.url, &self.aliases);
        }
        self.tracks[at].reply.clone().map(|reply| self.with_new_ids(reply))
    }

    fn with_new_ids(&self, reply: Reply) -> Reply {
        if self.aliases.is_empty() || !header(&reply.headers, "content-type").contains("json") {
            return reply;
        }
        let text = BASE64_STANDARD.decode(&reply.body).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        Reply { body: text.map_or(reply.body, |text| BASE64_STANDARD.encode(self.aliases.apply(&text))), ..reply }
    }

    /// A poll that comes more or less often than it did must not see the state after a write that is still to be
    /// made, nor the state before one that has been.
    fn not_ahead_of_writes(&self, at: usize) -> usize {
        let wanted = &self.tracks[at].request;
        if wanted.method != "GET" {
            return at;
        }
        let is_write = |track: &Track| is_write(&track.request.method);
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
        self.is_playing().then(|| {
            let (mut contents, sent) = (self.contents.lock(), Sent::from(paused.request));
            let reply = contents.play(&sent);
            contents.resent.push(sent);
            reply.map_or(Answer::Abort, Answer::Reply)
        })
    }
}
