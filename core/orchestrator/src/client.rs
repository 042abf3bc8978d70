//! `runners run --remote`: submits a batch to an orchestrator, and follows it to its end.

use crate::{
    plan::group,
    refusals::describe_refusal,
    types::{Accepted, RunMode, RunRequest, RunStatus, RunSummary, RunnerConfig},
};
use kit_checks::{Batch, PageUrl, RunnerError, RunnerResult, http::local_token, subject_of};
use kit_report::Subject;
use kit_util::{http, json, text};
use reqwest::Method;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{num::NonZeroU32, path::Path, time::Duration};
use tokio::time::{Instant, sleep};
use ts_rs::TS;
use url::Url;

const POLL: Duration = Duration::from_millis(200);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
/// A run outlives a restart of its orchestrator, and so does the wait for it.
const OUTAGE_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct Remote {
    remote: PageUrl,
    token: Option<String>,
    concurrency: Option<NonZeroU32>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "RemoteProgress")]
pub struct Progress<'a> {
    run_id: &'a str,
    ended_jobs: u64,
    total_jobs: u64,
}

/// A row for each runner, with a result for each region. With no regions, a row has one result.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Grid {
    run_id: String,
    regions: Vec<String>,
    rows: Vec<(Subject, Vec<RunnerResult>)>,
}

struct RequestError {
    message: String,
    is_transient: bool,
}

impl Remote {
    /// With no token of its own, it uses the one that a server of this project has made.
    pub fn with_local_token(self, project: &Path) -> Self {
        let local = || local_token::read(project).filter(|_| local_token::may_go_to(self.remote.as_str()));
        Self { token: http::token(self.token.as_deref()).or_else(local), ..self }
    }

    async fn ask<T: DeserializeOwned>(&self, path: &[&str], body: Option<&RunRequest>) -> Result<T, RequestError> {
        let permanent = |message: String| RequestError { message, is_transient: false };
        let broken = |error: reqwest::Error| RequestError {
            message: format!("is unreachable: {}", http::explain(&error.without_url())),
            is_transient: true,
        };
        let mut url = Url::parse(self.remote.as_str()).map_err(|error| permanent(error.to_string()))?;
        let base = url.path().trim_end_matches('/').trim_end_matches("/api/orchestrator").to_owned();
        url.set_path(&format!("{base}/api/orchestrator"));
        url.path_segments_mut().map_err(|()| permanent("has a bad URL".into()))?.extend(path);

        let method = if body.is_some() { Method::POST } else { Method::GET };
        let request = http::client_for(&url).map_err(permanent)?.request(method, url).timeout(REQUEST_TIMEOUT);
        let request = body.into_iter().fold(request, |request, body| request.json(body));
        let request = self.token.iter().fold(request, |request, token| request.bearer_auth(token));
        let response = request.send().await.map_err(broken)?;
        let (status, body) = (response.status(), response.bytes().await.map_err(broken)?);
        if !status.is_success() {
            return Err(RequestError {
                message: format!("answered {}", describe_refusal(status, &body)),
                is_transient: status.is_server_error(),
            });
        }
        json::read_javascript(&text::decode(&body)).map_err(|why| permanent(format!("gave an invalid answer: {why}")))
    }

    async fn read<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T, RequestError> {
        let start = Instant::now();
        loop {
            match self.ask(path, None).await {
                Err(error) if error.is_transient && start.elapsed() < OUTAGE_TIMEOUT => sleep(5 * POLL).await,
                outcome => return outcome,
            }
        }
    }

    /// The batch's region is a list with commas. `timeout` is for each runner, and together they make the deadline.
    pub async fn run(
        &self,
        batch: Batch,
        timeout: Option<Duration>,
        tell: impl Fn(Progress) + Sync,
    ) -> Result<Grid, RunnerError> {
        let failed = |error: RequestError| RunnerError::ExecutionFailed {
            details: format!("The orchestrator {}", error.message),
        };
        let listed = batch.region.iter().flat_map(|list| list.split(',')).map(str::trim).filter(|it| !it.is_empty());
        let regions: Vec<String> = listed.map(String::from).collect::<indexmap::IndexSet<_>>().into_iter().collect();
        let columns = regions.len().max(1);
        let cells = batch.entries.iter().flat_map(|entry| (0..columns).map(move |column| (entry, column)));
        let runners = cells.map(|(entry, column)| RunnerConfig {
            name: entry.name.clone(),
            region: regions.get(column).cloned(),
            input: Some(batch.input_of(entry)),
        });
        let tries = batch.entries.len() as u128 * u128::from(batch.retries.saturating_add(1));
        let limit_of =
            |tries| NonZeroU32::new(timeout?.as_millis().saturating_mul(tries).try_into().unwrap_or(u32::MAX));
        let mode = if regions.is_empty() { RunMode::Local } else { RunMode::Remote };
        let retries = Some(batch.retries).filter(|retries| *retries > 0);
        let request = RunRequest {
            concurrency: self.concurrency,
            // A try that runs out must leave time for the next.
            timeout: limit_of(tries + u128::from(retries.is_some())),
            runner_timeout: retries.and(limit_of(1)),
            retries,
            trace: batch.trace.then_some(true),
            ..RunRequest::new(mode, runners.collect())
        };

        let Accepted { run_id } = self.ask(&[], Some(&request)).await.map_err(failed)?;
        let jobs = group(&request.runners);
        tell(Progress { run_id: &run_id, ended_jobs: 0, total_jobs: jobs.len() as u64 });
        loop {
            let status: RunStatus = self.read(&[&run_id, "status"]).await.map_err(failed)?;
            tell(Progress {
                run_id: &run_id,
                ended_jobs: status.completed_jobs + status.failed_jobs,
                total_jobs: status.total_jobs,
            });
            if status.state.is_final() {
                break;
            }
            sleep(POLL).await;
        }

        let summary: RunSummary = self.read(&[&run_id]).await.map_err(failed)?;
        let missing = |entry: &RunnerConfig| RunnerResult::error(&entry.name, "The orchestrator gave no result");
        let mut results: Vec<_> = request.runners.iter().map(missing).collect();
        for (positions, job) in jobs.iter().zip(summary.jobs) {
            positions.iter().zip(job.results).for_each(|(at, result)| results[*at] = result);
        }
        let rows = batch
            .entries
            .iter()
            .zip(results.chunks(columns))
            .map(|(entry, row)| (subject_of(&entry.name, &batch.input_of(entry)), row.into()));
        Ok(Grid { run_id, regions, rows: rows.collect() })
    }
}
