//! The queue, on apalis. It has one lane for each region, so that a stuck region holds up no other.

use apalis::prelude::{BackendExt, BoxDynError, TaskBuilder, WorkerBuilder};
use apalis_postgres::{InsertEvent, PgListener, PostgresStorage};
use apalis_sqlite::SqliteStorage;
use futures::{FutureExt, future::BoxFuture, stream, task::AtomicWaker};
use kit_common::{id, json};
use kit_sql::{Database, Error, Result, Statement, Transaction};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::{collections::HashMap, sync::Arc, task::Poll, time::Duration};
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;
use tower::limit::ConcurrencyLimitLayer;

const HEARTBEAT: Duration = Duration::from_secs(1);
/// A worker that misses this many is dead, and its jobs go to others.
const MISSED_HEARTBEATS: usize = 5;
const RESTART_PAUSE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct JobKey {
    pub run: i64,
    pub position: i64,
}

pub type Handler = Arc<dyn Fn(JobKey) -> BoxFuture<'static, ()> + Send + Sync>;

struct Lane {
    waker: Arc<AtomicWaker>,
    worker_name: Arc<Mutex<String>>,
    worker: AbortOnDropHandle<()>,
}

pub struct Queue {
    database: Database,
    lanes: Mutex<HashMap<String, Lane>>,
}

pub async fn push(transaction: &mut Transaction, lane: &str, jobs: impl Iterator<Item = JobKey>) -> Result<()> {
    let tasks: Vec<_> = jobs.map(|key| TaskBuilder::new(json::to_string(&key).into_bytes()).build()).collect();
    match transaction {
        Transaction::Sqlite(it) => {
            apalis_sqlite::queries::push_tasks(&mut **it, lane, &tasks).boxed().await.map_err(Error::other)
        }
        Transaction::Postgres(it) => {
            apalis_postgres::queries::push_tasks(&mut **it, lane, tasks).boxed().await.map_err(Error::other)
        }
    }
}

/// Runs until a query of the queue's own fails.
async fn work(database: &Database, lane: &str, name: &str, limit: usize, waker: Arc<AtomicWaker>, handler: Handler) {
    // An idle worker fetches only when its task is woken, and it needs no item from this stream for that.
    let wakes = stream::poll_fn(move |context| {
        waker.register(context.waker());
        Poll::<Option<()>>::Pending
    });
    let handle = move |key: JobKey| handler(key).map(Ok::<_, BoxDynError>);
    // One at a time: a full worker with buffered jobs stops its heartbeat, and they would run twice.
    macro_rules! run {
        ($storage:expr, $config:ty) => {{
            let config = <$config>::default().queue(lane).batch_size(1);
            let config = config.heartbeat_interval(HEARTBEAT).missed_heartbeats(MISSED_HEARTBEATS);
            let worker = WorkerBuilder::new(name).backend($storage.with_config(config).poll_with_stream(wakes));
            let _ = worker.layer(ConcurrencyLimitLayer::new(limit)).build(handle).run().boxed().await;
        }};
    }
    match database {
        Database::Sqlite(pool) => run!(SqliteStorage::<JobKey>::new(pool), apalis_sqlite::Config),
        Database::Postgres(pool) => run!(PostgresStorage::<JobKey>::new(pool), apalis_postgres::Config),
    }
}

impl Queue {
    pub async fn open(database: Database) -> Result<Self> {
        match &database {
            // `setup` would turn `synchronous` off.
            Database::Sqlite(pool) => SqliteStorage::migrations().run(pool).await.map_err(Error::other)?,
            Database::Postgres(pool) => PostgresStorage::setup(pool).await.map_err(Error::other)?,
        }
        Ok(Self { database, lanes: Mutex::default() })
    }

    /// Has the lane's worker look for jobs. If it has none yet, `start` gives its limit and its handler.
    pub fn attend(&self, lane: &str, start: impl FnOnce() -> (usize, Handler)) {
        let mut lanes = self.lanes.lock();
        if let Some(lane) = lanes.get(lane) {
            return lane.waker.wake();
        }
        let ((limit, handler), waker, worker_name) =
            (start(), Arc::<AtomicWaker>::default(), Arc::<Mutex<String>>::default());
        let (database, queue, own_waker, own_name) =
            (self.database.clone(), lane.to_owned(), waker.clone(), worker_name.clone());
        let worker = tokio::spawn(async move {
            loop {
                // The name of a worker that failed stays taken until it counts as dead.
                let name = id::with_uuid("worker");
                own_name.lock().clone_from(&name);
                work(&database, &queue, &name, limit, own_waker.clone(), handler.clone()).await;
                sleep(RESTART_PAUSE).await;
            }
        });
        lanes.insert(lane.into(), Lane { waker, worker_name, worker: AbortOnDropHandle::new(worker) });
    }

    /// Tells of each lane that another process adds a job to. Only Postgres can, and it never ends.
    pub async fn listen(&self, on_job: impl Fn(&str)) {
        let Database::Postgres(pool) = &self.database else { return std::future::pending().await };
        loop {
            if let Ok(mut listener) = PgListener::connect_with(pool).await
                && listener.listen("apalis::job::insert").await.is_ok()
            {
                while let Ok(notification) = listener.recv().await {
                    if let Ok(event) = serde_json::from_str::<InsertEvent>(notification.payload()) {
                        on_job(&event.job_type);
                    }
                }
            }
            sleep(RESTART_PAUSE).await;
        }
    }

    /// The queue's tables of jobs and of workers.
    fn tables(&self) -> (&str, &str) {
        if self.database.is_postgres() { ("apalis.jobs", "apalis.workers") } else { ("Jobs", "Workers") }
    }

    /// Deletes what the queue keeps of delivered jobs and of long-dead workers.
    pub async fn tidy(&self) -> Result<()> {
        let (jobs, workers) = self.tables();
        let an_hour_ago = if self.database.is_postgres() { "now() - interval '1 hour'" } else { "unixepoch() - 3600" };
        let holders = format!("SELECT lock_by FROM {jobs} WHERE lock_by IS NOT NULL");
        self.database.query(Statement::new(format!("DELETE FROM {jobs} WHERE status = 'Done'"))).await?;
        let dead = format!("DELETE FROM {workers} WHERE last_seen < {an_hour_ago} AND id NOT IN ({holders})");
        self.database.query(Statement::new(dead)).await.map(drop)
    }

    /// Stops the workers, and hands back at once the jobs that they had fetched.
    pub async fn stop(&self) {
        let lanes = std::mem::take(&mut *self.lanes.lock());
        lanes.values().for_each(|lane| lane.worker.abort());
        let hand_back = format!(
            "UPDATE {} SET status = 'Pending', lock_by = NULL, lock_at = NULL
            WHERE lock_by = $1 AND status IN ('Queued', 'Running')",
            self.tables().0
        );
        for Lane { worker, worker_name, .. } in lanes.into_values() {
            let _ = worker.await;
            let name = worker_name.lock().clone();
            // If this fails, they go back once the worker counts as dead.
            let _ = self.database.query(Statement::new(&hand_back).bind(name)).await;
        }
    }
}
