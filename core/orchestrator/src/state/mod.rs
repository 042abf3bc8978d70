//! The runs and their jobs. Every transaction of several statements locks the run's row first, so none can deadlock another.

mod jobs;
mod reads;
mod runs;
mod strangers;

pub use jobs::{Claimed, Ending, MAX_ATTEMPTS};
pub use runs::{Creation, NewRun};

use crate::queue::Queue;
use kit_sql::{Database, Error, Result};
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

/// A released migration is never edited. Times are milliseconds since 1970, and JSON is text, kept as written.
const MIGRATIONS: [&str; 3] = [
    "
    CREATE TABLE orchestrator_runs (
        seq {serial}, id TEXT NOT NULL UNIQUE, state TEXT NOT NULL, is_public_only BIGINT NOT NULL,
        total_jobs BIGINT NOT NULL, released_jobs BIGINT NOT NULL, completed_jobs BIGINT NOT NULL DEFAULT 0,
        failed_jobs BIGINT NOT NULL DEFAULT 0, timed_out_jobs BIGINT NOT NULL DEFAULT 0,
        created_at BIGINT NOT NULL, updated_at BIGINT NOT NULL, deadline BIGINT, completed_at BIGINT);
    CREATE INDEX orchestrator_runs_by_end ON orchestrator_runs (completed_at);
    CREATE TABLE orchestrator_tags (
        run BIGINT NOT NULL REFERENCES orchestrator_runs (seq) ON DELETE CASCADE, tag TEXT NOT NULL,
        PRIMARY KEY (run, tag));
    CREATE TABLE orchestrator_jobs (
        run BIGINT NOT NULL REFERENCES orchestrator_runs (seq) ON DELETE CASCADE, position BIGINT NOT NULL,
        id TEXT NOT NULL, lane TEXT NOT NULL, region TEXT, base_url TEXT, state TEXT NOT NULL DEFAULT 'queued',
        attempts BIGINT NOT NULL DEFAULT 0, started_at BIGINT, completed_at BIGINT, error TEXT,
        names TEXT NOT NULL, entries TEXT NOT NULL, results TEXT, PRIMARY KEY (run, position));
    CREATE INDEX orchestrator_jobs_unfinished ON orchestrator_jobs (lane) WHERE completed_at IS NULL;
    CREATE TABLE orchestrator_partial_results (
        run BIGINT NOT NULL REFERENCES orchestrator_runs (seq) ON DELETE CASCADE, position BIGINT NOT NULL,
        entry BIGINT NOT NULL, result TEXT NOT NULL, PRIMARY KEY (run, position, entry));",
    "
    ALTER TABLE orchestrator_runs ADD COLUMN stranger_bytes BIGINT;
    CREATE INDEX orchestrator_runs_of_strangers ON orchestrator_runs (completed_at, stranger_bytes, total_jobs)
        WHERE stranger_bytes IS NOT NULL;",
    "CREATE INDEX orchestrator_tags_by_name ON orchestrator_tags (tag, run);",
];

pub struct State {
    database: Database,
    pub queue: Queue,
}

fn now() -> i64 {
    Timestamp::now().unix_millis()
}

impl State {
    pub async fn open(store: &str, owns_folder: bool) -> Result<Self> {
        if let Some(folder) = Path::new(store).parent().filter(|_| owns_folder) {
            files::create_ignored_folder(folder).map_err(Error::other)?;
        }
        let database =
            if store.contains("://") { Database::postgres(store)? } else { Database::sqlite(store, true).await? };
        let serial = if database.is_postgres() { "BIGSERIAL PRIMARY KEY" } else { "INTEGER PRIMARY KEY AUTOINCREMENT" };
        let mut transaction = database.begin().await?;
        transaction
            .migrate("orchestrator_schema_version", &MIGRATIONS.map(|sql| sql.replace("{serial}", serial)))
            .await?;
        transaction.commit().await?;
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
