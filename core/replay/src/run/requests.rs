//! Gives each step of a trace its requests.

use crate::protocol::ActionResult;
use kit_browser::{Ending, Exchange, Window};
use kit_report::Request;
use kit_util::text::clip;
use tokio::time::Instant;

const MOST_PER_STEP: usize = 50;
const LONGEST_URL: usize = 300;

/// A request belongs to the latest step that began before it. Those of the opening page go to the first.
pub fn share_out(window: &Window, block_began: Instant, steps: &mut [ActionResult]) {
    window.read_traffic(|traffic| {
        for exchange in traffic.iter().filter(|exchange| exchange.started >= block_began) {
            let requests = step_at(steps, exchange.started).map(|step| &mut step.seen.requests);
            if let Some(requests) = requests.filter(|requests| requests.len() < MOST_PER_STEP) {
                requests.push(request_of(exchange, block_began));
            }
        }
    });
}

fn step_at(steps: &mut [ActionResult], time: Instant) -> Option<&mut ActionResult> {
    let at = steps.iter().rposition(|step| step.seen.began.is_some_and(|began| began <= time));
    let step = steps.get_mut(at.unwrap_or(0))?;
    if step.arm.is_empty() { Some(step) } else { step_at(&mut step.arm, time) }
}

fn request_of(exchange: &Exchange, block_began: Instant) -> Request {
    let millis = |from: Instant, to: Instant| (to - from).as_millis().try_into().unwrap_or(u32::MAX);
    let error = match &exchange.ended {
        Some((_, Ending::Finished)) => None,
        Some((_, Ending::Failed(why))) => Some(why.clone()),
        _ if exchange.status.is_some() => None,
        Some((_, Ending::Cancelled)) => Some("cancelled".into()),
        None => Some("no answer yet".into()),
    };
    // A query may hold a token that we do not know of.
    let url = exchange.url.split(['?', '#']).next().unwrap_or_default();
    Request {
        method: exchange.method.clone(),
        url: clip(url, LONGEST_URL).into(),
        status: exchange.status,
        error,
        start_ms: millis(block_began, exchange.started),
        duration_ms: millis(exchange.started, exchange.ended.as_ref().map_or_else(Instant::now, |(at, _)| *at)),
    }
}
