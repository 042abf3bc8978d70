//! What a page still has in hand: its requests, and the timers that input has started.

use super::deliver::BYSTANDER_PATIENCE;
use crate::{
    page::{Exchange, Window},
    script::{Call, Look, Timers},
};
use std::collections::VecDeque;
use tokio::time::{Instant, timeout, timeout_at};

impl Window {
    /// To be called before the text goes in, since input may send it at once.
    pub fn note_typing(&self, field: &str, text: &str) {
        self.update(|state| state.traffic.typed.note(field, text));
    }

    pub fn read_traffic<T>(&self, read: impl FnOnce(&VecDeque<Exchange>) -> T) -> T {
        self.read(|state| read(&state.traffic.exchanges))
    }

    /// Waits for as long as `until` names a time to wait for. It is asked again at each change. Tells whether it waited.
    pub async fn wait_on_traffic(&self, mut until: impl FnMut(&VecDeque<Exchange>) -> Option<Instant>) -> bool {
        let (mut changes, mut has_waited) = (self.changes(), false);
        loop {
            let time = self.read(|state| until(&state.traffic.exchanges).filter(|_| !state.is_disconnected));
            let Some(time) = time.filter(|time| *time > Instant::now()) else { return has_waited };
            let _ = timeout_at(time, changes.changed()).await;
            has_waited = true;
        }
    }

    /// Lets queued tasks run first, so that a reply which has just come has had its effect.
    pub async fn input_timers(&self) -> Timers {
        let world = self.read(|state| {
            let tab = state.current_tab().ok().filter(|tab| !tab.main_frame().navigation.is_leaving())?;
            let latest = state.input_world.as_ref().filter(|world| tab.worlds().any(|live| live.id == world.id));
            latest.or(tab.main_frame().world.as_ref()).cloned()
        });
        let Some(world) = world else { return Timers::default() };
        match timeout(BYSTANDER_PATIENCE * 4, world.ask(&Call::Timers)).await {
            Ok(Ok(Look::Timers(timers))) => timers,
            _ => Timers::default(),
        }
    }
}
