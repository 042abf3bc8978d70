//! Deletes what has been kept long enough.

use super::{State, now};
use crate::monitors::{DAY_MS, HOUR_MS};
use kit_sql::{Result, Statement};

const SUMMARY_DAYS: f64 = 400.0;
/// No deletion holds the store for long.
const ROWS_AT_ONCE: i64 = 500;

/// In days.
#[derive(Clone, Copy)]
pub struct Retention {
    pub results: f64,
    pub evidence: f64,
}

fn days_ago(days: f64) -> i64 {
    now() - (days * DAY_MS as f64).min(1e15) as i64
}

impl State {
    pub async fn prune_older_than(&self, days: f64) -> Result<()> {
        let oldest = "SELECT seq FROM orchestrator_runs WHERE completed_at < $1 LIMIT $2";
        let delete = Statement::new(format!("DELETE FROM orchestrator_runs WHERE seq IN ({oldest})"));
        self.database.query(delete.bind(days_ago(days)).bind(10 * ROWS_AT_ONCE)).await.map(drop)
    }

    pub async fn prune_all_but(&self, newest: i64) -> Result<()> {
        let delete = "DELETE FROM orchestrator_runs WHERE completed_at IS NOT NULL
            AND seq <= (SELECT seq FROM orchestrator_runs ORDER BY seq DESC LIMIT 1 OFFSET $1)";
        self.database.query(Statement::new(delete).bind(newest)).await.map(drop)
    }

    /// Deletes some of what a monitor no longer keeps, and tells whether there may be more.
    pub async fn prune_monitor(&self, name: &str, retention: Retention) -> Result<bool> {
        let before = |sql: &str, days| Statement::new(sql).bind(name).bind(days_ago(days));
        let runs = "DELETE FROM orchestrator_runs WHERE seq IN (
            SELECT seq FROM orchestrator_runs WHERE monitor = $1 AND seq <= (
                SELECT seq FROM orchestrator_runs WHERE created_at < $2 ORDER BY created_at DESC, seq DESC LIMIT 1)
            AND verdict || '' <> '' ORDER BY seq LIMIT $3) RETURNING seq";
        let results = "DELETE FROM orchestrator_results WHERE monitor = $1 AND at <= (SELECT max(at) FROM (
            SELECT at FROM orchestrator_results WHERE monitor = $1 AND at < $2 ORDER BY at LIMIT $3) AS old) RETURNING at";
        let summaries = format!(
            "DELETE FROM orchestrator_summaries WHERE monitor = $1 AND span IN ({HOUR_MS}, {DAY_MS}) AND at < $2"
        );
        let incidents = "DELETE FROM orchestrator_incidents WHERE monitor = $1 AND closed_at < $2";

        let mut transaction = self.database.begin().await?;
        let mut has_more = false;
        for (sql, days) in [(runs, retention.evidence), (results, retention.results)] {
            has_more |= transaction.query(before(sql, days).bind(ROWS_AT_ONCE)).await?.len() as i64 >= ROWS_AT_ONCE;
        }
        for sql in [&summaries, incidents] {
            transaction.query(before(sql, SUMMARY_DAYS.max(retention.results))).await?;
        }
        transaction.commit().await?;
        Ok(has_more)
    }
}
