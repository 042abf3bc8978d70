//! Gives tabs their animation frames in Chrome's place: sixty a second, and one at once when a step is waiting.
//!
//! Most frames are not painted, which is a large part of what a page costs. Chrome dies if two tabs have a frame in
//! flight, so one task serves a whole browser.

use super::{
    state::{WindowState, Windows},
    window::Window,
};
use crate::cdp::{CdpError, Session, commands::BeginFrame};
use std::{sync::Arc, time::Duration};
use tokio::{
    sync::Notify,
    time::{Instant, timeout, timeout_at},
};

const INTERVAL: Duration = Duration::from_micros(16_667);
const PAINT_PATIENCE: Duration = Duration::from_secs(1);

/// `demand` asks for a frame now.
pub async fn run_frame_clock(root: Session, windows: Windows, demand: Arc<Notify>) {
    while root.is_connected() {
        let (began, mut has_tabs) = (Instant::now(), false);
        for (_, window) in windows.all() {
            let (sessions, paints) = due_frames(&window.borrow());
            for session in &sessions {
                // A tab that the page opened without an opener keeps its own time, and refuses.
                let answer = session.send(BeginFrame { no_display_updates: !paints }).await;
                let is_accepted = !matches!(answer, Err(CdpError::Refused(_)));
                window.send_if_modified(|state| {
                    let is_first = state.frames.was_accepted.is_none();
                    state.frames.was_accepted.get_or_insert(is_accepted);
                    is_first
                });
            }
            has_tabs |= !sessions.is_empty();
            if paints {
                window.send_modify(|state| state.frames.painted_at = Some(began));
            }
        }
        if has_tabs {
            let _ = timeout_at(began + INTERVAL, demand.notified()).await;
        } else {
            demand.notified().await;
        }
    }
}

fn due_frames(state: &WindowState) -> (Vec<Session>, bool) {
    let tabs = state.tabs.iter().filter(|tab| state.frames.demand.is_some() && !tab.has_crashed);
    (tabs.map(|tab| tab.session.clone()).collect(), state.frames.paints(&state.tabs))
}

impl Window {
    pub(crate) async fn takes_frames(&self) -> bool {
        self.until(|state| state.frames.was_accepted.is_some() || state.is_disconnected).await;
        self.read(|state| state.frames.was_accepted != Some(false))
    }

    pub(crate) fn hurry_frame(&self) {
        self.read(|state| state.frames.hurry());
    }

    /// Resolves once the page as it is now has been painted. So is each frame until the result is dropped.
    pub(crate) async fn keep_painting(&self) -> impl Drop + use<> {
        let (since, painter) = (Instant::now(), self.read(|state| state.frames.painters.clone()));
        self.hurry_frame();
        let is_painted = |state: &WindowState| state.frames.demand.is_none() || state.frames.painted_at >= Some(since);
        let _ = timeout(PAINT_PATIENCE, self.until(is_painted)).await;
        painter
    }
}
