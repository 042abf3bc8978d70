//! Before a step, waits for what the recording shows had finished by then, and for nothing else.

use super::{
    evidence::Readiness,
    requests::{SCRIPTS, Site, is_same_request, is_write},
};
use kit_browser::{Exchange, Kind, Timers, Window};
use std::{collections::VecDeque, time::Duration};
use tokio::time::{Instant, sleep};

const LONGEST_WAIT: Duration = Duration::from_secs(10);
const LONGEST_TIMER_MS: u32 = 1000;
/// For a step with no evidence, in a run that is to give it some.
const LONGEST_QUIET_WAIT: Duration = Duration::from_secs(2);
const PAUSE_AFTER_REPLY: Duration = Duration::from_millis(200);

/// When the previous step ran, or the first page loaded.
#[derive(Clone, Copy)]
pub struct Span {
    pub began: Instant,
    pub ended: Instant,
}

/// The longest delay that a replay should wait for: a little over what had fired, and under what had not.
pub fn timers_to_await(Timers { longest_fired, pending }: &Timers) -> u32 {
    let unfired = pending.iter().map(|(delay, _)| *delay).filter(|delay| delay > longest_fired).min();
    (longest_fired * 3 / 2).min(unfired.map_or(LONGEST_TIMER_MS, |delay| delay - 1))
}

pub async fn wait_until_ready(window: &Window, site: &Site, ready: &Readiness, previous: Span, timeout: Duration) {
    if *ready == Readiness::default() {
        return;
    }
    let deadline = Instant::now() + (timeout / 2).min(LONGEST_WAIT);
    // A request that has not begun is given a little longer than it took to begin in the recording.
    let start_by = (previous.ended + Duration::from_millis(u64::from(ready.after_ms) * 5 / 4)).min(deadline);
    let awaited_until = |traffic: &VecDeque<Exchange>| {
        let is_current = |it: &&Exchange| it.ended.as_ref().is_none_or(|(at, _)| *at >= previous.began);
        let current: Vec<_> =
            traffic.iter().filter(is_current).filter_map(|it| Some((site.name_of(it)?, it))).collect();
        let instances = |wanted: &'_ String| {
            current
                .iter()
                .filter(|(name, _)| is_same_request(name, wanted))
                .map(|(_, it)| it.ended.is_none())
                .collect::<Vec<_>>()
        };
        let is_open = ready.requests.iter().any(|wanted| instances(wanted).contains(&true));
        let is_to_come = ready.requests.iter().any(|wanted| wanted != SCRIPTS && instances(wanted).is_empty());
        if is_open { Some(deadline) } else { is_to_come.then_some(start_by) }
    };
    settle(window, awaited_until, ready.timers_ms, deadline).await;
}

/// Waits for all of the app's requests and all timers of input. Gives the delay of timers to record.
pub async fn wait_until_quiet(window: &Window, site: &Site, timeout: Duration) -> u32 {
    let deadline = Instant::now() + (timeout / 2).min(LONGEST_QUIET_WAIT);
    let is_awaited = |it: &Exchange| it.ended.is_none() && it.kind != Kind::Frame && site.name_of(it).is_some();
    settle(window, |traffic| traffic.iter().any(is_awaited).then_some(deadline), LONGEST_TIMER_MS, deadline).await
}

/// The same for what has begun `since` a step did, before a model is shown the page. A reply often leads to another
/// request, so each is followed by a pause.
pub async fn wait_until_settled(window: &Window, site: &Site, since: Instant, timeout: Duration) -> u32 {
    let deadline = Instant::now() + (timeout / 2).min(LONGEST_WAIT / 2);
    let awaited_until = |traffic: &VecDeque<Exchange>| {
        let recent = traffic.iter().rev().take_while(|it| it.started >= since).filter(|it| site.name_of(it).is_some());
        let until = |it: &Exchange| {
            it.ended.as_ref().map_or(it.started + LONGEST_QUIET_WAIT, |(at, _)| *at + PAUSE_AFTER_REPLY)
        };
        recent.map(until).max().map(|time| time.min(deadline))
    };
    settle(window, awaited_until, LONGEST_TIMER_MS, deadline).await
}

/// For the end of a recording, whose last writes must have their answers.
pub async fn wait_for_writes(window: &Window, site: &Site, timeout: Duration) {
    let until = |it: &Exchange| it.started + timeout.min(LONGEST_WAIT);
    let is_awaited = |it: &&Exchange| {
        it.ended.is_none() && it.status.is_none() && is_write(&it.method) && site.name_of(it).is_some()
    };
    window.wait_on_traffic(|traffic| traffic.iter().filter(is_awaited).map(until).max()).await;
}

/// A reply may start a timer, and a timer a request, so both are looked at until neither is pending.
async fn settle(
    window: &Window,
    awaited_until: impl Fn(&VecDeque<Exchange>) -> Option<Instant>,
    timers_ms: u32,
    deadline: Instant,
) -> u32 {
    let mut to_record = 0;
    window.wait_on_traffic(&awaited_until).await;
    while Instant::now() < deadline {
        let timers = window.input_timers().await;
        to_record = timers_to_await(&timers).max(to_record);
        let longest_left = timers.pending.iter().filter(|(delay, _)| *delay <= timers_ms).map(|(_, left)| *left).max();
        if let Some(left) = longest_left {
            tracing::debug!(left, pending = ?timers.pending, "waiting for timers");
            sleep(Duration::from_millis(left.into())).await;
        }
        if !window.wait_on_traffic(&awaited_until).await && longest_left.is_none() {
            break;
        }
    }
    to_record
}

#[test]
fn a_timer_that_had_not_fired_is_not_awaited() {
    let awaited =
        |longest_fired, pending: &[(u32, u32)]| timers_to_await(&Timers { longest_fired, pending: pending.into() });
    assert_eq!([awaited(250, &[]), awaited(700, &[(900, 200)]), awaited(0, &[(300, 290)])], [375, 899, 0]);
}
