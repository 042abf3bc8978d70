//! What the frame clock knows of one window.

use super::tab::Tab;
use std::{sync::Arc, time::Duration};
use tokio::{sync::Notify, time::Instant};

/// Image decoding and view transitions wait for a painted frame, as they would on a slow display.
const PAINT_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct Frames {
    /// Asks the clock for a frame now. None where Chrome keeps the time itself.
    pub demand: Option<Arc<Notify>>,
    /// Whether Chrome took the window's first frame.
    pub(super) was_accepted: Option<bool>,
    /// Each frame is painted while a clone of this lives.
    pub(super) painters: Arc<()>,
    /// When the page last asked for its next frame to be painted.
    pub(super) paint_asked_at: Option<Instant>,
    /// When the latest painted frame began.
    pub(super) painted_at: Option<Instant>,
}

impl Frames {
    pub fn hurry(&self) {
        self.demand.iter().for_each(|demand| demand.notify_one());
    }

    /// Chrome routes input to a frame of another process by what was last painted.
    pub(super) fn paints(&self, tabs: &[Tab]) -> bool {
        let shown_at = tabs.iter().filter_map(|tab| tab.main_frame().shown_at).max();
        Arc::strong_count(&self.painters) > 1
            || self.paint_asked_at > self.painted_at
            || tabs.iter().any(|tab| !tab.frame_sessions.is_empty())
            || self.painted_at.max(shown_at).is_some_and(|at| at.elapsed() >= PAINT_INTERVAL)
    }
}
