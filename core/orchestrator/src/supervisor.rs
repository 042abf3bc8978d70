//! What no single job sees to: deadlines, cancellations by other processes, recovery and pruning.

use crate::{Notice, Orchestrator, state::State};
use futures::{FutureExt, future::BoxFuture};
use std::{sync::Arc, time::Duration};
use tokio::time::{Instant, sleep, timeout};

const TICK: Duration = Duration::from_millis(250);
const HOUSEKEEPING: Duration = Duration::from_secs(5);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(5);
/// SQLite limits the depth of a condition.
const KEYS_PER_QUERY: usize = 200;

impl Orchestrator {
    /// Works on the store's jobs until it is closed. Boxed, so that its caller's crate does not compile it.
    pub fn run(self: Arc<Self>) -> BoxFuture<'static, ()> {
        self.work_until_closed().boxed()
    }

    async fn work_until_closed(self: Arc<Self>) {
        let drained = async {
            self.closing.cancelled().await;
            if let Some(state) = self.opened() {
                state.queue.stop().await;
            }
            self.jobs.close();
            self.jobs.wait().await;
        };
        let attending = async {
            while self.opened().is_none() {
                sleep(TICK / 10).await;
            }
            if let Some(state) = self.opened() {
                tokio::join!(state.queue.listen(|lane| self.wake_lane(lane)), self.do_duties(state));
            }
        };
        tokio::select! {
            () = drained => {}
            () = self.supervise() => {}
            () = attending => {}
        }
        if let Some(state) = self.opened() {
            let _ = timeout(CLOSE_TIMEOUT, state.close()).await;
        }
    }

    async fn supervise(self: &Arc<Self>) {
        let (mut next_housekeeping, mut is_failing) = (Instant::now(), false);
        loop {
            let outcome = async {
                let state = self.state().await?;
                self.tick(state).await?;
                if Instant::now() >= next_housekeeping {
                    next_housekeeping = Instant::now() + HOUSEKEEPING;
                    state.queue.tidy().await?;
                    state.requeue_lost().await?;
                    if let Some(days) = self.retention_days {
                        state.prune_older_than(days).await?;
                    }
                }
                kit_sql::Result::Ok(())
            };
            let outcome = outcome.await;
            if let Some(error) = outcome.as_ref().err().filter(|_| !is_failing) {
                (self.tell)(Notice::Warning(format!("The orchestrator will keep trying its store. {error}")));
            }
            is_failing = outcome.is_err();
            sleep(if is_failing { 4 * TICK } else { TICK }).await;
        }
    }

    async fn tick(self: &Arc<Self>, state: &State) -> kit_sql::Result<()> {
        let running: Vec<_> = self.active.lock().keys().copied().collect();
        state.queue.release(&running).await?;
        state.expire_overdue().await?;
        self.abort_ended(state).await?;
        let submissions = self.activity.lock().submissions;
        let lanes = state.busy_lanes().await?;
        for lane in &lanes {
            self.wake_lane(lane);
        }
        let mut activity = self.activity.lock();
        if activity.submissions == submissions {
            self.set_busy(&mut activity, !lanes.is_empty());
        }
        Ok(())
    }

    /// Stops this process's work on jobs that the store says have ended.
    pub(crate) async fn abort_ended(&self, state: &State) -> kit_sql::Result<()> {
        let claimed: Vec<_> =
            self.active.lock().iter().filter_map(|(key, job)| Some((*key, job.abort.clone()?))).collect();
        for jobs in claimed.chunks(KEYS_PER_QUERY) {
            let unfinished = state.unfinished_among(&jobs.iter().map(|(key, _)| *key).collect::<Vec<_>>()).await?;
            jobs.iter().filter(|(key, _)| !unfinished.contains(key)).for_each(|(_, abort)| abort.cancel());
        }
        Ok(())
    }
}
