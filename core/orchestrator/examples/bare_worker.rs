//! The baseline of the throughput benchmark: the queue alone, with a handler that does nothing.
//! Usage: bare_worker <store> <jobs>. Prints jobs per second.

use futures::FutureExt;
use kit_orchestrator::queue::{Handler, JobKey, Queue};
use kit_sql::Database;
use std::{env, error::Error, io::Write, sync::Arc, time::Instant};
use tokio::sync::Semaphore;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let [_, store, jobs] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("expected a store and a count".into());
    };
    let jobs: u32 = jobs.parse()?;
    let database =
        if store.contains("://") { Database::postgres(store)? } else { Database::sqlite(store, true).await? };
    let queue = Queue::open(database.clone()).await?;

    let start = Instant::now();
    let mut transaction = database.begin().await?;
    queue.push(&mut transaction, "bare", (0..jobs.into()).map(|position| JobKey { run: 0, position })).await?;
    transaction.commit().await?;
    let handled = Arc::new(Semaphore::new(0));
    let counter = handled.clone();
    let handler: Handler = Arc::new(move |_| {
        counter.add_permits(1);
        async {}.boxed()
    });
    queue.wake_lane("bare", || (kit_checks::default_concurrency(), handler));
    drop(handled.acquire_many(jobs).await?);
    writeln!(std::io::stdout(), "{}", f64::from(jobs) / start.elapsed().as_secs_f64())?;
    queue.stop().await;
    Ok(())
}
