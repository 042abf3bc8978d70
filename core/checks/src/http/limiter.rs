//! How many requests may wait and execute.

use super::{ApiError, Code};
use tokio::sync::{Semaphore, SemaphorePermit};

const MAX_WAITING: usize = 1000;
/// Of the bodies of all requests that wait or execute.
const MAX_HELD_BYTES: usize = 64 << 20;

pub struct Limiter {
    admitted: Semaphore,
    held_bytes: Semaphore,
    executing: Semaphore,
}

impl Limiter {
    /// `share` gives the part of each limit that this limiter covers.
    pub fn new(concurrency: usize, share: impl Fn(usize) -> usize) -> Self {
        Self {
            admitted: Semaphore::new(share(concurrency + MAX_WAITING)),
            held_bytes: Semaphore::new(share(MAX_HELD_BYTES)),
            executing: Semaphore::new(share(concurrency)),
        }
    }

    /// A place in line, for as long as it is held.
    pub fn admit(&self, body_bytes: u32) -> Result<[SemaphorePermit<'_>; 2], ApiError> {
        let busy = |_| Code::Busy.because("Too many requests are waiting");
        Ok([self.admitted.try_acquire().map_err(busy)?, self.held_bytes.try_acquire_many(body_bytes).map_err(busy)?])
    }

    pub async fn wait(&self) -> Option<SemaphorePermit<'_>> {
        self.executing.acquire().await.ok()
    }
}
