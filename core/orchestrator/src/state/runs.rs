//! Changes to whole runs.

use super::{LOCAL_LANE, REGION_LANE_PREFIX, STRANGER_LANE_PREFIX, State, now, strangers};
use crate::{
    plan::group,
    queue::JobKey,
    types::{JobState, Regions, RunMode, RunRequest},
};
use indexmap::{IndexMap, IndexSet};
use kit_sql::{Param, Result, Row, Statement, Transaction};
use kit_util::{id, json};

const ROWS_PER_INSERT: usize = 250;
/// About what SQLite writes for a small submission.
const TRIAL_BYTES: usize = 64 << 10;

pub struct NewRun {
    pub id: String,
    pub request: RunRequest,
    pub regions: Regions,
    pub is_public_only: bool,
    pub is_strangers: bool,
    pub monitor: Option<String>,
    /// Of a monitor's run that nobody asked for.
    pub tick: Option<i64>,
}

pub enum Creation {
    /// With the lanes of its first jobs.
    Queued(Vec<String>),
    IdTaken,
    OverStrangersShare,
}

/// Counts jobs that have ended, and ends the run with its last. Gives the run's row.
pub(super) async fn count_ended(
    transaction: &mut Transaction,
    run: i64,
    state: JobState,
    jobs: i64,
) -> Result<Option<Row>> {
    let count = |wanted: JobState| if state == wanted { jobs } else { 0 };
    let update = Statement::new(
        "UPDATE orchestrator_runs SET completed_jobs = completed_jobs + $2, failed_jobs = failed_jobs + $3,
            timed_out_jobs = timed_out_jobs + $4, released_jobs = released_jobs + $5, updated_at = $6,
            completed_at = CASE WHEN completed_jobs + failed_jobs + timed_out_jobs + $5 >= total_jobs THEN $6 END,
            state = CASE WHEN completed_jobs + failed_jobs + timed_out_jobs + $5 < total_jobs THEN state
                WHEN timed_out_jobs + $4 > 0 THEN 'timed_out' WHEN failed_jobs + $3 > 0 THEN 'failed'
                ELSE 'completed' END
        WHERE seq = $1 AND completed_at IS NULL RETURNING released_jobs, total_jobs",
    );
    let update =
        update.bind(run).bind(count(JobState::Completed)).bind(count(JobState::Failed)).bind(count(JobState::TimedOut));
    Ok(transaction.query(update.bind(jobs).bind(now())).await?.pop())
}

/// False if the run has ended.
pub(super) async fn lock_run(transaction: &mut Transaction, run: i64) -> Result<bool> {
    let lock = "UPDATE orchestrator_runs SET updated_at = $2 WHERE seq = $1 AND completed_at IS NULL RETURNING seq";
    Ok(!transaction.query(Statement::new(lock).bind(run).bind(now())).await?.is_empty())
}

impl State {
    /// Stores the run and queues its first jobs, all or nothing.
    pub async fn create(&self, run: NewRun) -> Result<Creation> {
        let mut transaction = self.database.begin().await?;
        let creation = self.insert_run(&mut transaction, run).await?;
        if let Creation::Queued(_) = creation {
            transaction.commit().await?;
        }
        Ok(creation)
    }

