//! Reviews each run once it has ended: its verdict for the list, and all that follows from it for a monitor.
//!
//! A run's review is one transaction, so a process may die at any moment. Every process goes through runs in one order.

use super::{State, history, listing::verdict_word, now, outbox};
use crate::{
    alerts::{Alert, Channel, link},
    monitors::{Event, Monitor, RegionResult, RegionView, Standing, Summary, Tick},
    types::{Digest, JobState, RunSummary},
};
use indexmap::{IndexMap, IndexSet};
use kit_checks::Status;
use kit_sql::{Param, Result, Row, Statement, Transaction};
use kit_util::{json, text::clip};

const RUNS_AT_ONCE: usize = 200;
const NAMES_PER_INSERT: usize = 500;
const NAMES_IN_DIGEST: usize = 3;
/// Postgres indexes no long text.
const LONGEST_NAME: usize = 200;
/// A run that was ended this long after its deadline had no process to work on it.
const UNATTENDED_MS: i64 = 5000;

pub struct Reviewer<'a> {
    pub monitors: &'a IndexMap<String, Monitor>,
    pub channels: &'a [Channel],
    pub public_url: Option<&'a str>,
}

struct Ended {
    run: Row,
    /// None if its results cannot be read.
    summary: Option<RunSummary>,
    names: IndexSet<String>,
}

impl State {
    /// Tells whether there may be more to review.
    pub async fn review(&self, reviewer: &Reviewer<'_>) -> Result<bool> {
        let select = "SELECT * FROM orchestrator_runs WHERE verdict = '' AND completed_at + 0 IS NOT NULL";
        let of_monitors = Statement::new(format!("{select} AND monitor || '' <> '' ORDER BY seq"));
        let runs = if reviewer.monitors.is_empty() { Vec::new() } else { self.database.query(of_monitors).await? };
        for run in runs {
            // Any other is for the processes that know its rules.
            if let Some(monitor) = reviewer.monitors.get(&run.text("monitor")) {
                let ended = self.read_ended(run).await?;
                let mut transaction = self.database.begin().await?;
                if give_verdict(&mut transaction, &ended).await? {
                    judge(&mut transaction, &ended, monitor, reviewer).await?;
                    transaction.commit().await?;
                }
            }
        }

        let submitted = format!("{select} AND monitor || '' = '' ORDER BY seq LIMIT {RUNS_AT_ONCE}");
        let mut all = Vec::new();
        for run in self.database.query(Statement::new(submitted)).await? {
            let mut ended = self.read_ended(run).await?;
            ended.summary.iter_mut().for_each(|summary| summary.jobs = Vec::new());
            all.push(ended);
        }
        if !all.is_empty() {
            let mut transaction = self.database.begin().await?;
            for ended in &all {
                give_verdict(&mut transaction, ended).await?;
            }
            transaction.commit().await?;
        }
        Ok(all.len() == RUNS_AT_ONCE)
    }

    async fn read_ended(&self, run: Row) -> Result<Ended> {
        let jobs = self.jobs_of(&run).await?;
        let names =
            jobs.rows.iter().flat_map(|job| job.json::<Vec<String>>("names").ok().flatten().unwrap_or_default());
        let names = names.map(|name| clip(&name, LONGEST_NAME).into_owned()).collect();
        Ok(Ended { summary: jobs.summary_of(&run).ok(), run, names })
    }
}

