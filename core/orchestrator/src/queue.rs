//! The queue, on apalis. It has one lane for each region, so that a stuck region holds up no other.
//!
//! apalis keeps the jobs of every app in a database in one table. Ours are those whose `job_type` has our prefix.

use apalis::prelude::{BackendExt, BoxDynError, TaskBuilder, WorkerBuilder};
use apalis_postgres::{InsertEvent, PgListener, PostgresStorage};
use apalis_sqlite::SqliteStorage;
use futures::{FutureExt, future::BoxFuture, stream, task::AtomicWaker};
use kit_sql::{Database, Error, Param, Result, Row, Statement, Transaction};
use kit_util::{id, json};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::{collections::HashMap, sync::Arc, task::Poll, time::Duration};
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;
use tower::limit::ConcurrencyLimitLayer;
use ulid::Ulid;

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
    pub(crate) fn of_row(row: &Row) -> Option<Self> {
        Some(Self { run: row.number("run")?, position: row.number("position")? })
    }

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
    /// Starts the name of each of our lanes in the queue's tables.
    prefix: String,
    lanes: Mutex<HashMap<String, Lane>>,
    /// Workers that have stopped, and may still hold jobs.
    retired: Arc<Mutex<Vec<String>>>,
}

/// A condition that a column starts with the first parameter.
fn has_prefix(column: &str) -> String {
    format!("substr({column}, 1, length($1)) = $1")
}

/// Makes or updates the queue's tables. Gives the name of the schema that holds the orchestrator's own.
async fn migrate(database: &Database) -> Result<String> {
    if let Database::Sqlite(pool) = database {
        // `setup` would turn `synchronous` off.
        SqliteStorage::migrations().run(pool).await.map_err(Error::other)?;
        return Ok("main".into());
    }
    let mut transaction = database.begin().await?;
    transaction.lock_schema().await?;
    if let Transaction::Postgres(connection) = &mut transaction {
        let mut migrations = PostgresStorage::migrations();
        // Its own lock belongs to the session, and a pooler would never let it go.
        migrations.set_locking(false);
        migrations.run_direct(None, &mut **connection, false).await.map_err(Error::other)?;
    }
    let rows = transaction.query(Statement::new("SELECT quote_ident(current_schema()) AS name")).await?;
    transaction.commit().await?;
    Ok(rows.first().map(|row| row.text("name")).unwrap_or_default())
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
        Database::Postgres(server) => run!(PostgresStorage::<JobKey>::new(server.pool()), apalis_postgres::Config),
    }
}

impl Queue {
    pub async fn open(database: Database) -> Result<Self> {
        let schema = migrate(&database).await?;
        if let Database::Postgres(server) = &database {
            server.preload_types("SELECT * FROM apalis.jobs LIMIT 0").await?;
        }
        Ok(Self { database, prefix: format!("runners:{schema}:"), lanes: Mutex::default(), retired: Arc::default() })
    }

    fn job_type(&self, lane: &str) -> String {
        format!("{}{lane}", self.prefix)
    }

    /// A job that is in the queue already stays as it is.
    pub async fn push(
        &self,
        transaction: &mut Transaction,
        lane: &str,
        jobs: impl Iterator<Item = JobKey>,
    ) -> Result<()> {
        let job_type = self.job_type(lane);
        if let Transaction::Sqlite(connection) = transaction {
            let task =
                |key: JobKey| TaskBuilder::new(json::to_string(&key).into_bytes()).idempotency_key(key.label()).build();
            let tasks: Vec<_> = jobs.map(task).collect();
            return apalis_sqlite::queries::push_tasks(&mut **connection, &job_type, &tasks)
                .boxed()
                .await
                .map_err(Error::other);
        }
        // apalis's own insert names the type `hstore`, which may be in another orchestrator's schema.
        let insert = "INSERT INTO apalis.jobs (id, job_type, job, idempotency_key)
            SELECT id, $1, convert_to(job, 'UTF8'), label FROM jsonb_to_recordset($2) AS (id TEXT, job TEXT, label TEXT)
            ON CONFLICT (job_type, idempotency_key) DO NOTHING";
        let row = |key: JobKey| json!({ "id": Ulid::generate().to_string(), "job": json::to_string(&key), "label": key.label() });
        let rows: Vec<_> = jobs.map(row).collect();
        transaction.query(Statement::new(insert).bind(job_type).bind(Param::json(Some(&rows)))).await.map(drop)
    }

