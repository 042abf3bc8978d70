//! The tape's WebSockets. A message from the server is played once the page has done again what came last before it.

use super::volatile::{Aliases, has_same_pattern, steady};
use crate::{
    cdp::{
        Session,
        commands::EvaluateIn,
        events::{self, parse},
    },
    page::Traffic,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

const TEXT_OPCODE: u8 = 1;
const LONGEST_HEARTBEAT: usize = 100;

/// As `page-sockets.ts` spells it.
#[derive(Clone, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum Message {
    /// To this address.
    Connect(String),
    /// With this subprotocol.
    Opened(String),
    Text(String),
    /// In base64.
    Binary(String),
    Closed(bool),
}

/// What a page has done with one of its sockets in the playback.
#[derive(Deserialize)]
pub struct SocketReport {
    socket: usize,
    message: Message,
}

impl SocketReport {
    /// Chrome tells nothing of a socket that is played back.
    pub(crate) fn log_in(&self, traffic: &mut Traffic, context_id: i64) -> Option<()> {
        let id = format!("{context_id}/{}", self.socket);
        match &self.message {
            Message::Connect(url) => traffic.open_socket(id, url),
            Message::Text(text) => return traffic.send_on_socket(&id, text),
            _ => {}
        }
        None
    }
}

enum Deed {
    Write {
        method: String,
        url: String,
    },
    /// On the socket of this number.
    Send(usize, Message),
}

struct Cause {
    deed: Deed,
    is_played: bool,
}

struct Received {
    socket: usize,
    message: Message,
    cause: usize,
    is_played: bool,
}

/// A socket of a page in the playback.
struct Listener {
    session: Session,
    context_id: i64,
    number_in_page: usize,
}

struct Socket {
    request_id: String,
    /// The latest cause that is its own.
    cause: usize,
    listener: Option<Listener>,
}

#[derive(Default)]
pub struct Sockets {
    all: Vec<Socket>,
    causes: Vec<Cause>,
    last_write: usize,
    received: Vec<Received>,
}

impl Message {
    fn of(frame: events::SocketFrame) -> Self {
        if frame.opcode == TEXT_OPCODE { Self::Text(frame.payload_data) } else { Self::Binary(frame.payload_data) }
    }

    /// One that a timer sends. A playback is over too soon to send as many.
    fn is_heartbeat(&self) -> bool {
        let is_beat = |word: &str| ["ping", "pong", "heartbeat"].iter().any(|it| word.eq_ignore_ascii_case(it));
        matches!(self, Self::Text(text) if text.len() <= 1
            || text.len() <= LONGEST_HEARTBEAT && text.split(|c: char| !c.is_alphabetic()).any(is_beat))
    }
}

impl Listener {
    fn tell(&self, message: &Message) {
        let detail = json!({ "socket": self.number_in_page, "message": message });
        let expression = format!("dispatchEvent(new CustomEvent('runner-kit:socket', {{ detail: {detail} }}))");
        self.session.post(EvaluateIn { expression, context_id: self.context_id });
    }

    fn is(&self, other: &Self) -> bool {
        self.session.is(&other.session)
            && (self.context_id, self.number_in_page) == (other.context_id, other.number_in_page)
    }
}

impl Sockets {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn keep_write(&mut self, method: &str, url: &str) {
        self.last_write = self.keep_cause(Deed::Write { method: method.into(), url: url.into() });
    }