/// False if another process has.
async fn give_verdict(transaction: &mut Transaction, Ended { run, summary, names }: &Ended) -> Result<bool> {
    let tally = summary.as_ref().map(|summary| summary.summary);
    let verdict = match tally {
        Some(tally) if tally.failed > 0 => Status::Fail,
        Some(tally) if tally.errored == 0 => Status::Pass,
        _ => Status::Error,
    };
    let digest = Digest { summary: tally, checks: Some(names.iter().take(NAMES_IN_DIGEST).cloned().collect()) };
    let seq = run.count("seq");
    let update = "UPDATE orchestrator_runs SET verdict = $2, digest = $3 WHERE seq = $1 AND verdict = '' RETURNING seq";
    let update = Statement::new(update).bind(seq).bind(verdict_word(verdict)).bind(json::to_string(&digest));
    if transaction.query(update).await?.is_empty() {
        return Ok(false);
    }
    for names in names.iter().collect::<Vec<_>>().chunks(NAMES_PER_INSERT) {
        let rows = names.iter().map(|name| vec![("run", Param::from(seq)), ("name", name.as_str().into())]).collect();
        transaction.query(Statement::insert_all("orchestrator_checks", rows)).await?;
    }
    Ok(true)
}

/// Jobs that were cancelled, or that lay waiting while the orchestrator was down, say nothing.
fn results_of(Ended { run, summary, .. }: &Ended, monitor: &Monitor) -> Vec<RegionResult> {
    let was_unattended = run.number("completed_at") > run.number("deadline").map(|deadline| deadline + UNATTENDED_MS);
    let jobs = summary.iter().flat_map(|summary| &summary.jobs);
    let is_void = jobs.clone().any(|job| job.was_cancelled() || was_unattended && job.state == JobState::TimedOut);
    jobs.filter(|_| !is_void).filter_map(|job| RegionResult::of(job, monitor)).collect()
}

async fn judge(transaction: &mut Transaction, ended: &Ended, monitor: &Monitor, reviewer: &Reviewer<'_>) -> Result<()> {
    let (results, run, name) = (results_of(ended, monitor), &ended.run, &*monitor.name);
    if results.is_empty() {
        return Ok(());
    }
    let lock = Statement::new("UPDATE orchestrator_monitors SET tick = tick WHERE name = $1 RETURNING *").bind(name);
    let Some(row) = transaction.query(lock).await?.pop() else { return Ok(()) };
    let mut standing: Standing = row.json("standing").ok().flatten().unwrap_or_default();
    let (seq, tick) = (run.count("seq") as i64, run.number("tick"));
    let at = tick.unwrap_or(run.count("created_at") as i64);
    if standing
        .last_tick
        .and_then(|last| monitor.schedule.next_after(last))
        .zip(tick)
        .is_some_and(|(due, tick)| due < tick)
    {
        standing.note(Tick::Gap);
    }
    let (verdict, events) = standing.advance(&results, monitor.quorum, at, row.number("muted_until") > Some(now()));

    transaction.query(history::insert_results(monitor, seq, at, &results)).await?;
    let last_day = history::summarise(transaction, monitor, at, &Summary::of_run(verdict, &results)).await?;
    let run_id = run.text("id");
    let to_channels = |alert| reviewer.channels.iter().map(|channel| outbox::post(channel, name, &alert)).collect();
    for event in events {
        let statements: Vec<_> = match event {
            Event::Opened(incident) => vec![history::open_incident(monitor, seq, incident)],
            Event::Closed(incident) => vec![history::close_incident(incident, at)],
            Event::Alarm(it) => to_channels(Alert::of_opening(name, it, link(reviewer.public_url, "run", &run_id))),
            Event::AllClear(it) => {
                to_channels(Alert::of_recovery(name, it, link(reviewer.public_url, "monitor", name)))
            }
        };
        for statement in statements {
            transaction.query(statement).await?;
        }
    }

    standing.regions = results.iter().map(|result| RegionView::new(result, &last_day)).collect();
    (standing.uptime, standing.last_tick) = (last_day.uptime(), tick.or(standing.last_tick));
    (standing.last_run_at, standing.last_run_id) = (Some(at), Some(run_id));
    let save = Statement::new("UPDATE orchestrator_monitors SET standing = $2 WHERE name = $1");
    transaction.query(save.bind(name).bind(json::to_string(&standing))).await.map(drop)
}
