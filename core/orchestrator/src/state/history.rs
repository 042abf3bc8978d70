//! A monitor's results, summaries and incidents.

use super::{State, listing::page_size, now, reads::time};
use crate::monitors::{
    DAY_MS, HOUR_MS, Incident, Monitor, RegionResult, Summary,
    views::{IncidentList, IncidentView, MonitorHistory, MonitorResult, Page, ResultList},
};
use kit_sql::{Param, Result, Row, Statement, Transaction};
use kit_util::json;
use serde_json::Value;

/// A tick that is newer than this may still be running, and is no gap.
const UNJUDGED_MS: i64 = 60_000;

fn summaries_since(monitor: &Monitor, span: i64, start: i64) -> Statement {
    let select =
        "SELECT at, summary FROM orchestrator_summaries WHERE monitor = $1 AND span = $2 AND at >= $3 ORDER BY at";
    Statement::new(select).bind(&*monitor.name).bind(span).bind(start)
}

fn summary_of(row: &Row) -> Result<Summary> {
    Ok(row.json("summary")?.unwrap_or_default())
}

/// Adds a run to its hour and its day. Gives the sum of the last 24 hours.
pub async fn summarise(transaction: &mut Transaction, monitor: &Monitor, at: i64, run: &Summary) -> Result<Summary> {
    let mut last_day = Summary::default();
    for span in [HOUR_MS, DAY_MS] {
        let (start, mut own) = (at - at % span, Summary::default());
        for row in transaction.query(summaries_since(monitor, span, start + span - DAY_MS)).await? {
            if row.number("at") == Some(start) {
                own = summary_of(&row)?;
            } else if span == HOUR_MS {
                last_day.add(&summary_of(&row)?);
            }
        }
        own.add(run);
        let columns = [
            ("monitor", Param::from(&*monitor.name)),
            ("span", span.into()),
            ("at", start.into()),
            ("summary", json::to_string(&own).into()),
        ];
        let insert = Statement::insert("orchestrator_summaries", columns);
        transaction
            .query(insert.then(" ON CONFLICT (monitor, span, at) DO UPDATE SET summary = excluded.summary"))
            .await?;
        if span == HOUR_MS {
            last_day.add(&own);
        }
    }
    Ok(last_day)
}

pub fn insert_results(monitor: &Monitor, run: i64, at: i64, results: &[RegionResult]) -> Statement {
    let row = |result: &RegionResult| {
        vec![
            ("monitor", Param::from(&*monitor.name)),
            ("at", at.into()),
            ("region", result.region.as_str().into()),
            ("state", result.outcome.as_str().into()),
            ("runner", monitor.entry.name.as_str().into()),
            ("url", Param::Text(monitor.url())),
            ("duration_ms", result.duration_ms.into()),
            ("attempts", i64::from(result.attempts).into()),
            ("message", result.message.as_deref().into()),
            ("run", run.into()),
        ]
    };
    Statement::insert_all("orchestrator_results", results.iter().map(row).collect()).then(" ON CONFLICT DO NOTHING")
}

pub fn open_incident(monitor: &Monitor, run: i64, incident: Incident) -> Statement {
    let columns = [
        ("id", Param::from(incident.id)),
        ("monitor", monitor.name.as_str().into()),
        ("kind", incident.kind.as_str().into()),
        ("regions", json::to_string(&incident.regions).into()),
        ("message", incident.message.into()),
        ("opened_at", incident.opened_at.into()),
        ("run", run.into()),
    ];
    Statement::insert("orchestrator_incidents", columns)
}

pub fn close_incident(incident: Incident, at: i64) -> Statement {
    Statement::new("UPDATE orchestrator_incidents SET closed_at = $2 WHERE id = $1").bind(incident.id).bind(at)
}

fn result_of(row: &Row) -> Option<MonitorResult> {
    Some(MonitorResult {
        at: time(row, "at")?,
        region: row.text("region"),
        state: json::decode(Value::from(row.text("state"))).ok()?,
        runner: row.text("runner"),
        url: row.optional_text("url"),
        duration_ms: row.count("duration_ms"),
        attempts: row.count("attempts"),
        message: row.optional_text("message"),
        run_id: row.optional_text("run_id"),
    })
}

fn incident_of(row: &Row) -> Option<IncidentView> {
    Some(IncidentView {
        id: row.text("id"),
        r#type: json::decode(Value::from(row.text("kind"))).ok()?,
        regions: row.json("regions").ok()??,
        message: row.text("message"),
        opened_at: time(row, "opened_at")?,
        closed_at: time(row, "closed_at"),
        run_id: row.optional_text("run_id"),
    })
}

impl State {
    /// The newest rows, and the `before` of the next page. Rows with one `key` stay on one page.
    async fn page(&self, table: &str, key: &str, monitor: &Monitor, page: Page) -> Result<(Vec<Row>, Option<String>)> {
        let limit = page_size(page.limit);
        let select = format!(
            "SELECT *, (SELECT id FROM orchestrator_runs AS own WHERE own.seq = run) AS run_id FROM {table}
            WHERE monitor = $1 AND {key} < $2 ORDER BY {key} DESC LIMIT $3"
        );
        let select = Statement::new(select).bind(&*monitor.name).bind(page.before.unwrap_or(u64::MAX));
        let mut rows = self.database.query(select.bind((limit + monitor.regions.len() + 1) as u64)).await?;
        let last = rows.get(limit - 1).and_then(|row| row.number(key));
        let rest = rows.split_off(rows.partition_point(|row| row.number(key) >= last));
        Ok((rows, last.filter(|_| !rest.is_empty()).map(|last| last.to_string())))
    }

    pub async fn results(&self, monitor: &Monitor, page: Page) -> Result<ResultList> {
        let (rows, next) = self.page("orchestrator_results", "at", monitor, page).await?;
        Ok(ResultList { results: rows.iter().filter_map(result_of).collect(), next })
    }

    pub async fn incidents(&self, monitor: &Monitor, page: Page) -> Result<IncidentList> {
        let (rows, next) = self.page("orchestrator_incidents", "seq", monitor, page).await?;
        Ok(IncidentList { incidents: rows.iter().filter_map(incident_of).collect(), next })
    }

    pub async fn history(&self, monitor: &Monitor, days: i64) -> Result<MonitorHistory> {
        let (span, bucket_ms) = match days {
            ..=3 => (HOUR_MS, HOUR_MS),
            4..=14 => (HOUR_MS, 3 * HOUR_MS),
            _ => (DAY_MS, DAY_MS),
        };
        let (now, count) = (now(), days * DAY_MS / bucket_ms);
        let start = now - now % bucket_ms - (count - 1) * bucket_ms;
        let mut sums: Vec<_> = (0..count).map(|at| (start + at * bucket_ms, Summary::default())).collect();
        for row in self.database.query(summaries_since(monitor, span, start)).await? {
            if let Some((_, sum)) = sums.get_mut(((row.count("at") as i64 - start) / bucket_ms) as usize) {
                sum.add(&summary_of(&row)?);
            }
        }
        let added_at = self.monitor_row(monitor).await?.and_then(|row| row.number("added_at")).unwrap_or(now);
        Ok(MonitorHistory::new(monitor, &sums, bucket_ms, (added_at, now - UNJUDGED_MS)))
    }
}
