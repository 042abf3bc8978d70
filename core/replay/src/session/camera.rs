//! Pictures for a report. Taking one never fails a step.

use super::context::Context;
use crate::protocol::Photo;
use kit_browser::{Failure, Framing, Step, Target, Window};
use std::{
    sync::Arc,
    time::{Duration, Instant},
};
use tokio::time::timeout;

/// For a picture that the test waits for. It is less than an attempt's overtime.
const BRIEF_PATIENCE: Duration = Duration::from_millis(1800);

#[derive(Clone)]
pub struct Camera {
    pub window: Arc<Window>,
    pub context: Arc<Context>,
}

impl Camera {
    /// The page's text, and its picture.
    pub async fn of_failure(&self, framing: Framing<'_>) -> (Option<String>, Option<Photo>) {
        let mut text = None;
        let photo = self.take(framing, self.context.settings.picture_patience * 4 / 3, &mut text).await;
        (text, photo)
    }

    /// None when the test cannot spare the time: a retry must not run out of it for being traced.
    pub async fn in_passing(&self, framing: Framing<'_>) -> Option<Photo> {
        let (began, spent) = (Instant::now(), &self.context.album.spent);
        let left = self.context.settings.deadline.map(|deadline| deadline.saturating_duration_since(began));
        if left.is_some_and(|left| left < BRIEF_PATIENCE.max(*spent.lock() * 4)) {
            return None;
        }
        let photo = self.take(framing, BRIEF_PATIENCE, &mut None).await;
        *spent.lock() += began.elapsed();
        photo
    }

    async fn take(&self, framing: Framing<'_>, patience: Duration, text: &mut Option<String>) -> Option<Photo> {
        let (window, step) = (&self.window, Step::new(patience));
        let work = async {
            // A snapshot has generated text, but leaves out the page behind a dialog.
            let mut shown = text.insert(window.snapshot(&Target::default(), &step).await?).clone();
            shown += &window.holdings(&step).await?.shown;
            let view = window.view(framing, &step).await?;
            // The page may have drawn more while the picture was taken.
            shown += &window.holdings(&step).await?.shown;
            Ok::<_, Failure>(Photo { view, shown })
        };
        timeout(patience, self.context.console.unless_interrupted(work)).await.ok()?.ok()
    }
}
