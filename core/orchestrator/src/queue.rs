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

impl JobKey {
    fn label(self) -> String {
        format!("{}:{}", self.run, self.position)
    }
}

/// The queue's tables of jobs and of workers.
fn tables(is_postgres: bool) -> (&'static str, &'static str) {
    if is_postgres { ("apalis.jobs", "apalis.workers") } else { ("Jobs", "Workers") }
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
    /// Workers that have stopped, and may still hold jobs.
    retired: Arc<Mutex<Vec<String>>>,
}

pub async fn push(transaction: &mut Transaction, lane: &str, jobs: impl Iterator<Item = JobKey>) -> Result<()> {
    let task = |key: JobKey| TaskBuilder::new(json::to_string(&key).into_bytes()).idempotency_key(key.label()).build();
    let tasks: Vec<_> = jobs.map(task).collect();
    match transaction {
        Transaction::Sqlite(it) => {
            apalis_sqlite::queries::push_tasks(&mut **it, lane, &tasks).boxed().await.map_err(Error::other)
        }
        Transaction::Postgres(it) => {
            apalis_postgres::queries::push_tasks(&mut **it, lane, tasks).boxed().await.map_err(Error::other)
        }
    }
}

/// Takes out the waiting jobs of a run that has ended, so that later runs do not wait behind them.
pub async fn withdraw(transaction: &mut Transaction, run: i64) -> Result<()> {
    let (jobs, _) = tables(matches!(transaction, Transaction::Postgres(_)));
    let delete = Statement::new(format!("DELETE FROM {jobs} WHERE status = 'Pending' AND idempotency_key LIKE $1"));
    transaction.query(delete.bind(format!("{run}:%"))).await.map(drop)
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
        Ok(Self { database, lanes: Mutex::default(), retired: Arc::default() })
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
        let retired = self.retired.clone();
        let worker = tokio::spawn(async move {
            loop {
                // The name of a worker that failed stays taken until it counts as dead.
                let name = id::with_uuid("worker");
                own_name.lock().clone_from(&name);
                work(&database, &queue, &name, limit, own_waker.clone(), handler.clone()).await;
                retired.lock().push(name);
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

    /// Deletes what the queue keeps of delivered jobs and of long-dead workers.
    pub async fn tidy(&self) -> Result<()> {
        let (jobs, workers) = tables(self.database.is_postgres());
        let an_hour_ago = if self.database.is_postgres() { "now() - interval '1 hour'" } else { "unixepoch() - 3600" };
        let holders = format!("SELECT lock_by FROM {jobs} WHERE lock_by IS NOT NULL");
        self.database.query(Statement::new(format!("DELETE FROM {jobs} WHERE status = 'Done'"))).await?;
        let dead = format!("DELETE FROM {workers} WHERE last_seen < {an_hour_ago} AND id NOT IN ({holders})");
        self.database.query(Statement::new(dead)).await.map(drop)
    }

    /// No more jobs are fetched. Those in hand stay ours until [`Queue::release`] lets them go.
    pub async fn stop(&self) {
        let lanes = std::mem::take(&mut *self.lanes.lock());
        lanes.values().for_each(|lane| lane.worker.abort());
        for Lane { worker, worker_name, .. } in lanes.into_values() {
            let _ = worker.await;
            self.retired.lock().push(worker_name.lock().clone());
        }
    }

    /// Hands back the jobs of workers that have stopped or failed, but for those that this process is still running.
    pub async fn release(&self, running: &[JobKey]) -> Result<()> {
        let (jobs, workers) = tables(self.database.is_postgres());
        let now = if self.database.is_postgres() { "now()" } else { "unixepoch()" };
        let held = "lock_by = $1 AND status IN ('Queued', 'Running')";
        let names = self.retired.lock().clone();
        for name in names {
            let update = format!("UPDATE {jobs} SET status = 'Pending', lock_by = NULL, lock_at = NULL WHERE {held}");
            let hand_back = Statement::new(update).bind(&*name).then(" AND idempotency_key NOT IN (''");
            let hand_back = running.iter().fold(hand_back, |sql, key| sql.append(", $?", key.label()));
            self.database.query(hand_back.then(")")).await?;
            let heartbeat = format!(
                "UPDATE {workers} SET last_seen = {now} WHERE id = $1 AND EXISTS (SELECT 1 FROM {jobs} WHERE {held}) RETURNING id"
            );
            if self.database.query(Statement::new(heartbeat).bind(&*name)).await?.is_empty() {
                self.retired.lock().retain(|other| *other != name);
            }
        }
        Ok(())
    }
}
