//! Alerts that wait for their channels. One is deleted only once its channel has taken it.

use super::{State, now};
use crate::{
    alerts::{Alert, Channel},
    monitors::views::Outbox,
};
use kit_sql::{Param, Result, Statement};
use kit_util::json;
use std::time::Duration;

const LETTERS_AT_ONCE: i64 = 10;

pub struct Letter {
    seq: i64,
    /// None if the row is damaged.
    pub alert: Option<Alert>,
    pub attempts: u32,
    pub age: Duration,
}

pub fn post(channel: &Channel, monitor: &str, alert: &Alert) -> Statement {
    let columns = [
        ("channel", Param::from(&*channel.label)),
        ("monitor", monitor.into()),
        ("body", json::to_string(alert).into()),
        ("created_at", now().into()),
        ("due_at", 0_i64.into()),
    ];
    Statement::insert("orchestrator_alerts", columns)
}

impl State {
    /// Takes each monitor's oldest alert, so that a recovery never overtakes its alarm.
    pub async fn lease_letters(&self, channel: &Channel) -> Result<Vec<Letter>> {
        let lease =
            "UPDATE orchestrator_alerts SET due_at = $3, attempts = attempts + 1 WHERE due_at <= $2 AND seq IN (
            SELECT seq FROM orchestrator_alerts AS alert WHERE due_at <= $2
            AND seq IN (SELECT min(seq) FROM orchestrator_alerts WHERE channel = $1 GROUP BY monitor)
            AND NOT EXISTS (SELECT 1 FROM orchestrator_monitors WHERE name = alert.monitor AND muted_until > $2)
            ORDER BY seq LIMIT $4) RETURNING seq, body, attempts, created_at";
        let (now, lease) = (now(), Statement::new(lease).bind(&*channel.label));
        let count = if channel.spacing().is_some() { 1 } else { LETTERS_AT_ONCE };
        let lease = lease.bind(now).bind(now + Channel::LEASE.as_millis() as i64).bind(count);
        let letters = self.database.query(lease).await?.into_iter().map(|row| Letter {
            seq: row.count("seq") as i64,
            alert: row.json("body").ok().flatten(),
            attempts: row.count("attempts") as u32,
            age: Duration::from_millis((now as u64).saturating_sub(row.count("created_at"))),
        });
        Ok(letters.collect())
    }

    pub async fn discard(&self, letter: &Letter) -> Result<()> {
        let delete = Statement::new("DELETE FROM orchestrator_alerts WHERE seq = $1");
        self.database.query(delete.bind(letter.seq)).await.map(drop)
    }

    pub async fn postpone(&self, letter: &Letter, pause: Duration, error: &str) -> Result<()> {
        let update = Statement::new("UPDATE orchestrator_alerts SET due_at = $2, error = $3 WHERE seq = $1");
        self.database.query(update.bind(letter.seq).bind(now() + pause.as_millis() as i64).bind(error)).await.map(drop)
    }

    pub async fn outbox(&self, channels: &[Channel]) -> Result<Outbox> {
        let select =
            "SELECT channel, count(*) AS waiting, max(error) AS error FROM orchestrator_alerts GROUP BY channel";
        let mut rows = self.database.query(Statement::new(select)).await?;
        rows.retain(|row| channels.iter().any(|channel| channel.label == row.text("channel")));
        Ok(Outbox {
            channels: channels.len(),
            waiting: rows.iter().map(|row| row.count("waiting")).sum(),
            last_error: rows.iter().find_map(|row| row.optional_text("error")),
        })
    }
}
