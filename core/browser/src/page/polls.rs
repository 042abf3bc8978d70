//! Tells a request that a page repeats on a timer from one that it is waiting for.

use std::{collections::HashMap, time::Duration};
use tokio::time::Instant;

/// A request that follows its like sooner is a link of a chain.
const SHORTEST_REST: Duration = Duration::from_millis(50);
const REPEATS_OF_A_POLL: u32 = 2;
/// A number this long is a time or a random one, put there to get past caches.
const CACHE_BUSTER_DIGITS: usize = 10;
const MOST_KEPT: usize = 1000;

/// For each request since the latest action: how often it came again after a rest, and when it last began or ended.
#[derive(Default)]
pub struct Polls(HashMap<String, (u32, Instant)>);

fn likeness(method: &str, url: &str) -> String {
    let (path, query) = url.split_once('?').unwrap_or((url, ""));
    let is_steady = |pair: &&str| pair.bytes().filter(u8::is_ascii_digit).count() < CACHE_BUSTER_DIGITS;
    [method, path].into_iter().chain(query.split('&').filter(is_steady)).collect()
}

impl Polls {
    /// Whether the request is a poll.
    pub fn note_start(&mut self, method: &str, url: &str) -> bool {
        if self.0.len() == MOST_KEPT {
            self.0.clear();
        }
        let (repeats, latest) = self.0.entry(likeness(method, url)).or_insert((0, Instant::now()));
        *repeats = if latest.elapsed() >= SHORTEST_REST { *repeats + 1 } else { 0 };
        *latest = Instant::now();
        *repeats >= REPEATS_OF_A_POLL
    }

    pub fn note_end(&mut self, method: &str, url: &str) {
        if let Some((_, latest)) = self.0.get_mut(&likeness(method, url)) {
            *latest = Instant::now();
        }
    }

    /// What an action makes the page ask for again is no poll.
    pub fn forget(&mut self) {
        self.0.clear();
    }
}
