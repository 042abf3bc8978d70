//! Stands beside each step of one window: it keeps the pace and the accounts, and notes what a recording needs.

use super::context::{Context, Mode};
use crate::{
    primitives::{Action, Role},
    verdict::{Ledger, Site, Span, timers_to_await, wait_until_quiet, wait_until_ready, wait_until_settled},
};
use kit_browser::Window;
use parking_lot::Mutex;
use std::time::Duration;
use tokio::time::Instant;

pub struct Witness {
    pub site: Site,
    pub ledger: Ledger,
    /// Of the first page.
    pub opening: Mutex<Span>,
    previous: Mutex<Span>,
    /// The delay of timers that fired before a command that was not kept. The next step had them behind it too.
    unclaimed_timers_ms: Mutex<u32>,
    /// What the test has typed.
    pub typed: Mutex<Vec<String>>,
}

impl Witness {
    pub fn new(context: &Context) -> Self {
        let site = Site::of(&context.placeholders.base_url).with_recorded(&context.casebook.known_requests);
        let now = Instant::now();
        let (ledger, span) = (Ledger::new(site.clone(), context.casebook.clone()), Span { began: now, ended: now });
        Self {
            site,
            ledger,
            opening: span.into(),
            previous: span.into(),
            unclaimed_timers_ms: 0.into(),
            typed: Mutex::default(),
        }
    }

    pub fn note_opened(&self) {
        let mut opening = self.opening.lock();
        opening.ended = Instant::now();
        *self.previous.lock() = *opening;
    }

    /// Waits for what must be over before the step begins.
    pub async fn prepare(&self, window: &Window, mode: Mode, action: &Action, timeout: Duration) {
        if action.traits.role == Role::Looks || !action.nested.is_empty() {
            return;
        }
        let recorded = action.evidence.as_ref().filter(|evidence| evidence.is_whole());
        let timers_ms = match (mode, recorded) {
            (Mode::Record, None) => timers_to_await(&window.input_timers().await),
            (_, Some(evidence)) => {
                let previous = *self.previous.lock();
                wait_until_ready(window, &self.site, &evidence.ready, previous, timeout).await;
                evidence.ready.timers_ms
            }
            (Mode::Update, None) => wait_until_quiet(window, &self.site, timeout).await,
            (Mode::Replay, None) => 0,
        };
        let mut unclaimed = self.unclaimed_timers_ms.lock();
        *unclaimed = timers_ms.max(*unclaimed);
    }

    /// Waits out what the latest step has set going.
    pub async fn let_settle(&self, window: &Window, timeout: Duration) {
        let since = self.previous.lock().began;
        let timers_ms = wait_until_settled(window, &self.site, since, timeout).await;
        let mut unclaimed = self.unclaimed_timers_ms.lock();
        *unclaimed = timers_ms.max(*unclaimed);
    }

    /// For a step that has passed. Gives the delay of the timers that had fired before it.
    pub fn note_passed(&self, span: Span, typed: &[String]) -> u32 {
        *self.previous.lock() = span;
        self.typed.lock().extend_from_slice(typed);
        std::mem::take(&mut self.unclaimed_timers_ms.lock())
    }
}
