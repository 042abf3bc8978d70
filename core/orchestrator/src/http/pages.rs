//! A run's report, for people.

use super::routes::{Service, found, require_trust};
use crate::types::JobState;
use axum::{
    Extension,
    extract::{Path, State},
    response::Html,
};
use kit_checks::http::{ApiError, Caller};
use kit_report::{Case, Report, Status};

pub async fn report(
    State(service): Service,
    Extension(caller): Extension<Caller>,
    Path(id): Path<String>,
) -> Result<Html<String>, ApiError> {
    require_trust(caller)?;
    let read = async {
        let state = service.state().await?;
        // The run is read first, so one that has ended has no pending case.
        let Some(run) = state.status(&id).await? else { return Ok(None) };
        Ok(Some((run, state.cases(&id).await?)))
    };
    let (run, cases) = found(&id, read.await)?;
    let title = format!("Run {id} ({})", verdict(run.state, &cases));
    Ok(Html(Report { title, date: Some(run.created_at), cases }.html()))
}

/// A run's state says only whether its jobs ran, and not what they found.
fn verdict(state: JobState, cases: &[Case]) -> &'static str {
    let has = |status| cases.iter().any(|case| case.status == status);
    match state {
        JobState::Queued | JobState::Running => state.as_str(),
        JobState::TimedOut => "timed out",
        _ if has(Status::Fail) => "failed",
        _ if has(Status::Error) => "errored",
        _ => "passed",
    }
}
