use super::regions::RegionsVariable;
use crate::{
    Orchestrator,
    state::{Creation, NewRun},
    types::{
        Accepted, CANCELLED, JobState, RunFilter, RunList, RunMode, RunRequest, RunStatus, RunSummary, RunnerConfig,
    },
};
use axum::{
    Extension, Json,
    body::Body,
    extract::{Path, Query, State},
    http::{StatusCode, header},
    response::IntoResponse,
};
use kit_checks::{
    Batch,
    http::{ApiError, Caller, Code, read_body, refuse_private_runners},
};
use kit_sql::detached;
use kit_util::id;
use serde_json::json;
use std::sync::Arc;

pub const MAX_BODY_BYTES: usize = 16 << 20;

pub(super) type Service = State<Arc<Orchestrator>>;
pub(super) type Answer<T> = Result<Json<T>, ApiError>;

pub(super) fn store_failed(error: kit_sql::Error) -> ApiError {
    let is_unopened = matches!(error, kit_sql::Error::Unopened { .. });
    ApiError::internal(if is_unopened { error.to_string() } else { format!("The `store` failed: {error}") })
}

pub(super) fn found<T>(run_id: &str, outcome: kit_sql::Result<Option<T>>) -> Result<T, ApiError> {
    outcome.map_err(store_failed)?.ok_or_else(|| Code::RunNotFound.because(format!("There is no run {run_id:?}")))
}

pub(super) fn require_trust(caller: Caller) -> Result<(), ApiError> {
    let refusal = || Code::Forbidden.because("Only a trusted caller may do this: send the server's token");
    caller.admit()?.is_trusted().then_some(()).ok_or_else(refusal)
}

/// A stranger is told of a trusted caller's run what they would be told of none.
async fn require_reader(service: &Orchestrator, caller: Caller, run_id: &str) -> Result<(), ApiError> {
    if caller.admit()?.is_trusted() {
        return Ok(());
    }
    let is_strangers = async { service.state().await?.is_strangers_run(run_id).await }.await;
    found(run_id, is_strangers.map(|is_strangers| is_strangers.then_some(())))
}

pub async fn submit(
    State(service): Service,
    Extension(caller): Extension<Caller>,
    Extension(variable): Extension<RegionsVariable>,
    body: Body,
) -> Answer<Accepted> {
    caller.admit()?;
    let request: RunRequest = read_body(body, MAX_BODY_BYTES).await?;
    let regions = if request.mode == RunMode::Remote { service.regions(variable)? } else { Default::default() };
    let urls = request.check(&regions)?;
    if service.closing.is_cancelled() {
        return Err(Code::Unavailable.because("This orchestrator is shutting down"));
    }
    let is_public_only = !caller.is_trusted() || request.public_only == Some(true);
    let has_url = !urls.is_empty();
    if is_public_only {
        service.access.refuse_private(urls).await?;
    }
    if request.mode == RunMode::Local {
        let entries: Vec<_> = request.runners.iter().map(RunnerConfig::entry).collect();
        if is_public_only {
            refuse_private_runners(&entries, has_url, &*service.runners).await?;
        }
        Batch { entries, ..Batch::default() }.check(&*service.runners).await?;
    }

    let run_id = request.run_id.clone().unwrap_or_else(|| id::with_uuid("run"));
    let run = NewRun {
        id: run_id.clone(),
        request,
        regions,
        is_public_only,
        is_strangers: !caller.is_trusted(),
        monitor: None,
        tick: None,
    };
    match detached(service.jobs.track_future(service.clone().submit(run))).await.map_err(store_failed)? {
        Creation::Queued(_) => Ok(Json(Accepted { run_id })),
        Creation::OverStrangersShare => {
            Err(Code::Busy.because("Callers without a token have used up their share of the queue or the store"))
        }
        Creation::IdTaken => Err(Code::RunAlreadyExists.because(format!("There is a run {run_id:?} already"))),
    }
}

pub async fn status(
    State(service): Service,
    Extension(caller): Extension<Caller>,
    Path(id): Path<String>,
) -> Answer<RunStatus> {
    require_reader(&service, caller, &id).await?;
    found(&id, async { service.state().await?.status(&id).await }.await).map(Json)
}

pub async fn summary(
    State(service): Service,
    Extension(caller): Extension<Caller>,
    Path(id): Path<String>,
) -> Answer<RunSummary> {
    require_reader(&service, caller, &id).await?;
    let mut run = found(&id, async { service.state().await?.summary(&id).await }.await)?;
    if !caller.is_trusted() {
        run.jobs.iter_mut().flat_map(|job| &mut job.results).for_each(|result| result.evidence = None);
    }
    Ok(Json(run))
}

pub async fn list(
    State(service): Service,
    Extension(caller): Extension<Caller>,
    Query(filter): Query<RunFilter>,
) -> Answer<RunList> {
    require_trust(caller)?;
    async { service.state().await?.list(filter).await }.await.map(Json).map_err(store_failed)
}

pub async fn cancel(
    State(service): Service,
    Extension(caller): Extension<Caller>,
    Path(id): Path<String>,
) -> Answer<RunStatus> {
    require_trust(caller)?;
    let run_id = id.clone();
    let cancelled = detached(async move {
        let state = service.state().await?;
        let Some(run) = state.seq_of(&run_id).await? else { return Ok(None) };
        state.end(run, JobState::Failed, CANCELLED).await?;
        service.abort_ended(state).await?;
        state.status(&run_id).await
    });
    found(&id, cancelled.await).map(Json)
}

/// Open to all, since a load balancer has no token.
pub async fn health(State(service): Service) -> impl IntoResponse {
    let (code, status) = match service.can_store_runs().await {
        _ if service.closing.is_cancelled() => (StatusCode::SERVICE_UNAVAILABLE, "closing"),
        true => (StatusCode::OK, "ok"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "store_unavailable"),
    };
    (code, Json(json!({ "status": status })))
}

pub async fn metrics(
    State(service): Service,
    Extension(caller): Extension<Caller>,
) -> Result<impl IntoResponse, ApiError> {
    require_trust(caller)?;
    let text = async { service.metrics.render(service.state().await?, &service.monitoring).await }
        .await
        .map_err(store_failed)?;
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text))
}
