//! Browsers that stay up between the checks of one process, so that a check pays for no launch.

use kit_browser::Pool;
use std::{
    sync::{
        Arc, LazyLock,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};
use tokio::time::sleep;

/// Long enough for a check that runs each minute.
const IDLE_LIMIT: Duration = Duration::from_secs(150);

pub struct Warm {
    pub pool: Arc<Pool>,
    uses: AtomicUsize,
}

/// Strangers' pages never share a browser with those of trusted callers.
static WARM: LazyLock<[Warm; 2]> =
    LazyLock::new(|| [(); 2].map(|()| Warm { pool: Pool::fast(true, usize::MAX).into(), uses: 0.into() }));

impl Warm {
    /// Its browsers end once nobody has asked for a while.
    pub fn take(is_for_stranger: bool) -> Arc<Pool> {
        let warm = &WARM[usize::from(is_for_stranger)];
        let latest = warm.uses.fetch_add(1, Ordering::Relaxed) + 1;
        tokio::spawn(async move {
            sleep(IDLE_LIMIT).await;
            while warm.uses.load(Ordering::Relaxed) == latest {
                if warm.pool.is_idle() {
                    return warm.pool.close().await;
                }
                sleep(IDLE_LIMIT).await;
            }
        });
        warm.pool.clone()
    }
}

/// Resolves once their profiles are gone too.
pub async fn end_warm_browsers() {
    for warm in WARM.iter() {
        warm.pool.close().await;
    }
}
