//! The runs and their jobs. Every transaction of several statements locks the run's row first, so none can deadlock another.

mod cases;
mod history;
mod jobs;
mod listing;
mod monitors;
mod outbox;
mod reads;
mod retention;
mod review;
mod runs;
mod schema;
mod strangers;

pub use jobs::{Claimed, Ending, MAX_ATTEMPTS};
pub use outbox::Letter;
pub use retention::Retention;
pub use review::Reviewer;
pub use runs::{Creation, NewRun};

use crate::queue::Queue;
use kit_sql::{Database, Error, Result, Transaction};
use kit_util::{files, time::Timestamp};
use std::path::Path;

pub const LOCAL_LANE: &str = "local";
pub const REGION_LANE_PREFIX: &str = "region:";
/// Strangers' jobs wait in lanes of their own, so that a trusted caller's are never behind them.
pub const STRANGER_LANE_PREFIX: &str = "stranger:";

/// Where a lane's jobs run, whoever submitted them.
pub fn place_of(lane: &str) -> &str {
    lane.strip_prefix(STRANGER_LANE_PREFIX).unwrap_or(lane)
}

pub struct State {
    database: Database,
    pub queue: Queue,
}

pub fn now() -> i64 {
    Timestamp::now().unix_millis()
}

async fn connect(store: &str) -> Result<Database> {
    if store.contains("://") { Database::postgres(store) } else { Database::sqlite(store, true).await }
}

/// Fails as opening it would, but keeps no change.
pub async fn try_store(store: &str) -> Result<()> {
    let database = connect(store).await?;
    let tried = migrate(&database).await.map(drop);
    database.close().await;
    tried
}

/// The migrations stand once the transaction is committed.
async fn migrate(database: &Database) -> Result<Transaction> {
    let mut transaction = database.begin().await?;
    transaction.migrate("orchestrator_schema_version", &schema::migrations(database.is_postgres())).await?;
    Ok(transaction)
}

impl State {
    pub async fn open(store: &str, owns_folder: bool) -> Result<Self> {
        if let Some(folder) = Path::new(store).parent().filter(|_| owns_folder) {
            files::create_ignored_folder(folder).map_err(Error::other)?;
        }
        let database = connect(store).await?;
        migrate(&database).await?.commit().await?;
        // On SQLite the queue's migrations take no lock, and one of two processes that start together must try again.
        let queue = match Queue::open(database.clone()).await {
            Err(_) => {
                tokio::time::sleep(std::time::Duration::from_secs(1)).await;
                Queue::open(database.clone()).await?
            }
            Ok(queue) => queue,
        };
        Ok(Self { database, queue })
    }

    pub async fn close(&self) {
        self.queue.stop().await;
        // If this fails, the jobs go back once their worker counts as dead.
        let _ = self.queue.release(&[]).await;
        self.database.close().await;
    }
}
