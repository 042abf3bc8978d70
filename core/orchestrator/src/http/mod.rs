//! Serves `/api/orchestrator`.

mod dashboard;
mod document;
mod monitors;
mod pages;
mod regions;
mod routes;

pub use routes::MAX_BODY_BYTES;

use crate::Orchestrator;
use axum::{
    Router,
    extract::RawQuery,
    http::Extensions,
    response::Redirect,
    routing::{get, post},
};
use kit_checks::http::{Incoming, Outgoing, exchange, openapi::docs_page};
use regions::RegionsVariable;
use std::{future::ready, sync::Arc};

#[derive(Clone)]
pub struct Api {
    pub orchestrator: Arc<Orchestrator>,
    router: Router,
}

/// Relative, since a proxy may have put a prefix in front.
fn redirect(path: &str, query: Option<String>) -> Redirect {
    Redirect::temporary(&query.map_or(path.into(), |query| format!("{path}?{query}")))
}

impl Api {
    pub fn new(orchestrator: Arc<Orchestrator>) -> Self {
        let mut router = Router::new()
            .route("/api/orchestrator", post(routes::submit).get(routes::list))
            .route("/api/orchestrator/", post(routes::submit).get(routes::list))
            .route("/api/orchestrator/spec.json", get(document::spec))
            .route("/api/orchestrator/docs", get(async || docs_page(document::TITLE)))
            .route("/api/orchestrator/ui", get(dashboard::page))
            .route("/api/orchestrator/ui/", get(async |RawQuery(query)| redirect("../ui", query)))
            .nest("/api/orchestrator/monitors", monitors::routes())
            .route("/api/orchestrator/{run_id}/report", get(pages::report))
            .route("/api/orchestrator/{run_id}", get(routes::summary))
            .route("/api/orchestrator/{run_id}/status", get(routes::status))
            .route("/api/orchestrator/{run_id}/cancel", post(routes::cancel));
        if orchestrator.has_probes {
            router = router.route("/health", get(routes::health)).route("/metrics", get(routes::metrics));
            for (path, up) in [("/", ""), ("/ui", ""), ("/ui/", "../")] {
                let to_dashboard = move |RawQuery(query)| ready(redirect(&format!("{up}api/orchestrator/ui"), query));
                router = router.route(path, get(to_dashboard));
            }
        }
        Self { router: router.with_state(orchestrator.clone()), orchestrator }
    }

    pub async fn handle(self, request: Incoming, body: Vec<u8>, regions_variable: Option<String>) -> Outgoing {
        let mut extensions = Extensions::new();
        extensions.insert(RegionsVariable(regions_variable));
        exchange(self.router, &self.orchestrator.access, request, body, extensions).await
    }
}
