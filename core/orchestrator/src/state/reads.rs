use super::{MAX_ATTEMPTS, State};
use crate::types::{JobResult, JobState, RunStatus, RunSummary, Tally};
use kit_checks::{RunnerResult, Status};
use kit_sql::{Error, Param, Result, Row, Statement};
use kit_util::{json, time::Timestamp};
use serde_json::Value;
use std::collections::HashMap;

fn state_of(row: &Row) -> Result<JobState> {
    json::decode(Value::from(row.text("state"))).map_err(Error::other)
}

pub(super) fn time(row: &Row, column: &str) -> Option<Timestamp> {
    row.number(column).and_then(Timestamp::from_unix_millis)
}

pub(super) fn status_of(row: &Row) -> Result<RunStatus> {
    let required = |column| time(row, column).ok_or_else(|| Error::other(format!("a run's `{column}` is damaged")));
    Ok(RunStatus {
        run_id: row.text("id"),
        state: state_of(row)?,
        total_jobs: row.count("total_jobs"),
        completed_jobs: row.count("completed_jobs"),
        failed_jobs: row.count("failed_jobs") + row.count("timed_out_jobs"),
        created_at: required("created_at")?,
        updated_at: required("updated_at")?,
    })
}

/// A job that ended short has an error for each runner without a result, so that an outage counts as failures.
fn job_of(row: &Row, partial: &mut HashMap<(u64, u64), RunnerResult>) -> Result<JobResult> {
    let (state, error) = (state_of(row)?, row.optional_text("error"));
    let results = match row.json("results")? {
        Some(results) => results,
        None => {
            let names = row.json::<Vec<String>>("names")?.unwrap_or_default();
            let result = |(entry, name): (u64, &String)| {
                let missing = || error.as_ref().map(|error| RunnerResult::error(name, error));
                partial.remove(&(row.count("position"), entry)).or_else(missing)
            };
            (0..).zip(&names).filter_map(result).collect()
        }
    };
    let (started_at, completed_at) = (time(row, "started_at"), time(row, "completed_at"));
    Ok(JobResult {
        job_id: row.text("id"),
        region: row.optional_text("region"),
        duration_ms: completed_at.zip(started_at).map(|(end, start)| end.millis_since(start)),
        // The claim that finds the attempts used up starts nothing.
        attempts: started_at.map(|_| row.count("attempts").min(MAX_ATTEMPTS)),
        state,
        results,
        error,
        started_at,
        completed_at,
    })
}

/// A run's jobs, as they are stored.
pub(super) struct Jobs {
    pub rows: Vec<Row>,
    partial: Vec<Row>,
}

impl Jobs {
    pub fn summary_of(&self, run: &Row) -> Result<RunSummary> {
        let mut partial = HashMap::new();
        for row in &self.partial {
            partial.extend(row.json("result")?.map(|result| ((row.count("position"), row.count("entry")), result)));
        }
        let jobs: Vec<_> = self.rows.iter().map(|row| job_of(row, &mut partial)).collect::<Result<_>>()?;

        let count = |status| jobs.iter().flat_map(|job| &job.results).filter(|it| it.status == status).count();
        let (passed, failed, errored) = (count(Status::Pass), count(Status::Fail), count(Status::Error));
        let (RunStatus { run_id, state, created_at, .. }, completed_at) = (status_of(run)?, time(run, "completed_at"));
        let summary = Tally { total: passed + failed + errored, passed, failed, errored };
        let duration_ms = completed_at.map(|end| end.millis_since(created_at));
        Ok(RunSummary { run_id, state, jobs, summary, created_at, completed_at, duration_ms })
    }
}

/// How many jobs of one lane are unfinished.
pub struct Backlog {
    pub lane: String,
    pub jobs: u64,
    pub running: u64,
}

impl State {
    async fn run(&self, id: &str) -> Result<Option<Row>> {
        Ok(self.database.query(Statement::new("SELECT * FROM orchestrator_runs WHERE id = $1").bind(id)).await?.pop())
    }

    pub async fn seq_of(&self, id: &str) -> Result<Option<i64>> {
        Ok(self.run(id).await?.and_then(|row| row.number("seq")))
    }

    pub async fn status(&self, id: &str) -> Result<Option<RunStatus>> {
        self.run(id).await?.as_ref().map(status_of).transpose()
    }

    /// The run is read first, so one that has ended never shows an unfinished job.
    pub async fn summary(&self, id: &str) -> Result<Option<RunSummary>> {
        let Some(run) = self.run(id).await? else { return Ok(None) };
        self.jobs_of(&run).await?.summary_of(&run).map(Some)
    }

    pub(super) async fn jobs_of(&self, run: &Row) -> Result<Jobs> {
        let select = |sql: &str| self.database.query(Statement::new(sql).bind(Param::Integer(run.number("seq"))));
        let rows = select(
            "SELECT position, id, region, state, attempts, started_at, completed_at, error, names, results
            FROM orchestrator_jobs WHERE run = $1 ORDER BY position",
        );
        let rows = rows.await?;
        let is_whole = rows.iter().all(|row| row.text("state") == JobState::Completed.as_str());
        let partial = if is_whole {
            Vec::new()
        } else {
            select("SELECT * FROM orchestrator_partial_results WHERE run = $1").await?
        };
        Ok(Jobs { rows, partial })
    }

    pub async fn busy_lanes(&self) -> Result<Vec<String>> {
        let select = Statement::new("SELECT DISTINCT lane FROM orchestrator_jobs WHERE completed_at IS NULL");
        Ok(self.database.query(select).await?.iter().map(|row| row.text("lane")).collect())
    }

    pub async fn backlog(&self) -> Result<Vec<Backlog>> {
        let select = "SELECT lane, count(*) AS jobs, count(started_at) AS running
            FROM orchestrator_jobs WHERE completed_at IS NULL GROUP BY lane";
        let backlog =
            |row: &Row| Backlog { lane: row.text("lane"), jobs: row.count("jobs"), running: row.count("running") };
        Ok(self.database.query(Statement::new(select)).await?.iter().map(backlog).collect())
    }

    /// Of the submitted runs that are still stored.
    pub async fn ended_jobs(&self) -> Result<[(JobState, u64); 3]> {
        let states = [JobState::Completed, JobState::Failed, JobState::TimedOut];
        let sums = states.map(|state| format!("CAST(sum({0}_jobs) AS BIGINT) AS {0}", state.as_str())).join(", ");
        let row = self
            .database
            .query(Statement::new(format!("SELECT {sums} FROM orchestrator_runs WHERE monitor = ''")))
            .await?
            .pop();
        Ok(states.map(|state| (state, row.as_ref().map_or(0, |row| row.count(state.as_str())))))
    }
}