    /// None for an event that is not kept.
    pub fn keep_event(&mut self, event: &str, params: &str) -> Option<()> {
        let (request_id, message) = match event {
            "webSocketCreated" => {
                let events::SocketCreated { request_id, url } = parse(params)?;
                let cause = self.keep_cause(Deed::Send(self.all.len(), Message::Connect(url)));
                self.all.push(Socket { request_id, cause, listener: None });
                return Some(());
            }
            "webSocketHandshakeResponseReceived" => {
                let events::SocketOpened { request_id, response } = parse(params)?;
                (request_id, Message::Opened(response.headers.get("sec-websocket-protocol").unwrap_or_default().into()))
            }
            "webSocketFrameSent" | "webSocketFrameReceived" => {
                let events::SocketMessage { request_id, response } = parse(params)?;
                (request_id, Message::of(response))
            }
            _ => return None,
        };
        let socket = self.all.iter().rposition(|it| it.request_id == request_id)?;
        if event != "webSocketFrameSent" {
            let own = self.all[socket].cause;
            let cause = if matches!(message, Message::Opened(_)) { own } else { own.max(self.last_write) };
            self.received.push(Received { socket, message, cause, is_played: false });
        } else if !message.is_heartbeat() {
            self.all[socket].cause = self.keep_cause(Deed::Send(socket, message));
        }
        Some(())
    }

    fn keep_cause(&mut self, deed: Deed) -> usize {
        self.causes.push(Cause { deed, is_played: false });
        self.causes.len() - 1
    }

    pub fn rewind(&mut self) {
        self.all.iter_mut().for_each(|it| it.listener = None);
        self.causes.iter_mut().for_each(|it| it.is_played = false);
        self.received.iter_mut().for_each(|it| it.is_played = false);
    }

    pub fn play_write(&mut self, method: &str, url: &str, aliases: &Aliases) {
        self.take_cause(
            |it| matches!(it, Deed::Write { method: was, url: at } if was == method && has_same_pattern(at, url)),
        );
        self.deliver(aliases);
    }

    pub fn play_report(&mut self, session: &Session, context_id: i64, report: SocketReport, aliases: &mut Aliases) {
        let listener = Listener { session: session.clone(), context_id, number_in_page: report.socket };
        if let Message::Connect(url) = &report.message {
            self.connect(listener, url);
        } else if let Some(socket) =
            self.all.iter().position(|it| it.listener.as_ref().is_some_and(|it| it.is(&listener)))
        {
            self.send(socket, &report.message, aliases);
        }
        self.deliver(aliases);
    }

    fn connect(&mut self, listener: Listener, url: &str) {
        let is_like = |it: &Deed| matches!(it, Deed::Send(_, Message::Connect(at)) if has_same_pattern(at, url));
        let recorded = if let Some(Deed::Send(socket, _)) = self.take_cause(is_like) { Some(*socket) } else { None };
        match recorded.filter(|socket| self.received.iter().any(|it| it.socket == *socket)) {
            Some(socket) => self.all[socket].listener = Some(listener),
            None => listener.tell(&Message::Closed(true)),
        }
    }

    fn send(&mut self, socket: usize, message: &Message, aliases: &mut Aliases) {
        let is_same = |it: &Deed| matches!(it, Deed::Send(on, was) if *on == socket && was == message);
        let (None, Message::Text(text)) = (self.take_cause(is_same), message) else { return };
        let content = steady(text);
        let is_like =
            |it: &Deed| matches!(it, Deed::Send(on, Message::Text(was)) if *on == socket && steady(was) == content);
        if let Some(Deed::Send(_, Message::Text(was))) = self.take_cause(is_like) {
            aliases.learn(was, text);
        }
    }

    fn take_cause(&mut self, is_like: impl Fn(&Deed) -> bool) -> Option<&Deed> {
        let cause = self.causes.iter_mut().find(|it| !it.is_played && is_like(&it.deed))?;
        cause.is_played = true;
        Some(&cause.deed)
    }

    fn deliver(&mut self, aliases: &Aliases) {
        for received in self.received.iter_mut().filter(|it| !it.is_played && self.causes[it.cause].is_played) {
            let Some(listener) = &self.all[received.socket].listener else { continue };
            received.is_played = true;
            match &received.message {
                Message::Text(text) => listener.tell(&Message::Text(aliases.apply(text))),
                other => listener.tell(other),
            }
        }
    }
}
