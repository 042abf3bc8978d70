//! What a process does for as long as it is up, beside jobs: ticks, reviews, alerts and the retention of history.
//!
//! When the store fails, each duty tries again. The supervisor tells of it.

use crate::{
    Notice, Orchestrator,
    alerts::{Channel, Refusal},
    monitors::DAY_MS,
    state::{Letter, State, now},
};
use futures::{StreamExt, future::join_all, stream};
use std::{cmp::Reverse, collections::BinaryHeap, future::pending, sync::Arc, time::Duration};
use tokio::time::{sleep, timeout};

/// Also how soon a change of the machine's clock, or the work of another process, is noticed.
const POLL: Duration = Duration::from_millis(500);
const TICKS_AT_ONCE: usize = 4;
/// Lets runs gather, so that a busy store reviews many in one transaction.
const REVIEW_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_BACKOFF: Duration = Duration::from_secs(60);
const LONGEST_ASKED_PAUSE: Duration = Duration::from_secs(3600);
const LIFE_OF_ALERT: Duration = Duration::from_secs(30 * 24 * 3600);
/// Leaves the store to ticks and requests between two deletions.
const PRUNE_PAUSE: Duration = Duration::from_millis(10);

impl Orchestrator {
    /// Never ends.
    pub(crate) async fn do_duties(self: &Arc<Self>, state: &State) {
        let deliveries = join_all((0..self.monitoring.channels.len()).map(|channel| self.deliver(state, channel)));
        tokio::join!(self.keep_schedule(), self.review_runs(state), deliveries, self.prune_history(state));
    }

    async fn keep_schedule(self: &Arc<Self>) {
        let monitors = &self.monitoring.monitors;
        let next = |index: usize, after: i64| {
            let schedule = &monitors[index].schedule;
            Some(Reverse((schedule.next_after(after.max(now() - schedule.grace_ms()))?, index)))
        };
        let mut ticks: BinaryHeap<_> = (0..monitors.len())
            .filter_map(|index| next(index, now() - monitors[index].schedule.lookback_ms()))
            .collect();
        while let Some(&Reverse((soonest, _))) = ticks.peek().filter(|_| !self.closing.is_cancelled()) {
            if soonest > now() {
                sleep(POLL.min(Duration::from_millis((soonest - now()).max(0) as u64))).await;
                continue;
            }
            let mut due = Vec::new();
            while ticks.peek().is_some_and(|Reverse((tick, _))| *tick <= now()) {
                due.extend(ticks.pop());
            }
            let start = |Reverse((tick, index)): Reverse<(i64, usize)>| async move {
                let monitor = &monitors[index];
                let is_late = now() - tick > monitor.schedule.grace_ms();
                (tick, index, !is_late && self.start_monitor(&monitor.name, Some(tick)).await.is_err())
            };
            let tried: Vec<_> = stream::iter(due).map(start).buffer_unordered(TICKS_AT_ONCE).collect().await;
            ticks.extend(
                tried.iter().filter_map(|&(tick, index, has_failed)| next(index, tick - i64::from(has_failed))),
            );
            if tried.iter().any(|(.., has_failed)| *has_failed) {
                sleep(POLL).await;
            }
        }
    }

    async fn review_runs(&self, state: &State) {
        loop {
            let has_more = state.review(&self.monitoring.reviewer()).await.inspect_err(|error| {
                tracing::warn!(%error, "could not review runs; trying again");
            });
            self.reviewed.notify_waiters();
            sleep(REVIEW_PAUSE).await;
            if !has_more.unwrap_or_default() {
                let _ = timeout(POLL, self.job_ended.notified()).await;
            }
        }
    }

    async fn deliver(self: &Arc<Self>, state: &State, channel: usize) {
        while !self.closing.is_cancelled() {
            let reviewed = self.reviewed.notified();
            let letters = state.lease_letters(&self.monitoring.channels[channel]).await.unwrap_or_default();
            if letters.is_empty() {
                reviewed.await;
                continue;
            }
            // As jobs, so that a process which is closing finishes them.
            let sent = letters.into_iter().map(|letter| self.jobs.spawn(self.clone().send(channel, letter)));
            let asked_pause = join_all(sent).await.into_iter().flatten().flatten().max();
            if let Some(pause) = asked_pause.max(self.monitoring.channels[channel].spacing()) {
                sleep(pause).await;
            }
        }
    }

    /// Gives the pause that the channel asked for. If the store fails, the lease runs out and the letter is sent again.
    async fn send(self: Arc<Self>, channel: usize, letter: Letter) -> Option<Duration> {
        let (state, channel): (_, &Channel) = (self.opened()?, &self.monitoring.channels[channel]);
        let discard = async || state.discard(&letter).await.ok().and(None);
        let Some(alert) = &letter.alert else { return discard().await };
        let Err(Refusal { message, asked_pause, is_final }) = channel.send(alert).await else { return discard().await };
        let error = format!("The channel {} {message}", channel.label);
        if is_final || letter.age > LIFE_OF_ALERT {
            let fate = if is_final { "missed a recipient" } else { "is dropped after 30 days" };
            (self.tell)(Notice::Warning(format!("An alert {fate}. {error}")));
            return discard().await;
        }
        if letter.attempts == 1 {
            (self.tell)(Notice::Warning(format!("An alert will be sent again. {error}")));
        }
        let backoff = LONGEST_BACKOFF.min(POLL * 2_u32.pow(letter.attempts.min(10)));
        let asked_pause = asked_pause.map(|pause| pause.min(LONGEST_ASKED_PAUSE));
        state.postpone(&letter, backoff.max(asked_pause.unwrap_or_default()), &error).await.ok().and(asked_pause)
    }

    async fn prune_history(&self, state: &State) {
        // A process with no monitors has not been told how long theirs is kept.
        if self.monitoring.monitors.is_empty() {
            return pending().await;
        }
        let retention = self.monitoring.retention;
        let round = Duration::from_millis((retention.evidence * DAY_MS as f64 / 10.0).clamp(1e3, 6e5) as u64);
        loop {
            for name in state.monitor_names().await.unwrap_or_default() {
                while state.prune_monitor(&name, retention).await.unwrap_or_default() {
                    sleep(PRUNE_PAUSE).await;
                }
                sleep(PRUNE_PAUSE).await;
            }
            sleep(round).await;
        }
    }
}
