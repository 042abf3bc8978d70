//! Takes a delivered job from its claim to its end.

use crate::{
    Orchestrator,
    queue::{Handler, JobKey},
    remote,
    service::ActiveJob,
    state::{Claimed, Ending, LOCAL_LANE, MAX_ATTEMPTS, STRANGER_LANE_PREFIX, State, place_of},
    types::JobState,
};
use futures::{FutureExt, future::OptionFuture};
use kit_checks::{Batch, Timeout};
use kit_util::time::Timestamp;
use std::{future::pending, sync::Arc, time::Duration};
use tokio::{
    sync::Semaphore,
    time::{Instant, sleep},
};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

const STORE_RETRY_PAUSE: Duration = Duration::from_millis(250);
/// How long a closing process keeps trying to save a result. After that the job runs again elsewhere.
const CLOSING_TIMEOUT: Duration = Duration::from_secs(10);

impl Claimed {
    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| Duration::from_millis((deadline - Timestamp::now().unix_millis()).max(0) as u64))
    }
}

impl Orchestrator {
    /// Has a worker look at this lane.
    pub(crate) fn wake_lane(self: &Arc<Self>, lane: &str) {
        let Some(state) = self.opened().filter(|_| !self.closing.is_cancelled()) else { return };
        state.queue.wake_lane(lane, || {
            let limit = if place_of(lane) == LOCAL_LANE { self.max_local_jobs } else { self.max_jobs_per_region };
            let (this, lane, slots) = (self.clone(), Arc::<str>::from(lane), Arc::new(Semaphore::new(limit)));
            (limit, Arc::new(move |key| this.clone().receive(key, lane.clone(), slots.clone()).boxed()) as Handler)
        });
    }

    /// Resolves only once the job has ended, since the queue then forgets it.
    async fn receive(self: Arc<Self>, key: JobKey, lane: Arc<str>, lane_slots: Arc<Semaphore>) {
        let ended = {
            let mut active = self.active.lock();
            // A job outlives a worker whose connection failed, and may be delivered here again.
            let job = active.entry(key).or_insert_with(|| {
                self.jobs.spawn(self.clone().run_job(key, lane, lane_slots));
                ActiveJob { abort: None, ended: CancellationToken::new() }
            });
            job.ended.clone()
        };
        ended.cancelled().await;
    }

    async fn run_job(self: Arc<Self>, key: JobKey, lane: Arc<str>, lane_slots: Arc<Semaphore>) {
        let take_slots = async {
            let in_lane = lane_slots.acquire().await;
            let strangers_slot = lane.starts_with(STRANGER_LANE_PREFIX).then(|| self.strangers_slots.acquire());
            (in_lane, OptionFuture::from(strangers_slot).await, self.job_slots.acquire().await)
        };
        let work = async {
            let _slots = self.closing.run_until_cancelled(take_slots).await?;
            self.work_on(key, &lane).await
        };
        let span = tracing::info_span!("job", lane = &*lane, run_number = key.run, position = key.position);
        let has_ended = tokio::select! {
            biased;
            () = self.halted.cancelled() => false,
            ended = work.instrument(span) => ended.is_some(),
        };
        let job = self.active.lock().remove(&key);
        if let Some(job) = job.filter(|_| has_ended) {
            job.ended.cancel();
        }
    }

    /// An outage of the store delays a job, and does not lose it. None if the process closes first.
    async fn persist<T, Write: Future<Output = kit_sql::Result<T>>>(&self, write: impl Fn() -> Write) -> Option<T> {
        let start = Instant::now();
        loop {
            match write().await {
                Ok(written) => return Some(written),
                Err(_) if self.closing.is_cancelled() && start.elapsed() > CLOSING_TIMEOUT => return None,
                Err(_) => {
                    tracing::warn!("the store failed; trying again");
                    sleep(STORE_RETRY_PAUSE).await;
                }
            }
        }
    }

    /// None if the job is left unfinished.
    async fn work_on(self: &Arc<Self>, key: JobKey, lane: &str) -> Option<()> {
        let state = self.opened()?;
        let Some(job) = self.persist(|| state.claim(key)).await? else { return Some(()) };
        tracing::debug!(run = job.run_id, attempt = job.attempt, "claimed");
        let (abort, start) = (CancellationToken::new(), Instant::now());
        self.active.lock().entry(key).and_modify(|job| job.abort = Some(abort.clone()));
        let deadline = async {
            match job.time_left() {
                Some(Duration::ZERO) => {}
                Some(left) => sleep(left).await,
                None => pending().await,
            }
        };
        let ending = tokio::select! {
            biased;
            () = abort.cancelled() => return Some(()),
            () = deadline => None,
            ending = self.execute(state, key, &job) => Some(ending),
        };
        if self.halted.is_cancelled() {
            return None;
        }
        tracing::info!(state = ending.as_ref().map_or(JobState::TimedOut, Ending::state).as_str(), "ended");
        self.metrics.observe(lane, start.elapsed());
        let Some(ending) = ending else { return self.persist(|| state.expire(key.run)).await };
        if let Some(next_lane) = self.persist(|| state.finish(key, &ending)).await? {
            self.wake_lane(&next_lane);
        }
        self.job_ended.notify_one();
        Some(())
    }

    async fn execute(&self, state: &State, key: JobKey, job: &Claimed) -> Ending {
        if job.attempt > MAX_ATTEMPTS {
            return Ending::Failed(format!("the job's process died in each of {MAX_ATTEMPTS} attempts"));
        }
        match &job.base_url {
            _ if job.entries.is_empty() => Ending::Failed("the stored job is damaged".into()),
            Some(base_url) => remote::execute(base_url, job, self.token_for(base_url)).await,
            None => self.execute_here(state, key, job).await.unwrap_or_else(Ending::Failed),
        }
    }

    async fn execute_here(&self, state: &State, key: JobKey, job: &Claimed) -> Result<Ending, String> {
        // This process may not have taken the submission, and so not have loaded its runners yet.
        self.runners.names().await.map_err(|thrown| thrown.message)?;
        let proxy = if job.is_public_only {
            Some(self.access.targets.proxy().await.map_err(|it| it.to_string())?)
        } else {
            None
        };
        // With a deadline, it is that which stops a runner.
        let past_deadline = job.time_left().map(|left| left + Duration::from_secs(1));
        let batch = Batch {
            entries: job.entries.clone(),
            region: job.region.clone(),
            run_id: Some(job.run_id.clone()),
            timeout: job.runner_timeout.or(past_deadline).map_or_else(Timeout::default, Timeout::of),
            retries: job.retries,
            trace: job.is_traced && proxy.is_none(),
            proxy,
            ..Batch::default()
        };
        let mut results = Vec::new();
        for index in 0..batch.entries.len() {
            if let Some(previous) = results.last() {
                // All are saved again at the end, so a failure here loses nothing yet.
                let _ = state.save_partial(key, index - 1, previous).await;
            }
            results.push(batch.run_entry(index, &*self.runners).await);
        }
        Ok(Ending::Completed(results))
    }
}
