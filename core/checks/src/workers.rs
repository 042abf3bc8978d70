//! Decides which worker process takes each request. The host starts the processes, and replaces one that has ended.

use parking_lot::Mutex;
use std::sync::Arc;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub struct WorkerPool {
    places: Arc<Semaphore>,
    numbers: Mutex<Numbers>,
}

#[derive(Default)]
struct Numbers {
    /// The last is lent first, so that no more processes start than are needed at once.
    idle: Vec<u32>,
    next_new: u32,
}

/// The sole use of one worker, until this is dropped.
pub struct Lease {
    pub worker: u32,
    pool: Arc<WorkerPool>,
    _place: OwnedSemaphorePermit,
}

impl WorkerPool {
    pub fn new(max_workers: Option<u32>) -> Arc<Self> {
        let places = max_workers.map_or(Semaphore::MAX_PERMITS, |limit| limit as usize);
        Arc::new(Self { places: Semaphore::new(places).into(), numbers: Mutex::default() })
    }

    /// Callers are served in the order that they came. Workers count from 0.
    pub(crate) async fn lease(self: &Arc<Self>) -> Lease {
        let place = self.places.clone().acquire_owned().await.expect("a semaphore that is never closed");
        let mut numbers = self.numbers.lock();
        let worker = numbers.idle.pop().unwrap_or_else(|| {
            numbers.next_new += 1;
            numbers.next_new - 1
        });
        Lease { worker, pool: self.clone(), _place: place }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.pool.numbers.lock().idle.push(self.worker);
    }
}

#[test]
fn a_full_pool_lends_the_next_worker_that_comes_back() {
    use futures::FutureExt;
    let pool = WorkerPool::new(Some(2));
    let lease = || pool.lease().now_or_never();
    let (first, second) = (lease().unwrap(), lease().unwrap());
    assert_eq!((first.worker, second.worker), (0, 1));
    assert!(lease().is_none());
    drop(first);
    assert_eq!(lease().unwrap().worker, 0);
}
