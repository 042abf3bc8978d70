//! A run's entries as the cases of its report, with or without a result.

use super::State;
use kit_checks::{Entry, RunnerResult, subject_of};
use kit_report::Case;
use kit_sql::{Result, Statement};
use std::collections::HashMap;

impl State {
    /// In the order of the jobs and their entries, which stays the same while the run goes on.
    pub async fn cases(&self, id: &str) -> Result<Vec<Case>> {
        let select = |columns: &str, table: &str| {
            let of_run = "run = (SELECT seq FROM orchestrator_runs WHERE id = $1)";
            let sql = format!("SELECT position, {columns} FROM {table} WHERE {of_run} ORDER BY position");
            self.database.query(Statement::new(sql).bind(id))
        };
        // These are read first: a job that ends meanwhile moves them into its own row.
        let mut partial = HashMap::<_, RunnerResult>::new();
        for row in select("entry, result", "orchestrator_partial_results").await? {
            partial.extend(row.json("result")?.map(|result| ((row.count("position"), row.count("entry")), result)));
        }
        let mut cases = Vec::new();
        for job in select("region, error, entries, results", "orchestrator_jobs").await? {
            let mut results = job.json::<Vec<RunnerResult>>("results")?.unwrap_or_default().into_iter();
            for (at, Entry { name, input }) in (0..).zip(job.json::<Vec<Entry>>("entries")?.unwrap_or_default()) {
                let result = results.next().or_else(|| partial.remove(&(job.count("position"), at)));
                let result = result.or_else(|| Some(RunnerResult::error(&name, job.optional_text("error")?)));
                let subject = Some(subject_of(&name, &input));
                let case = result.map_or_else(|| Case { name, is_pending: true, ..Case::default() }, Case::from);
                cases.push(Case { subject, group: job.optional_text("region"), ..case });
            }
        }
        Ok(cases)
    }
}
