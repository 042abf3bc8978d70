//! How the engine reaches users' code.
//!
//! Owns tasks and their messages, whatever those mean. It knows nothing of Node, and may use only `kit-util`.
//!
//! A [`Task`] is a future that its host advances on the host's own thread. So a call to a [`Host`] and its
//! answer cost no thread switch, and only real waiting (a timer, a socket) needs the host to be woken.

use futures::{FutureExt, channel::oneshot, future::BoxFuture};
use kit_util::json;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{
    collections::HashMap,
    mem::take,
    panic::AssertUnwindSafe,
    sync::Arc,
    task::{Context, Poll, Wake, Waker},
};
use ts_rs::TS;

/// What a task tells its host.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Message<Request, Notice, Output, Error> {
    Call(u32, Request),
    /// The answer to this call is no longer wanted.
    Abort(u32),
    Notice(Notice),
    Done(Output),
    Failed(Error),
    Panicked(String),
    /// Another task of the same host needs to be advanced.
    Woke(u32),
}

/// An exception in the host. The value itself stays there, under `handle`.
#[derive(Clone, Debug, Default, Deserialize, Serialize, TS, thiserror::Error)]
#[error("{message}")]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Thrown {
    pub message: String,
    pub handle: Option<u32>,
    pub code: Option<String>,
    pub status: Option<i64>,
    /// Those of a failed response that say when to try again.
    #[ts(optional, type = "Record<string, string | undefined>")]
    pub headers: Option<HashMap<String, String>>,
    /// Whether it is one of the package's own error classes.
    pub is_own: Option<bool>,
}

impl Thrown {
    pub fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), ..Self::default() }
    }
}

type Answer = Result<String, String>;

#[derive(Default)]
struct State {
    outbox: Vec<String>,
    waiting: HashMap<u32, oneshot::Sender<Answer>>,
    last_call: u32,
    is_advancing: bool,
    is_due: bool,
    has_ended: bool,
}

struct Mailbox {
    state: Mutex<State>,
    notify: Box<dyn Fn() + Send + Sync>,
}

impl Mailbox {
    fn post(&self, message: &Message<impl Serialize, impl Serialize, impl Serialize, impl Serialize>) {
        let message = json::to_string(message);
        let mut state = self.state.lock();
        if !state.has_ended {
            state.outbox.push(message);
            // Every advance ends by emptying the outbox.
            if !state.is_advancing && !std::mem::replace(&mut state.is_due, true) {
                (self.notify)();
            }
        }
    }
}

impl Wake for Mailbox {
    fn wake(self: Arc<Self>) {
        let mut state = self.state.lock();
        if !std::mem::replace(&mut state.is_due, true) && !state.is_advancing && !state.has_ended {
            (self.notify)();
        }
    }
}

/// The way to users' code. It may be used from any thread for as long as its task lasts.
#[derive(Clone)]
pub struct Host(Arc<Mailbox>);

struct OpenCall<'a>(&'a Mailbox, u32);

impl Drop for OpenCall<'_> {
    fn drop(&mut self) {
        if self.0.state.lock().waiting.remove(&self.1).is_some() {
            self.0.post(&Message::<(), (), (), ()>::Abort(self.1));
        }
    }
}

impl Host {
    /// Dropping the future aborts the call.
    pub async fn call<T: DeserializeOwned>(&self, request: &impl Serialize) -> Result<T, Thrown> {
        let (sender, answer) = oneshot::channel();
        let call = {
            let mut state = self.0.state.lock();
            state.last_call = state.last_call.wrapping_add(1);
            let id = state.last_call;
            if state.has_ended {
                drop(sender);
            } else {
                state.waiting.insert(id, sender);
            }
            OpenCall(&self.0, id)
        };
        self.0.post(&Message::<_, (), (), ()>::Call(call.1, request));
        match answer.await.map_err(|_| Thrown::new("the host has stopped"))? {
            Ok(json) => json::read_javascript(&json).map_err(|why| Thrown::new(format!("unusable answer: {why}"))),
            Err(json) => Err(json::from_javascript(&json).unwrap_or_else(Thrown::new)),
        }
    }

    pub fn tell(&self, notice: &impl Serialize) {
        self.0.post(&Message::<(), _, (), ()>::Notice(notice));
    }
}

