//! The routes of monitors, all for trusted callers.

use super::routes::{Answer, Service, require_trust, store_failed};
use crate::{
    Orchestrator,
    monitors::{
        Monitor,
        views::{IncidentList, MonitorHistory, MonitorList, MonitorView, Mute, Page, Range, ResultList},
    },
    state::{self, now},
    types::Accepted,
};
use axum::{
    Extension, Json, Router,
    body::Body,
    extract::{Path, Query, State},
    routing::{get, post},
};
use kit_checks::{
    Issue,
    http::{ApiError, Caller, Code, read_body},
};
use kit_sql::detached;
use std::sync::Arc;

pub const MOST_DAYS: u32 = 400;
pub const DEFAULT_DAYS: u32 = 7;

type Trusted = Extension<Caller>;

pub fn routes() -> Router<Arc<Orchestrator>> {
    Router::new()
        .route("/", get(list))
        .route("/{name}", get(one))
        .route("/{name}/results", get(results))
        .route("/{name}/incidents", get(incidents))
        .route("/{name}/history", get(history))
        .route("/{name}/run", post(run))
        .route("/{name}/mute", post(mute).delete(unmute))
}

async fn find<'a>(
    service: &'a Orchestrator,
    caller: Caller,
    name: &str,
) -> Result<(&'a state::State, &'a Monitor), ApiError> {
    require_trust(caller)?;
    let monitor = service.monitoring.monitors.get(name);
    let monitor = monitor.ok_or_else(|| Code::NotFound.because(format!("There is no monitor {name:?}")))?;
    Ok((service.state().await.map_err(store_failed)?, monitor))
}

fn answer<T>(read: kit_sql::Result<T>) -> Answer<T> {
    read.map(Json).map_err(store_failed)
}

async fn list(State(service): Service, Extension(caller): Trusted) -> Answer<MonitorList> {
    require_trust(caller)?;
    // A thousand monitors would hold up the thread that called.
    let read = detached(async move {
        let (state, monitoring) = (service.state().await?, &service.monitoring);
        let monitors = state.monitors(monitoring.monitors.values().collect()).await?;
        Ok(MonitorList { monitors, alerts: state.outbox(&monitoring.channels).await? })
    });
    answer(read.await)
}

async fn one(State(service): Service, Extension(caller): Trusted, Path(name): Path<String>) -> Answer<MonitorView> {
    let (state, monitor) = find(&service, caller, &name).await?;
    answer(state.monitor(monitor).await)
}

async fn results(
    State(service): Service,
    Extension(caller): Trusted,
    Path(name): Path<String>,
    Query(page): Query<Page>,
) -> Answer<ResultList> {
    let (state, monitor) = find(&service, caller, &name).await?;
    answer(state.results(monitor, page).await)
}

async fn incidents(
    State(service): Service,
    Extension(caller): Trusted,
    Path(name): Path<String>,
    Query(page): Query<Page>,
) -> Answer<IncidentList> {
    let (state, monitor) = find(&service, caller, &name).await?;
    answer(state.incidents(monitor, page).await)
}

async fn history(
    State(service): Service,
    Extension(caller): Trusted,
    Path(name): Path<String>,
    Query(range): Query<Range>,
) -> Answer<MonitorHistory> {
    let (state, monitor) = find(&service, caller, &name).await?;
    match range.days.map_or(DEFAULT_DAYS, Into::into) {
        days @ ..=MOST_DAYS => answer(state.history(monitor, days.into()).await),
        _ => Err(Issue::new(["days".into()], format!("may be at most {MOST_DAYS}")).into()),
    }
}

async fn run(State(service): Service, Extension(caller): Trusted, Path(name): Path<String>) -> Answer<Accepted> {
    find(&service, caller, &name).await?;
    let closing = || Code::Unavailable.because("This orchestrator is shutting down");
    if service.closing.is_cancelled() {
        return Err(closing());
    }
    let started = detached(service.jobs.clone().track_future(async move { service.start_monitor(&name, None).await }));
    Ok(Json(Accepted { run_id: started.await.map_err(store_failed)?.ok_or_else(closing)? }))
}

async fn mute(
    State(service): Service,
    Extension(caller): Trusted,
    Path(name): Path<String>,
    body: Body,
) -> Answer<MonitorView> {
    let (state, monitor) = find(&service, caller, &name).await?;
    let until = match read_body(body, 1 << 20).await? {
        Mute { r#for: Some(period), until: None } => now() + period.ms,
        Mute { r#for: None, until: Some(until) } if until.unix_millis() > now() => until.unix_millis(),
        _ => return Err(Issue::new([], r#"a mute needs an end: `for`, such as "1h", or a future `until`"#).into()),
    };
    answer(state.mute(monitor, Some(until)).await)
}

async fn unmute(State(service): Service, Extension(caller): Trusted, Path(name): Path<String>) -> Answer<MonitorView> {
    let (state, monitor) = find(&service, caller, &name).await?;
    answer(state.mute(monitor, None).await)
}
