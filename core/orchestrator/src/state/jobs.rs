//! A job's start and end.

use super::{
    State, now,
    runs::{count_ended, lock_run},
    strangers,
};
use crate::{queue::JobKey, types::JobState};
use kit_checks::{Entry, RunnerResult};
use kit_sql::{Param, Result, Statement};
use kit_util::json;
use std::time::Duration;

pub const MAX_ATTEMPTS: u64 = 3;
const THIS_JOB: &str = "run = $1 AND position = $2";

pub struct Claimed {
    pub run_id: String,
    pub deadline: Option<i64>,
    pub is_public_only: bool,
    pub region: Option<String>,
    pub base_url: Option<String>,
    pub entries: Vec<Entry>,
    pub attempt: u64,
    pub retries: u32,
    pub is_traced: bool,
    pub runner_timeout: Option<Duration>,
}

pub enum Ending {
    Completed(Vec<RunnerResult>),
    Failed(String),
    TimedOut(String),
}

impl Ending {
    pub fn state(&self) -> JobState {
        match self {
            Self::Completed(_) => JobState::Completed,
            Self::Failed(_) => JobState::Failed,
            Self::TimedOut(_) => JobState::TimedOut,
        }
    }
}

fn about(key: JobKey, sql: String) -> Statement {
    Statement::new(sql).bind(key.run).bind(key.position)
}

impl State {
    /// None if the job has ended. One that is running may be claimed again: the queue has judged its process dead.
    pub async fn claim(&self, key: JobKey) -> Result<Option<Claimed>> {
        let of_run = |column: &str| format!("(SELECT {column} FROM orchestrator_runs WHERE seq = $1) AS run_{column}");
        let start_job = format!(
            "UPDATE orchestrator_jobs SET state = 'running', attempts = attempts + 1, started_at = coalesce(started_at, $3)
            WHERE {THIS_JOB} AND completed_at IS NULL RETURNING region, base_url, entries, attempts, {}",
            ["id", "state", "deadline", "is_public_only", "retries", "is_traced", "runner_timeout"].map(of_run).join(", ")
        );
        let claimed = self.database.query(about(key, start_job).bind(now())).await?;
        let Some(job) = claimed.first() else { return Ok(None) };
        if job.text("run_state") == JobState::Queued.as_str() {
            let start_run = "UPDATE orchestrator_runs SET state = 'running', updated_at = $2
                WHERE seq = $1 AND completed_at IS NULL";
            self.database.query(Statement::new(start_run).bind(key.run).bind(now())).await?;
        }
        Ok(Some(Claimed {
            run_id: job.text("run_id"),
            deadline: job.number("run_deadline"),
            is_public_only: job.count("run_is_public_only") > 0,
            region: job.optional_text("region"),
            base_url: job.optional_text("base_url"),
            entries: job.json("entries").ok().flatten().unwrap_or_default(),
            attempt: job.count("attempts"),
            retries: job.count("run_retries") as u32,
            is_traced: job.count("run_is_traced") > 0,
            runner_timeout: job.number("run_runner_timeout").map(|ms| Duration::from_millis(ms as u64)),
        }))
    }

    /// Keeps one runner's result in case its job does not get to the end.
    pub async fn save_partial(&self, key: JobKey, entry: usize, result: &RunnerResult) -> Result<()> {
        let mut transaction = self.database.begin().await?;
        if lock_run(&mut transaction, key.run).await? {
            let result = json::to_string(result);
            if !strangers::charge_results(&mut transaction, key.run, &result, 1).await? {
                return Ok(());
            }
            let insert = format!(
                "INSERT INTO orchestrator_partial_results (run, position, entry, result)
                SELECT run, position, $3, $4 FROM orchestrator_jobs WHERE {THIS_JOB} AND completed_at IS NULL
                ON CONFLICT (run, position, entry) DO UPDATE SET result = excluded.result"
            );
            transaction.query(about(key, insert).bind(entry as i64).bind(result)).await?;
        }
        transaction.commit().await
    }

    /// Does nothing if the job has ended. Otherwise queues the run's next job, and gives its lane.
    pub async fn finish(&self, key: JobKey, ending: &Ending) -> Result<Option<String>> {
        let (results, error) = match ending {
            Ending::Completed(results) => (Some(results), None),
            Ending::Failed(error) | Ending::TimedOut(error) => (None, Some(error.as_str())),
        };
        let mut transaction = self.database.begin().await?;
        let Some(run) = count_ended(&mut transaction, key.run, ending.state(), 1).await? else { return Ok(None) };
        let saved = results.map(json::to_string);
        if let Some((results, saved)) = results.zip(saved.as_ref())
            && !strangers::charge_results(&mut transaction, key.run, saved, results.len()).await?
        {
            drop(transaction);
            let problem = format!(
                "its results do not fit in the {} MiB kept for callers without a token",
                strangers::MAX_BYTES >> 20
            );
            return Box::pin(self.finish(key, &Ending::Failed(problem))).await;
        }
        let update = format!(
            "UPDATE orchestrator_jobs SET state = $3, results = $4, error = $5, completed_at = $6
            WHERE {THIS_JOB} AND completed_at IS NULL RETURNING position"
        );
        let update = about(key, update).bind(ending.state().as_str()).bind(Param::Text(saved));
        // Dropping the transaction takes the count back.
        if transaction.query(update.bind(error).bind(now())).await?.is_empty() {
            return Ok(None);
        }
        if results.is_some_and(|results| results.len() > 1) {
            transaction.query(about(key, format!("DELETE FROM orchestrator_partial_results WHERE {THIS_JOB}"))).await?;
        }

        let mut lane = None;
        if run.count("released_jobs") <= run.count("total_jobs") {
            let next = JobKey { position: run.count("released_jobs") as i64 - 1, ..key };
            let found =
                transaction.query(about(next, format!("SELECT lane FROM orchestrator_jobs WHERE {THIS_JOB}"))).await?;
            let lane = lane.insert(found.first().map(|row| row.text("lane")).unwrap_or_default());
            self.queue.push(&mut transaction, lane, [next].into_iter()).await?;
        }
        transaction.commit().await?;
        Ok(lane)
    }

    /// The tables are the truth, so a job that is due and has left the queue, for whatever reason, goes back into it.
    pub async fn requeue_lost(&self) -> Result<()> {
        let due = "SELECT lane, run, position FROM orchestrator_jobs AS job JOIN orchestrator_runs ON seq = run
            WHERE job.completed_at IS NULL AND position < released_jobs";
        self.queue.restore(due).await
    }

    /// Those of these jobs that still have to run.
    pub async fn unfinished_among(&self, keys: &[JobKey]) -> Result<Vec<JobKey>> {
        let mut select = Statement::new("SELECT run, position, completed_at FROM orchestrator_jobs WHERE 1 = 0");
        for key in keys {
            select = select.append(" OR (run = $?", key.run).append(" AND position = $?)", key.position);
        }
        let rows = self.database.query(select).await?.into_iter().filter(|row| row.number("completed_at").is_none());
        Ok(rows.filter_map(|row| JobKey::of_row(&row)).collect())
    }
}
