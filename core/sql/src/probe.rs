use std::time::Duration;
use tokio::{
    sync::Mutex,
    time::{Instant, sleep_until},
};

/// A costly question that many may ask at once. They share its answers, and none gets one from before it asked.
pub struct SharedProbe<T> {
    spacing: Duration,
    /// When the latest probe started, and its answer, unless its caller gave up.
    latest: Mutex<Option<(Instant, Option<T>)>>,
}

impl<T: Clone> SharedProbe<T> {
    /// Probes start at least `spacing` apart.
    pub fn new(spacing: Duration) -> Self {
        Self { spacing, latest: Mutex::new(None) }
    }

    pub async fn ask<Answer: Future<Output = T>>(&self, probe: impl FnOnce() -> Answer) -> T {
        let asked = Instant::now();
        let mut latest = self.latest.lock().await;
        match &*latest {
            Some((started, Some(answer))) if *started >= asked => return answer.clone(),
            Some((started, _)) => sleep_until(*started + self.spacing).await,
            None => {}
        }
        let (_, answer) = latest.insert((Instant::now(), None));
        answer.insert(probe().await).clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::Cell;

    #[tokio::test]
    async fn callers_that_wait_together_share_a_fresh_answer() {
        let (shared, probes) = (SharedProbe::new(Duration::from_millis(200)), Cell::new(0));
        let ask = || shared.ask(|| async { probes.replace(probes.get() + 1) });
        assert_eq!(ask().await, 0);
        assert_eq!(tokio::join!(ask(), ask(), ask()), (1, 1, 1));
    }
}
