//! Gives tabs their animation frames in Chrome's place: sixty a second, and one at once when a step is waiting.
//!
//! Most frames are not painted, which is a large part of what a page costs. Chrome dies if two tabs have a frame in
//! flight, so one task serves a whole browser.

use super::{
    state::{WindowState, Windows},
    tab::Tab,
    window::Window,
};
use crate::cdp::{Session, commands::BeginFrame};
use std::{sync::Arc, time::Duration};
use tokio::{
    sync::Notify,
    time::{Instant, timeout, timeout_at},
};

const INTERVAL: Duration = Duration::from_micros(16_667);
/// Image decoding and view transitions wait for a painted frame, as they would on a slow display.
const PAINT_INTERVAL: Duration = Duration::from_millis(250);
const PAINT_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
pub struct FrameClock(Arc<Notify>);

/// What the clock knows of one window.
#[derive(Default)]
pub struct Frames {
    /// None where Chrome keeps the time itself.
    pub clock: Option<FrameClock>,
    /// Each frame is painted while a clone of this lives.
    painters: Arc<()>,
    /// When the latest painted frame began.
    painted_at: Option<Instant>,
}

impl Frames {
    pub fn hurry(&self) {
        self.clock.iter().for_each(FrameClock::hurry);
    }

    /// Chrome routes input to a frame of another process by what was last painted.
    fn paints(&self, tabs: &[Tab]) -> bool {
        let shown_at = tabs.iter().filter_map(|tab| tab.main_frame().shown_at).max();
        Arc::strong_count(&self.painters) > 1
            || tabs.iter().any(|tab| !tab.frame_sessions.is_empty())
            || self.painted_at.max(shown_at).is_some_and(|at| at.elapsed() >= PAINT_INTERVAL)
    }
}

impl FrameClock {
    pub fn hurry(&self) {
        self.0.notify_one();
    }

    /// Ends with the connection.
    pub async fn run(self, root: Session, windows: Windows) {
        while root.is_connected() {
            let (began, mut has_tabs) = (Instant::now(), false);
            for (_, window) in windows.all() {
                let (sessions, paints) = due_frames(&window.borrow());
                for session in &sessions {
                    // A tab that the page opened without an opener keeps its own time, and refuses.
                    let _ = session.send(BeginFrame { no_display_updates: !paints }).await;
                }
                has_tabs |= !sessions.is_empty();
                if paints {
                    window.send_modify(|state| state.frames.painted_at = Some(began));
                }
            }
            if has_tabs {
                let _ = timeout_at(began + INTERVAL, self.0.notified()).await;
            } else {
                self.0.notified().await;
            }
        }
    }
}

fn due_frames(state: &WindowState) -> (Vec<Session>, bool) {
    let tabs = state.tabs.iter().filter(|tab| state.frames.clock.is_some() && !tab.has_crashed);
    (tabs.map(|tab| tab.session.clone()).collect(), state.frames.paints(&state.tabs))
}

impl Window {
    pub(crate) fn hurry_frame(&self) {
        self.read(|state| state.frames.hurry());
    }

    /// Resolves once the page as it is now has been painted. So is each frame until the result is dropped.
    pub(crate) async fn keep_painting(&self) -> impl Drop + use<> {
        let (since, painter) = (Instant::now(), self.read(|state| state.frames.painters.clone()));
        self.hurry_frame();
        let is_painted = |state: &WindowState| state.frames.clock.is_none() || state.frames.painted_at >= Some(since);
        let _ = timeout(PAINT_PATIENCE, self.until(is_painted)).await;
        painter
    }
}
