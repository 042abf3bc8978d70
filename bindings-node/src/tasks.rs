//! Lets JavaScript advance the engine's futures on its own thread. See `kit_util::host`.

use kit_host::{Host, Message, Task};
use kit_util::json;
use napi::{
    Status,
    bindgen_prelude::within_runtime_if_available,
    threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode},
};
use napi_derive::napi;
use parking_lot::Mutex;
use serde::Serialize;
use std::{collections::HashMap, sync::Arc};

/// Weak, so that it does not keep Node alive.
type Bell = ThreadsafeFunction<u32, (), u32, Status, false, true>;

struct Wakes {
    bell: Bell,
    /// Present during an advance, whose messages tell of these tasks sooner than the bell could.
    meanwhile: Mutex<Option<Vec<u32>>>,
}

impl Wakes {
    fn wake(&self, id: u32) {
        match &mut *self.meanwhile.lock() {
            Some(woken) => woken.push(id),
            None => drop(self.bell.call(id, ThreadsafeFunctionCallMode::NonBlocking)),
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
    pub(crate) fn start<Output: Serialize, Error: Serialize, Work>(&mut self, work: impl FnOnce(Host) -> Work) -> u32
    where
        Work: Future<Output = Result<Output, Error>> + Send + 'static,
    {
        self.last_id = self.last_id.wrapping_add(1);
        let (id, wakes) = (self.last_id, self.wakes.clone());
        self.running.insert(id, Task::new(move || wakes.wake(id), work));
        id
    }

    fn run(&mut self, id: u32, answered: Option<(u32, Result<String, String>)>) -> Option<String> {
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
                messages.push(json::to_string(&Message::<(), (), (), ()>::Woke(other)));
            }
        }
        Some(format!("[{}]", messages.join(",")))
    }
}

#[napi]
impl Tasks {
    /// `bell` is given a task that needs to be advanced. It must not throw.
    #[napi(constructor, ts_args_type = "bell: (task: number) => void")]
    pub fn new(bell: Bell) -> Self {
        Self { wakes: Wakes { bell, meanwhile: Mutex::default() }.into(), running: HashMap::new(), last_id: 0 }
    }

    /// The task's messages as a JSON array, or null if it has ended.
    #[napi(catch_unwind)]
    pub fn advance(&mut self, task: u32) -> Option<String> {
        self.run(task, None)
    }

    /// Answers a call with a value or a `Thrown`, as JSON, and advances the task.
    #[napi(catch_unwind)]
    pub fn answer(&mut self, task: u32, call: u32, json: String, is_thrown: bool) -> Option<String> {
        self.run(task, Some((call, if is_thrown { Err(json) } else { Ok(json) })))
    }

    #[napi(catch_unwind)]
    pub fn cancel(&mut self, task: u32) {
        within_runtime_if_available(|| drop(self.running.remove(&task)));
    }
}
