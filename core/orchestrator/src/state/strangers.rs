//! Strangers' share of the store. A run's `stranger_bytes` is what it takes of that, or NULL if its caller was trusted.

use super::{State, now};
use crate::types::RunRequest;
use kit_sql::{Result, Statement, Transaction};

const MAX_UNFINISHED_RUNS: u64 = 1000;
const MAX_UNFINISHED_JOBS: u64 = 10_000;
/// Submissions are taken up to here, which leaves room for their results.
const ADMITTED_BYTES: u64 = 32 << 20;
pub const MAX_BYTES: u64 = 64 << 20;
/// A finished run is not deleted before its caller has had this long to read it.
const READING_MS: i64 = 60_000;

const RUN_BYTES: usize = 1024;
const ROW_BYTES: usize = 256;
/// Charged for each entry at submission, so that saving a small result needs no further query.
const RESULT_BYTES: usize = 256;

/// An estimate of what the run will take, with its rows and indexes.
pub fn bytes_of(id: &str, request: &RunRequest, jobs: usize) -> u64 {
    let tags: usize = request.tags.iter().flatten().map(|tag| ROW_BYTES + 2 * tag.len()).sum();
    let entries = request.runners.iter().map(|entry| {
        // A name is stored twice, and one of its bytes may take six as JSON.
        let labels = 12 * entry.name.len() + entry.region.as_ref().map_or(0, String::len);
        RESULT_BYTES + labels + entry.input.as_ref().map_or(0, |input| input.text().len())
    });
    (RUN_BYTES + 2 * id.len() + tags + jobs * ROW_BYTES + entries.sum::<usize>()) as u64
}

/// Whether the share has room for the run that this transaction has inserted.
pub async fn admit(transaction: &mut Transaction) -> Result<bool> {
    take_turn(transaction).await?;
    let select = "SELECT count(*) AS runs, CAST(sum(total_jobs) AS BIGINT) AS jobs FROM orchestrator_runs
        WHERE stranger_bytes IS NOT NULL AND completed_at IS NULL";
    let unfinished = transaction.query(Statement::new(select)).await?.pop();
    if unfinished.is_some_and(|row| row.count("runs") > MAX_UNFINISHED_RUNS || row.count("jobs") > MAX_UNFINISHED_JOBS)
    {
        return Ok(false);
    }
    shrink_to(transaction, ADMITTED_BYTES).await
}

/// Whether the JSON of this many results may be saved. If not, the transaction must be dropped.
pub async fn charge_results(transaction: &mut Transaction, run: i64, json: &str, results: usize) -> Result<bool> {
    let unpaid = json.len().saturating_sub(results * RESULT_BYTES) as u64;
    if unpaid == 0 {
        return Ok(true);
    }
    let charge = "UPDATE orchestrator_runs SET stranger_bytes = stranger_bytes + $2
        WHERE seq = $1 AND stranger_bytes IS NOT NULL RETURNING seq";
    let is_trusted = transaction.query(Statement::new(charge).bind(run).bind(unpaid)).await?.is_empty();
    if is_trusted {
        return Ok(true);
    }
    take_turn(transaction).await?;
    shrink_to(transaction, MAX_BYTES).await
}

/// So that no two transactions count the same room. SQLite has one writer anyway.
async fn take_turn(transaction: &mut Transaction) -> Result<()> {
    if let Transaction::Postgres(_) = transaction {
        let lock = "SELECT 1 FROM pg_advisory_xact_lock(hashtext('runner-kit strangers'))";
        transaction.query(Statement::new(lock)).await?;
    }
    Ok(())
}

/// Deletes the runs that finished first. False, with nothing deleted, if that cannot make enough room.
async fn shrink_to(transaction: &mut Transaction, limit: u64) -> Result<bool> {
    let sum =
        "SELECT CAST(sum(stranger_bytes) AS BIGINT) AS bytes FROM orchestrator_runs WHERE stranger_bytes IS NOT NULL";
    let taken = transaction.query(Statement::new(sum)).await?.pop().map_or(0, |row| row.count("bytes"));
    if taken <= limit {
        return Ok(true);
    }
    let last_to_go = "SELECT completed_at FROM (
            SELECT completed_at, sum(stranger_bytes) OVER (ORDER BY completed_at) AS freed FROM orchestrator_runs
            WHERE stranger_bytes IS NOT NULL AND completed_at < $1
        ) AS finished WHERE freed >= $2 ORDER BY completed_at LIMIT 1";
    let found = transaction.query(Statement::new(last_to_go).bind(now() - READING_MS).bind(taken - limit)).await?;
    let Some(finished_at) = found.first().and_then(|row| row.number("completed_at")) else { return Ok(false) };
    let delete = "DELETE FROM orchestrator_runs WHERE stranger_bytes IS NOT NULL AND completed_at <= $1";
    transaction.query(Statement::new(delete).bind(finished_at)).await?;
    Ok(true)
}

impl State {
    pub async fn is_strangers_run(&self, id: &str) -> Result<bool> {
        let select = "SELECT seq FROM orchestrator_runs WHERE id = $1 AND stranger_bytes IS NOT NULL";
        Ok(!self.database.query(Statement::new(select).bind(id)).await?.is_empty())
    }
}
