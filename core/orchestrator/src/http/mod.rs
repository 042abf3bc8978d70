//! Serves `/api/orchestrator`.

mod document;
mod pages;
mod routes;

use crate::{Orchestrator, options::Regions};
use axum::{
    Router,
    http::Extensions,
    routing::{get, post},
};
use kit_checks::{
    RunnerError,
    http::{ApiError, Incoming, Outgoing, exchange, openapi::docs_page},
};
use kit_util::json;
use std::sync::Arc;

pub const MAX_BODY_BYTES: usize = 16 << 20;

#[derive(Clone)]
pub struct Api {
    pub orchestrator: Arc<Orchestrator>,
    router: Router,
}

/// `PLAYWRIGHT_RUNNERS` as it was when the request came.
#[derive(Clone)]
struct RegionsVariable(Option<String>);

impl Orchestrator {
    /// The error does not quote the variable, whose URLs are not for every caller to see.
    fn regions(&self, RegionsVariable(variable): RegionsVariable) -> Result<Regions, ApiError> {
        match (&self.regions, variable.filter(|text| !text.trim().is_empty())) {
            (Some(regions), _) => Ok(regions.clone()),
            (None, None) => Ok(Regions::new()),
            (None, Some(text)) => json::from_javascript(&text).map_err(|_| {
                let details =
                    "PLAYWRIGHT_RUNNERS must be a JSON object that maps each region to an http or https URL".into();
                RunnerError::ExecutionFailed { details }.into()
            }),
        }
    }
}

impl Api {
    pub fn new(orchestrator: Arc<Orchestrator>) -> Self {
        let mut router = Router::new()
            .route("/api/orchestrator", post(routes::submit).get(routes::list))
            .route("/api/orchestrator/", post(routes::submit).get(routes::list))
            .route("/api/orchestrator/spec.json", get(document::spec))
            .route("/api/orchestrator/docs", get(async || docs_page(document::TITLE)))
            .route("/api/orchestrator/ui", get(pages::ui))
            .route("/api/orchestrator/{run_id}/report", get(pages::report))
            .route("/api/orchestrator/{run_id}", get(routes::summary))
            .route("/api/orchestrator/{run_id}/status", get(routes::status))
            .route("/api/orchestrator/{run_id}/cancel", post(routes::cancel));
        if orchestrator.has_probes {
            router = router.route("/health", get(routes::health)).route("/metrics", get(routes::metrics));
        }
        Self { router: router.with_state(orchestrator.clone()), orchestrator }
    }

    pub async fn handle(self, request: Incoming, body: Vec<u8>, regions_variable: Option<String>) -> Outgoing {
        let mut extensions = Extensions::new();
        extensions.insert(RegionsVariable(regions_variable));
        exchange(self.router, &self.orchestrator.access, request, body, extensions).await
    }
}