    /// Takes out the waiting jobs of a run that has ended, so that later runs do not wait behind them.
    pub async fn withdraw(&self, transaction: &mut Transaction, run: i64) -> Result<()> {
        let (jobs, _) = tables(self.database.is_postgres());
        let is_ours = has_prefix("job_type");
        let delete = format!("DELETE FROM {jobs} WHERE status = 'Pending' AND {is_ours} AND idempotency_key LIKE $2");
        transaction.query(Statement::new(delete).bind(&*self.prefix).bind(format!("{run}:%"))).await.map(drop)
    }

    /// Queues those of the jobs that it lacks. `due` is a query with the columns `lane`, `run` and `position`.
    pub async fn restore(&self, due: &str) -> Result<()> {
        let (jobs, _) = tables(self.database.is_postgres());
        let select = format!(
            "SELECT lane, run, position FROM ({due}) AS due WHERE NOT EXISTS (
                SELECT 1 FROM {jobs} WHERE job_type = $1 || lane AND idempotency_key = run || ':' || position)
            ORDER BY lane, run, position"
        );
        let missing = self.database.query(Statement::new(select).bind(&*self.prefix)).await?;
        for rows in missing.chunk_by(|one, next| one.text("lane") == next.text("lane")).collect::<Vec<_>>() {
            let keys: Vec<_> = rows.iter().filter_map(JobKey::of_row).collect();
            let mut transaction = self.database.begin().await?;
            self.push(&mut transaction, &rows[0].text("lane"), keys.into_iter()).await?;
            transaction.commit().await?;
        }
        Ok(())
    }

    /// Has the lane's worker look for jobs. If it has none yet, `start` gives its limit and its handler.
    pub fn wake_lane(&self, lane: &str, start: impl FnOnce() -> (usize, Handler)) {
        let mut lanes = self.lanes.lock();
        if let Some(lane) = lanes.get(lane) {
            return lane.waker.wake();
        }
        let ((limit, handler), waker, worker_name) =
            (start(), Arc::<AtomicWaker>::default(), Arc::<Mutex<String>>::default());
        let (database, queue, own_waker, own_name) =
            (self.database.clone(), self.job_type(lane), waker.clone(), worker_name.clone());
        let retired = self.retired.clone();
        let worker = tokio::spawn(async move {
            loop {
                // The name of a worker that failed stays taken until it counts as dead.
                let name = id::with_uuid("worker");
                own_name.lock().clone_from(&name);
                work(&database, &queue, &name, limit, own_waker.clone(), handler.clone()).await;
                tracing::warn!(queue, "a queue worker failed; starting another");
                retired.lock().push(name);
                sleep(RESTART_PAUSE).await;
            }
        });
        lanes.insert(lane.into(), Lane { waker, worker_name, worker: AbortOnDropHandle::new(worker) });
    }

    /// Tells of each lane that another process adds a job to, and never ends. Only Postgres can, with no pooler between.
    pub async fn listen(&self, on_job: impl Fn(&str)) {
        let server = match &self.database {
            Database::Postgres(server) if matches!(server.is_direct().await, Ok(true)) => server,
            _ => return std::future::pending().await,
        };
        loop {
            if let Ok(mut listener) = PgListener::connect_with(server.pool()).await
                && listener.listen("apalis::job::insert").await.is_ok()
            {
                while let Ok(notification) = listener.recv().await {
                    if let Ok(event) = serde_json::from_str::<InsertEvent>(notification.payload())
                        && let Some(lane) = event.job_type.strip_prefix(&self.prefix)
                    {
                        on_job(lane);
                    }
                }
            }
            sleep(RESTART_PAUSE).await;
        }
    }

    /// Deletes what the queue keeps of our delivered jobs and of our long-dead workers.
    pub async fn tidy(&self) -> Result<()> {
        let (jobs, workers) = tables(self.database.is_postgres());
        let an_hour_ago = if self.database.is_postgres() { "now() - interval '1 hour'" } else { "unixepoch() - 3600" };
        let holders = format!("SELECT lock_by FROM {jobs} WHERE lock_by IS NOT NULL");
        let delivered = format!("DELETE FROM {jobs} WHERE status = 'Done' AND {}", has_prefix("job_type"));
        let dead = format!(
            "DELETE FROM {workers} WHERE {} AND last_seen < {an_hour_ago} AND id NOT IN ({holders})",
            has_prefix("worker_type")
        );
        for delete in [delivered, dead] {
            self.database.query(Statement::new(delete).bind(&*self.prefix)).await?;
        }
        Ok(())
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
