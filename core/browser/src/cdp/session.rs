//! The DevTools protocol over a pipe: JSON messages that end in NUL, with flat sessions.

use crate::failure::{Class, Failure};
use kit_util::json;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;
use std::{collections::HashMap, sync::Arc};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader},
    sync::{mpsc, oneshot},
};

pub trait Command: Serialize {
    const METHOD: &'static str;
    type Reply: DeserializeOwned;
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum CdpError {
    #[error("Chrome ended unexpectedly")]
    Disconnected,
    #[error("the tab closed or crashed")]
    SessionEnded,
    #[error("Chrome refused a command: {0}")]
    Refused(String),
    #[error("Chrome's answer could not be read: {0}")]
    Unreadable(String),
}

impl CdpError {
    /// Whether the document that the command was meant for has gone, so that another try may work.
    pub fn is_document_gone(&self) -> bool {
        const SIGNS: [&str; 5] = ["context", "navigated or closed", "given id", "promise was collected", "active page"];
        match self {
            Self::SessionEnded => true,
            Self::Refused(message) => SIGNS.iter().any(|sign| message.to_lowercase().contains(sign)),
            _ => false,
        }
    }
}

impl From<CdpError> for Failure {
    fn from(error: CdpError) -> Self {
        Class::BrowserError.because(error.to_string())
    }
}

struct Pending {
    session: Option<Arc<str>>,
    reply: oneshot::Sender<Result<Box<RawValue>, CdpError>>,
}

#[derive(Default)]
struct Calls {
    last_id: u64,
    pending: HashMap<u64, Pending>,
    /// None once the connection is closed.
    outgoing: Option<mpsc::UnboundedSender<String>>,
}

/// Where commands go: the browser itself, or one of its tabs, frames or workers.
#[derive(Clone)]
pub struct Session {
    calls: Arc<Mutex<Calls>>,
    id: Option<Arc<str>>,
}

pub trait Listener: Send + 'static {
    /// Runs before any later reply is delivered, so a caller sees all that happened before its answer.
    fn on_event(&mut self, session: Option<&str>, method: &str, params: &str);
    fn on_disconnect(&mut self);
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Request<'a, C> {
    id: u64,
    method: &'a str,
    params: &'a C,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<&'a str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message<'a> {
    id: Option<u64>,
    method: Option<&'a str>,
    session_id: Option<&'a str>,
    params: Option<&'a RawValue>,
    result: Option<&'a RawValue>,
    error: Option<Refusal>,
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
}

impl Session {
    pub fn connect<L: Listener>(
        commands: impl AsyncWrite + Send + Unpin + 'static,
        messages: impl AsyncRead + Send + Unpin + 'static,
        listener: impl FnOnce(Session) -> L,
    ) -> Self {
        let (outgoing, queue) = mpsc::unbounded_channel();
        let root =
            Self { calls: Arc::new(Mutex::new(Calls { outgoing: Some(outgoing), ..Calls::default() })), id: None };
        tokio::spawn(write_all(queue, commands));
        tokio::spawn(root.clone().read_all(messages, listener(root.clone())));
        root
    }

    pub fn child(&self, id: &str) -> Self {
        Self { calls: self.calls.clone(), id: Some(id.into()) }
    }

    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    pub fn is(&self, other: &Self) -> bool {
        self.id == other.id
    }

    /// Queues the command at once, so commands sent in a row travel together and keep their order.
    pub fn send<C: Command>(&self, command: C) -> impl Future<Output = Result<C::Reply, CdpError>> + use<C> {
        let (reply, answer) = oneshot::channel();
        let mut calls = self.calls.lock();
        calls.last_id += 1;
        let id = calls.last_id;
        tracing::trace!(id, method = C::METHOD, "command");
        let request = Request { id, method: C::METHOD, params: &command, session_id: self.id.as_deref() };
        if calls.outgoing.as_ref().is_some_and(|outgoing| outgoing.send(json::to_string(&request)).is_ok()) {
            calls.pending.insert(id, Pending { session: self.id.clone(), reply });
        }
        async move {
            let result = answer.await.map_err(|_| CdpError::Disconnected)??;
            json::from_javascript(result.get()).map_err(|error| CdpError::Unreadable(error.to_string()))
        }
    }

    /// Sends a command whose outcome changes nothing for the sender.
    pub fn post(&self, command: impl Command) {
        drop(self.send(command));
    }

    /// Chrome never answers what was asked of a session that has ended.
    pub fn fail_pending(&self) {
        for (_, call) in self.calls.lock().pending.extract_if(|_, call| call.session == self.id) {
            let _ = call.reply.send(Err(CdpError::SessionEnded));
        }
    }

    pub fn is_connected(&self) -> bool {
        self.calls.lock().outgoing.is_some()
    }

    pub fn disconnect(&self) {
        let mut calls = self.calls.lock();
        calls.outgoing = None;
        calls.pending.clear();
    }

    async fn read_all(self, messages: impl AsyncRead + Unpin, mut listener: impl Listener) {
        let mut messages = BufReader::with_capacity(1 << 16, messages);
        let mut bytes = Vec::new();
        while messages.read_until(0, &mut bytes).await.is_ok() && bytes.pop() == Some(0) {
            if let Ok(message) = serde_json::from_str(&String::from_utf8_lossy(&bytes)) {
                self.deliver(message, &mut listener);
            }
            bytes.clear();
            bytes.shrink_to(1 << 20);
        }
        // Those who learn of it from the listener may ask for a new browser at once.
        self.calls.lock().outgoing = None;
        listener.on_disconnect();
        self.disconnect();
    }

    fn deliver(&self, message: Message, listener: &mut impl Listener) {
        if let Some(method) = message.method {
            tracing::trace!(method, "event");
            return listener.on_event(message.session_id, method, message.params.map_or("{}", RawValue::get));
        }
        if let Some(call) = message.id.and_then(|id| self.calls.lock().pending.remove(&id)) {
            let refusal = || CdpError::Refused(message.error.map(|error| error.message).unwrap_or_default());
            let _ = call.reply.send(message.result.map(ToOwned::to_owned).ok_or_else(refusal));
        }
    }
}

async fn write_all(mut queue: mpsc::UnboundedReceiver<String>, mut commands: impl AsyncWrite + Unpin) {
    let mut batch = Vec::new();
    while queue.recv_many(&mut batch, 64).await > 0 {
        let text: String = batch.drain(..).map(|command| command + "\0").collect();
        if commands.write_all(text.as_bytes()).await.is_err() {
            return;
        }
    }
}
