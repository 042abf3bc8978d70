//! A run's report, for people.

use super::routes::{Service, found, require_trust};
use axum::{
    Extension,
    extract::{Path, State},
    response::Html,
};
use kit_checks::http::{ApiError, Caller};
use kit_report::{Case, Report};

pub async fn report(
    State(service): Service,
    Extension(caller): Extension<Caller>,
    Path(id): Path<String>,
) -> Result<Html<String>, ApiError> {
    require_trust(caller)?;
    let run = found(&id, async { service.state().await?.summary(&id).await }.await)?;
    let cases = run
        .jobs
        .into_iter()
        .flat_map(|job| job.results.into_iter().map(move |result| Case { group: job.region.clone(), ..result.into() }));
    let title = format!("Run {id} ({})", run.state.as_str().replace('_', " "));
    Ok(Html(Report { title, cases: cases.collect() }.html()))
}
