//! A monitor's own row, which settles for all processes whether a tick gets a run.

use super::{Creation, NewRun, State, now};
use crate::monitors::{Monitor, views::MonitorView};
use kit_sql::{Param, Result, Row, Statement};
use kit_util::id;
use std::collections::HashMap;

const ROWS_PER_INSERT: usize = 250;

/// What came of asking for a run.
pub struct Start {
    /// The new run, or else the last one, which is unfinished.
    pub run_id: String,
    pub lanes: Vec<String>,
}

fn view(monitor: &Monitor, row: Option<&Row>) -> Result<MonitorView> {
    let standing = row.map(|row| row.json("standing")).transpose()?.flatten().unwrap_or_default();
    Ok(MonitorView::new(monitor, standing, row.and_then(|row| row.number("muted_until")), now()))
}

impl State {
    pub async fn add_monitors(&self, names: &[&String]) -> Result<()> {
        for names in names.chunks(ROWS_PER_INSERT) {
            let row = |name: &&String| {
                vec![("name", Param::from(name.as_str())), ("added_at", now().into()), ("tick", now().into())]
            };
            let insert = Statement::insert_all("orchestrator_monitors", names.iter().map(row).collect());
            self.database.query(insert.then(" ON CONFLICT (name) DO NOTHING")).await?;
        }
        Ok(())
    }

    /// With those that are no longer configured.
    pub async fn monitor_names(&self) -> Result<Vec<String>> {
        let rows = self.database.query(Statement::new("SELECT name FROM orchestrator_monitors")).await?;
        Ok(rows.iter().map(|row| row.text("name")).collect())
    }

    /// None if the tick has been taken. With no tick, it is a run that someone asked for.
    pub async fn start_monitor(&self, monitor: &Monitor, tick: Option<i64>) -> Result<Option<Start>> {
        let mut transaction = self.database.begin().await?;
        let take = "UPDATE orchestrator_monitors SET tick = coalesce($2, tick)
            WHERE name = $1 AND tick < coalesce($2, tick + 1) RETURNING run";
        let taken = transaction.query(Statement::new(take).bind(&*monitor.name).bind(Param::Integer(tick))).await?;
        let Some(last) = taken.first().map(|row| Param::Integer(row.number("run"))) else { return Ok(None) };
        let unfinished = Statement::new("SELECT id FROM orchestrator_runs WHERE seq = $1 AND completed_at IS NULL");
        if let Some(run) = transaction.query(unfinished.bind(last)).await?.pop() {
            transaction.commit().await?;
            return Ok(Some(Start { run_id: run.text("id"), lanes: Vec::new() }));
        }

        let run_id = id::with_uuid("run");
        let run = NewRun {
            id: run_id.clone(),
            request: monitor.request(),
            regions: monitor.regions.clone(),
            is_public_only: false,
            is_strangers: false,
            monitor: Some(monitor.name.clone()),
            tick,
        };
        let Creation::Queued(lanes) = self.insert_run(&mut transaction, run).await? else { return Ok(None) };
        let link =
            "UPDATE orchestrator_monitors SET run = (SELECT seq FROM orchestrator_runs WHERE id = $2) WHERE name = $1";
        transaction.query(Statement::new(link).bind(&*monitor.name).bind(&*run_id)).await?;
        transaction.commit().await?;
        Ok(Some(Start { run_id, lanes }))
    }

    pub async fn mute(&self, monitor: &Monitor, until: Option<i64>) -> Result<MonitorView> {
        let update = Statement::new("UPDATE orchestrator_monitors SET muted_until = $2 WHERE name = $1 RETURNING *");
        view(monitor, self.database.query(update.bind(&*monitor.name).bind(Param::Integer(until))).await?.first())
    }

    pub(super) async fn monitor_row(&self, monitor: &Monitor) -> Result<Option<Row>> {
        let select = Statement::new("SELECT * FROM orchestrator_monitors WHERE name = $1");
        Ok(self.database.query(select.bind(&*monitor.name)).await?.pop())
    }

    pub async fn monitor(&self, monitor: &Monitor) -> Result<MonitorView> {
        view(monitor, self.monitor_row(monitor).await?.as_ref())
    }

    pub async fn monitors(&self, monitors: Vec<&Monitor>) -> Result<Vec<MonitorView>> {
        let rows = self.database.query(Statement::new("SELECT name, muted_until, standing FROM orchestrator_monitors"));
        let rows: HashMap<_, _> = rows.await?.into_iter().map(|row| (row.text("name"), row)).collect();
        monitors.into_iter().map(|monitor| view(monitor, rows.get(&monitor.name))).collect()
    }
}
