//! Has a region run a job.

use crate::{
    refusals::{asked_pause, describe_refusal},
    state::{Claimed, Ending},
};
use kit_checks::{Entry, PageUrl, Report, RunnerResult, Status};
use kit_util::{http, json, text};
use reqwest::StatusCode;
use serde::Serialize;
use serde_with::skip_serializing_none;
use std::time::Duration;
use tokio::time::{sleep, timeout};
use url::Url;

const RETRY_PAUSES_MS: [u64; 3] = [250, 500, 1000];
const LONGEST_ASKED_PAUSE: Duration = Duration::from_secs(10);
const DEFAULT_RUNNER_TIMEOUT: Duration = Duration::from_secs(30);
const SLACK_OF_CALL: Duration = Duration::from_secs(10);
const MAX_ANSWER_BYTES: usize = 64 << 20;

struct Refusal {
    message: String,
    /// Set only when no runner can have started. It holds the pause that the region asked for.
    retry: Option<Duration>,
}

fn refusal(message: String) -> Refusal {
    Refusal { message, retry: None }
}

#[skip_serializing_none]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ExecuteRequest<'a> {
    runners: &'a [Entry],
    run_id: &'a str,
    region: Option<&'a str>,
    url: Option<PageUrl>,
    timeout: Option<u64>,
    public_only: Option<bool>,
    trace: Option<bool>,
}

/// One try of some of a job's entries.
struct Attempt<'a> {
    job: &'a Claimed,
    entries: &'a [Entry],
    is_retry: bool,
}

fn body_of<'a>(&Attempt { job, entries, is_retry }: &Attempt<'a>) -> ExecuteRequest<'a> {
    ExecuteRequest {
        runners: entries,
        run_id: &job.run_id,
        region: job.region.as_deref(),
        url: entries[0].input.url().and_then(|url| url.to_owned().try_into().ok()),
        timeout: job.runner_timeout.or(job.time_left()).map(|limit| limit.as_millis().max(1) as u64),
        public_only: job.is_public_only.then_some(true),
        trace: (job.is_traced || is_retry).then_some(true),
    }
}

/// Messages leave the region's address out, since whoever has the run's id can read them.
async fn call(base_url: &str, attempt: &Attempt<'_>, token: Option<&str>) -> Result<Report, Refusal> {
    let broken = |error: reqwest::Error| Refusal {
        retry: error.is_connect().then_some(Duration::ZERO),
        message: format!("is unreachable: {}", http::explain(&error.without_url())),
    };
    let mut url = Url::parse(base_url).map_err(|error| refusal(format!("has a bad URL: {error}")))?;
    url.path_segments_mut().map_err(|()| refusal("has a bad URL".into()))?.pop_if_empty().push("execute");
    let request = http::client_for(&url).map_err(refusal)?.post(url).json(&body_of(attempt));
    let response =
        token.into_iter().fold(request, |request, token| request.bearer_auth(token)).send().await.map_err(broken)?;

    let status = response.status();
    tracing::debug!(status = status.as_u16(), "the region answered");
    let asked = asked_pause(&response);
    let body = http::read_limited(response, MAX_ANSWER_BYTES).await.map_err(broken)?;
    let body = body.ok_or_else(|| refusal(format!("answered with more than {} MiB", MAX_ANSWER_BYTES >> 20)))?;
    if !status.is_success() {
        let is_busy = matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE);
        let retry = is_busy.then(|| asked.unwrap_or_default().min(LONGEST_ASKED_PAUSE));
        return Err(Refusal { message: format!("answered {}", describe_refusal(status, &body)), retry });
    }
    let invalid = |why: &str| refusal(format!("gave an invalid answer: {}", text::clip(why, 300)));
    let report: Report = json::read_javascript(&text::decode(&body)).map_err(|why| invalid(&why))?;
    match (report.results.len(), attempt.entries.len()) {
        (given, asked) if given == asked => Ok(report),
        (given, asked) => Err(invalid(&format!("{given} results for {asked} runners"))),
    }
}

pub async fn execute(base_url: &str, job: &Claimed, token: Option<&str>) -> Ending {
    let mut results = match try_once(base_url, &Attempt { job, entries: &job.entries, is_retry: false }, token).await {
        Ending::Completed(results) if job.retries > 0 => results,
        ending => return ending,
    };
    results.iter_mut().for_each(|result| result.attempts = Some(1));
    for number in 2..=job.retries + 1 {
        let failed = results.iter_mut().zip(&job.entries).filter(|(result, _)| result.status != Status::Pass);
        let (failed, entries): (Vec<_>, Vec<_>) = failed.map(|(result, entry)| (result, entry.clone())).unzip();
        if failed.is_empty() {
            break;
        }
        // If the region is lost now, its last answer stands.
        let retry = Attempt { job, entries: &entries, is_retry: true };
        let Ending::Completed(again) = try_once(base_url, &retry, token).await else { break };
        failed.into_iter().zip(again).for_each(|(old, new)| *old = RunnerResult { attempts: Some(number), ..new });
    }
    Ending::Completed(results)
}

async fn try_once(base_url: &str, attempt: &Attempt<'_>, token: Option<&str>) -> Ending {
    let Attempt { job, entries, .. } = attempt;
    let region = job.region.as_deref().unwrap_or_default();
    let each = job.runner_timeout.or(job.deadline.is_none().then_some(DEFAULT_RUNNER_TIMEOUT));
    let limit = each.map_or(Duration::MAX, |each| each * entries.len() as u32 + SLACK_OF_CALL);
    let mut pauses = RETRY_PAUSES_MS.into_iter().map(Duration::from_millis);
    loop {
        let Refusal { message, retry } = match timeout(limit, call(base_url, attempt, token)).await {
            Ok(Ok(report)) => return Ending::Completed(report.results),
            Ok(Err(refusal)) => refusal,
            Err(_) => {
                return Ending::TimedOut(format!("Region \"{region}\" gave no answer in {} ms", limit.as_millis()));
            }
        };
        let Some((asked, own)) = retry.zip(pauses.next()) else {
            let message = token.into_iter().fold(message, |message, token| message.replace(token, "[redacted]"));
            return Ending::Failed(format!("Region \"{region}\" {message}"));
        };
        tracing::info!(region, "the region is busy or unreachable; trying again");
        sleep(asked.max(own)).await;
    }
}
