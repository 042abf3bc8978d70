//! Lets JavaScript advance the engine's futures on its own thread. See `kit_host`.

use crate::json::JsonString;
use kit_host::{Host, Message, Task};
use kit_util::json;
use napi::{
    Status,
    bindgen_prelude::{ToNapiValue, within_runtime_if_available},
    sys::{napi_env, napi_value},
    threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode},
};
use napi_derive::napi;
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::Value;
use std::{collections::HashMap, marker::PhantomData, sync::Arc};

/// The number of a task that gives an `Output`.
pub struct TaskId<Output>(u32, PhantomData<fn() -> Output>);

impl<Output> TaskId<Output> {
    pub(crate) fn number(self) -> u32 {
        self.0
    }
}

impl<Output> Clone for TaskId<Output> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Output> Copy for TaskId<Output> {}

#[expect(unsafe_code, reason = "the trait's method is unsafe, and this only passes the call on")]
impl<Output> ToNapiValue for TaskId<Output> {
    unsafe fn to_napi_value(env: napi_env, task: Self) -> napi::Result<napi_value> {
        unsafe { u32::to_napi_value(env, task.0) }
    }
}

type AnyMessage = Message<Value, Value, Value, Value>;

/// Weak, so that it does not keep Node alive.
type OnWake = ThreadsafeFunction<u32, (), u32, Status, false, true>;

struct Wakes {
    on_wake: OnWake,
    /// Present during an advance, whose messages tell of these tasks sooner than `on_wake` could.
    meanwhile: Mutex<Option<Vec<u32>>>,
}

impl Wakes {
    fn wake(&self, id: u32) {
        match &mut *self.meanwhile.lock() {
            Some(woken) => woken.push(id),
            None => drop(self.on_wake.call(id, ThreadsafeFunctionCallMode::NonBlocking)),
        }
    }
}

/// The tasks of one JavaScript thread, by number. They are freed when they end, not when garbage is collected.
#[napi]
pub struct Tasks {
    wakes: Arc<Wakes>,
    running: HashMap<u32, Task>,
    last_id: u32,
}

impl Tasks {
    pub(crate) fn start<Output: Serialize, Error: Serialize, Work>(
        &mut self,
        work: impl FnOnce(Host) -> Work,
    ) -> TaskId<Output>
    where
        Work: Future<Output = Result<Output, Error>> + Send + 'static,
    {
        self.last_id = self.last_id.wrapping_add(1);
        let (id, wakes) = (self.last_id, self.wakes.clone());
        self.running.insert(id, Task::new(move || wakes.wake(id), work));
        TaskId(id, PhantomData)
    }

    fn run(&mut self, id: u32, answered: Option<(u32, Result<String, String>)>) -> Option<JsonString<Vec<AnyMessage>>> {
        let task = self.running.get_mut(&id)?;
        *self.wakes.meanwhile.lock() = Some(Vec::new());
        let mut messages = within_runtime_if_available(|| task.advance(answered));
        if task.has_ended() {
            self.running.remove(&id);
        }
        let woken = self.wakes.meanwhile.lock().take();
        for other in woken.unwrap_or_default() {
            // A task that wakes itself is giving way to the event loop.
            if other == id {
                self.wakes.wake(id);
            } else {
                messages.push(json::to_string(&AnyMessage::Woke(other)));
            }
        }
        Some(JsonString::of_text(format!("[{}]", messages.join(","))))
    }
}

#[napi]
impl Tasks {
    /// `on_wake` is given a task that needs to be advanced. It must not throw.
    #[napi(constructor, ts_args_type = "onWake: (task: number) => void")]
    pub fn new(on_wake: OnWake) -> Self {
        Self { wakes: Wakes { on_wake, meanwhile: Mutex::default() }.into(), running: HashMap::new(), last_id: 0 }
    }

    /// The task's messages, or null if it has ended.
    #[napi(catch_unwind)]
    pub fn advance(&mut self, task: u32) -> Option<JsonString<Vec<AnyMessage>>> {
        self.run(task, None)
    }

    /// Answers a call with a value or a `Thrown`, and advances the task.
    #[napi(catch_unwind)]
    pub fn answer(
        &mut self,
        task: u32,
        call: u32,
        answer: JsonString<Value>,
        is_thrown: bool,
    ) -> Option<JsonString<Vec<AnyMessage>>> {
        let json = answer.into_text();
        self.run(task, Some((call, if is_thrown { Err(json) } else { Ok(json) })))
    }

    #[napi(catch_unwind)]
    pub fn cancel(&mut self, task: u32) {
        within_runtime_if_available(|| drop(self.running.remove(&task)));
    }
}