    /// Unless the run is queued, the transaction must be dropped.
    pub(super) async fn insert_run(&self, transaction: &mut Transaction, run: NewRun) -> Result<Creation> {
        let NewRun { id, request, regions, is_public_only, is_strangers, monitor, tick } = run;
        let (jobs, now) = (group(&request.runners), now());
        let released = request.concurrency.map_or(jobs.len(), |limit| jobs.len().min(limit.get() as usize));
        let stranger_bytes = is_strangers.then(|| strangers::bytes_of(&id, &request, jobs.len()) as i64);
        let columns = [
            ("id", id.into()),
            ("state", JobState::Queued.as_str().into()),
            ("is_public_only", i64::from(is_public_only).into()),
            ("stranger_bytes", Param::Integer(stranger_bytes)),
            ("total_jobs", (jobs.len() as i64).into()),
            ("released_jobs", (released as i64).into()),
            ("created_at", now.into()),
            ("updated_at", now.into()),
            ("deadline", Param::Integer(request.timeout.map(|timeout| now + i64::from(timeout.get())))),
            ("runner_timeout", Param::Integer(request.runner_timeout.map(|timeout| timeout.get().into()))),
            ("retries", Param::Integer(request.retries.map(i64::from))),
            ("is_traced", i64::from(request.trace == Some(true)).into()),
            ("monitor", monitor.unwrap_or_default().into()),
            ("tick", Param::Integer(tick)),
        ];
        let insert = Statement::insert("orchestrator_runs", columns).then(" ON CONFLICT (id) DO NOTHING RETURNING seq");
        let Some(run) = transaction.query(insert).await?.pop().and_then(|row| row.number("seq")) else {
            return Ok(Creation::IdTaken);
        };
        if is_strangers && !strangers::admit(transaction).await? {
            return Ok(Creation::OverStrangersShare);
        }
        for tag in request.tags.iter().flatten().collect::<IndexSet<_>>() {
            transaction
                .query(Statement::insert("orchestrator_tags", [("run", run.into()), ("tag", tag.as_str().into())]))
                .await?;
        }

        let mut lanes = IndexMap::<String, Vec<JobKey>>::new();
        let mut rows = Vec::new();
        for (position, job) in jobs.iter().enumerate() {
            let entries: Vec<_> = job.iter().map(|at| &request.runners[*at]).collect();
            let region = entries[0].region.as_deref();
            let remote = region.filter(|_| request.mode == RunMode::Remote);
            let place = remote.map_or(LOCAL_LANE.into(), |region| format!("{REGION_LANE_PREFIX}{region}"));
            let lane = if is_strangers { format!("{STRANGER_LANE_PREFIX}{place}") } else { place };
            if position < released {
                lanes.entry(lane.clone()).or_default().push(JobKey { run, position: position as i64 });
            }
            let names: Vec<_> = entries.iter().map(|entry| &entry.name).collect();
            let selections = entries.iter().map(|it| it.entry());
            rows.push(vec![
                ("run", Param::from(run)),
                ("position", (position as i64).into()),
                ("id", id::with_uuid("job").into()),
                ("lane", lane.into()),
                ("region", region.into()),
                ("base_url", remote.and_then(|region| Some(regions.get(region)?.as_str())).into()),
                ("names", json::to_string(&names).into()),
                ("entries", json::to_string(&selections.collect::<Vec<_>>()).into()),
            ]);
            if rows.len() == ROWS_PER_INSERT || position + 1 == jobs.len() {
                transaction.query(Statement::insert_all("orchestrator_jobs", std::mem::take(&mut rows))).await?;
            }
        }
        for (lane, keys) in &lanes {
            self.queue.push(transaction, lane, keys.iter().copied()).await?;
        }
        Ok(Creation::Queued(lanes.into_keys().collect()))
    }

    /// Gives every unfinished job this final state.
    pub async fn end(&self, run: i64, state: JobState, error: &str) -> Result<()> {
        let mut transaction = self.database.begin().await?;
        if lock_run(&mut transaction, run).await? {
            let update = "UPDATE orchestrator_jobs SET state = $2, error = $3, completed_at = $4
                WHERE run = $1 AND completed_at IS NULL RETURNING position";
            let ended = transaction
                .query(Statement::new(update).bind(run).bind(state.as_str()).bind(error).bind(now()))
                .await?;
            count_ended(&mut transaction, run, state, ended.len() as i64).await?;
            self.queue.withdraw(&mut transaction, run).await?;
        }
        transaction.commit().await
    }

    pub async fn expire(&self, run: i64) -> Result<()> {
        self.end(run, JobState::TimedOut, "the run passed its deadline").await
    }

    pub async fn expire_overdue(&self) -> Result<()> {
        let overdue = Statement::new("SELECT seq FROM orchestrator_runs WHERE completed_at IS NULL AND deadline <= $1");
        for row in self.database.query(overdue.bind(now())).await? {
            self.expire(row.number("seq").unwrap_or_default()).await?;
        }
        Ok(())
    }

    /// Commits a run and its deletion together. A read would still succeed on a full disk, or on a standby.
    pub async fn try_writing(&self) -> Result<()> {
        let id = id::with_uuid("trial");
        let numbers = ["is_public_only", "total_jobs", "released_jobs", "created_at", "updated_at"];
        let texts = [("id", Param::from(&*id)), ("state", " ".repeat(TRIAL_BYTES).into())];
        let insert = Statement::insert(
            "orchestrator_runs",
            numbers.map(|name| (name, Param::from(0_i64))).into_iter().chain(texts),
        );
        let delete = Statement::new("DELETE FROM orchestrator_runs WHERE id = $1").bind(id);
        self.database.atomically(vec![insert, delete]).await
    }
}
