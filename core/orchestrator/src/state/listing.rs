//! A page of runs.

use super::{State, reads::status_of};
use crate::types::{ListedRun, RunFilter, RunList, Source};
use kit_checks::Status;
use kit_sql::{Param, Result, Row, Statement};
use std::num::NonZeroU32;

const MAX_PAGE: u32 = 1000;

pub(super) fn page_size(limit: Option<NonZeroU32>) -> usize {
    limit.map_or(50, |limit| limit.get().min(MAX_PAGE)) as usize
}

pub(super) fn verdict_word(status: Status) -> &'static str {
    match status {
        Status::Pass => "pass",
        Status::Fail => "fail",
        Status::Error => "error",
    }
}

/// A value that a run must have: in a column of its own, or in a row of another table.
struct Wanted {
    table: Option<&'static str>,
    column: &'static str,
    value: String,
}

/// The likely rarest first.
fn wanted(filter: &RunFilter) -> Vec<Wanted> {
    let of = |table, column, value: Option<&str>| value.map(|value| Wanted { table, column, value: value.into() });
    let result = |is_pass| filter.result.filter(|it| (*it == Status::Pass) == is_pass).map(verdict_word);
    let is_submitted = filter.monitor.is_none() && filter.source == Source::Submitted;
    let all = [
        of(None, "monitor", filter.monitor.as_deref()),
        of(None, "verdict", result(false)),
        of(Some("orchestrator_tags"), "tag", filter.tag.as_deref()),
        of(Some("orchestrator_checks"), "name", filter.check.as_deref()),
        of(None, "monitor", is_submitted.then_some("")),
        of(None, "verdict", result(true)),
    ];
    all.into_iter().flatten().collect()
}

/// Walks the index of the first condition, newest first. The others are written so that no planner picks theirs.
fn select(filter: &RunFilter, limit: usize) -> Statement {
    let wanted = wanted(filter);
    let (joined, order) = match wanted.first().and_then(|first| first.table) {
        Some(table) => (format!("{table} CROSS JOIN orchestrator_runs WHERE run = seq AND"), "run"),
        None => ("orchestrator_runs WHERE".into(), "seq"),
    };
    let select = Statement::new(format!("SELECT orchestrator_runs.* FROM {joined} {order} < $1"));
    let mut select = select.bind(filter.before.unwrap_or(u64::MAX));
    for (at, Wanted { table, column, value }) in wanted.into_iter().enumerate() {
        let condition = match table {
            _ if at == 0 => format!(" AND {column} = $?"),
            None => format!(" AND {column} || '' = $?"),
            Some(table) => format!(" AND EXISTS (SELECT 1 FROM {table} AS it WHERE it.run = seq AND it.{column} = $?)"),
        };
        select = select.append(&condition, value);
    }
    if filter.source == Source::Monitors {
        select = select.then(" AND monitor || '' <> ''");
    }
    if let Some(state) = filter.state {
        select = select.append(" AND state = $?", state.as_str());
    }
    let first_since = "SELECT seq FROM orchestrator_runs WHERE created_at >= $? ORDER BY created_at, seq LIMIT 1";
    let last_before =
        "SELECT seq FROM orchestrator_runs WHERE created_at < $? ORDER BY created_at DESC, seq DESC LIMIT 1";
    for (time, bound) in [(filter.from, format!(">= ({first_since})")), (filter.to, format!("<= ({last_before})"))] {
        if let Some(time) = time {
            select = select.append(&format!(" AND {order} {bound}"), time.unix_millis());
        }
    }
    select.append(&format!(" ORDER BY {order} DESC LIMIT $?"), Param::from(limit as u64 + 1))
}

fn listed(row: &Row) -> Result<ListedRun> {
    let monitor = row.optional_text("monitor").filter(|name| !name.is_empty());
    Ok(ListedRun { status: status_of(row)?, monitor, digest: row.json("digest")?.unwrap_or_default() })
}

impl State {
    pub async fn list(&self, filter: RunFilter) -> Result<RunList> {
        let limit = page_size(filter.limit);
        let rows = self.database.query(select(&filter, limit)).await?;
        let next = (rows.len() > limit).then(|| rows[limit - 1].count("seq").to_string());
        Ok(RunList { runs: rows.iter().take(limit).map(listed).collect::<Result<_>>()?, next })
    }
}