pub struct Task {
    work: Option<BoxFuture<'static, ()>>,
    mailbox: Arc<Mailbox>,
}

impl Task {
    /// `notify` is called, from any thread, when the task needs another [`Task::advance`].
    pub fn new<Output: Serialize, Error: Serialize, Work>(
        notify: impl Fn() + Send + Sync + 'static,
        start: impl FnOnce(Host) -> Work,
    ) -> Self
    where
        Work: Future<Output = Result<Output, Error>> + Send + 'static,
    {
        let mailbox = Arc::new(Mailbox { state: Mutex::default(), notify: Box::new(notify) });
        let host = Host(mailbox.clone());
        let work = start(host.clone()).map(move |outcome| {
            host.0.post(&match outcome {
                Ok(output) => Message::<(), (), _, _>::Done(output),
                Err(error) => Message::Failed(error),
            });
        });
        // Around the posting too, since serialising the outcome can panic.
        let host = Host(mailbox.clone());
        let work = AssertUnwindSafe(work).catch_unwind().map(move |outcome| {
            let Err(panic) = outcome else { return };
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref().copied()).unwrap_or_default();
            host.0.post(&Message::<(), (), (), ()>::Panicked(text.into()));
        });
        Self { work: Some(work.boxed()), mailbox }
    }

    /// Runs until the task must wait, and gives its messages as JSON.
    pub fn advance(&mut self, answered: Option<(u32, Answer)>) -> Vec<String> {
        let sender = {
            let mut state = self.mailbox.state.lock();
            state.is_advancing = true;
            answered.and_then(|(call, answer)| Some((state.waiting.remove(&call)?, answer)))
        };
        if let Some((sender, answer)) = sender {
            let _ = sender.send(answer);
        }
        self.mailbox.state.lock().is_due = false;
        let waker = Waker::from(self.mailbox.clone());
        if self.work.as_mut().map(|work| work.poll_unpin(&mut Context::from_waker(&waker))) == Some(Poll::Ready(())) {
            self.work = None;
        }

        let mut state = self.mailbox.state.lock();
        state.is_advancing = false;
        state.has_ended = self.work.is_none();
        if state.is_due && !state.has_ended {
            (self.mailbox.notify)();
        }
        take(&mut state.outbox)
    }

    pub fn has_ended(&self) -> bool {
        self.work.is_none()
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        // First, so that its own guards act before any other thread hears that the host has stopped.
        self.mailbox.state.lock().has_ended = true;
        self.work = None;
        let unanswered = take(&mut self.mailbox.state.lock().waiting);
        // Dropping a sender wakes its receiver, which takes the lock.
        drop(unanswered);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_is_answered_without_a_notification() {
        let mut task = Task::new(|| panic!("notified"), |host| async move { host.call::<u8>(&"ask").await });
        assert_eq!(task.advance(None), [r#"{"call":[1,"ask"]}"#]);
        assert_eq!(task.advance(Some((1, Ok("7".into())))), [r#"{"done":7}"#]);
    }

    #[test]
    fn a_dropped_call_is_aborted() {
        let work = |host: Host| async move { Ok::<_, ()>(host.call::<u8>(&0).now_or_never().is_some()) };
        assert_eq!(Task::new(|| {}, work).advance(None).join(","), r#"{"call":[1,0]},{"abort":1},{"done":false}"#);
    }

    #[test]
    fn a_panic_becomes_a_message() {
        let mut task = Task::new::<(), (), _>(|| {}, |_| async { panic!("broken") });
        assert_eq!(task.advance(None), [r#"{"panicked":"broken"}"#]);
    }

    #[test]
    fn an_outcome_that_cannot_be_serialised_ends_the_task() {
        let with_tuple_keys = HashMap::from([((1, 2), 3)]);
        let mut task = Task::new::<_, (), _>(|| {}, |_| async { Ok(with_tuple_keys) });
        assert!(task.advance(None)[0].starts_with(r#"{"panicked":"#));
        assert!(task.has_ended());
    }

    #[test]
    fn the_package_has_current_types() {
        let declarations = kit_util::typescript::Declarations::default().with::<Message<(), (), (), ()>>();
        declarations.with::<Thrown>().assert_committed("bindings-node/generated/host.d.ts");
    }
}
