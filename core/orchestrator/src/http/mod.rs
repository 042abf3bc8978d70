//! Serves `/api/orchestrator`.

mod dashboard;
mod document;
mod pages;
mod regions;
mod routes;

pub use routes::MAX_BODY_BYTES;

use crate::Orchestrator;
use axum::{
    Router,
    http::Extensions,
    routing::{get, post},
};
use kit_checks::http::{Incoming, Outgoing, exchange, openapi::docs_page};
use regions::RegionsVariable;
use std::sync::Arc;

#[derive(Clone)]
pub struct Api {
    pub orchestrator: Arc<Orchestrator>,
    router: Router,
}

impl Api {
    pub fn new(orchestrator: Arc<Orchestrator>) -> Self {
        let mut router = Router::new()
            .route("/api/orchestrator", post(routes::submit).get(routes::list))
            .route("/api/orchestrator/", post(routes::submit).get(routes::list))
            .route("/api/orchestrator/spec.json", get(document::spec))
            .route("/api/orchestrator/docs", get(async || docs_page(document::TITLE)))
            .route("/api/orchestrator/ui", get(dashboard::page))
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
