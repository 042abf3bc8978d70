use super::regions::RegionsVariable;
use crate::{
    Orchestrator,
    types::{Accepted, JobState, RunList, RunRequest, RunStatus, RunSummary},
};
use axum::{Extension, Json, extract::State};
use kit_checks::http::{Code, openapi::Document};
use schemars::schema_for;
use serde_json::{Value, json};
use std::sync::Arc;

pub const TITLE: &str = "Runners Orchestrator API";

pub async fn spec(
    State(service): State<Arc<Orchestrator>>,
    Extension(variable): Extension<RegionsVariable>,
) -> Json<Value> {
    let regions: Vec<_> = service.regions(variable).unwrap_or_default().into_keys().collect();
    let mut document = Document::default();

    let mut example =
        json!({ "mode": "local", "runners": [{ "name": "myRunner", "input": { "url": "https://example.com" } }] });
    if let Some(region) = regions.first() {
        (example["mode"], example["runners"][0]["region"]) = (json!("remote"), json!(region));
    }
    let submit = json!({ "operationId": "submit", "summary": "Submit a run", "requestBody": document.body::<RunRequest>(example) });
    let errors = [
        Code::BadRequest,
        Code::InputValidationFailed,
        Code::TargetNotAllowed,
        Code::RunnerNotFound,
        Code::RunAlreadyExists,
        Code::PayloadTooLarge,
        Code::Busy,
        Code::Unavailable,
    ];
    document.route::<Accepted>("post", "/orchestrator", submit, &errors);

    let filters = [
        ("state", json!({ "type": "string", "enum": schema_for!(JobState).get("enum") })),
        ("tag", json!({ "type": "string" })),
        (
            "limit",
            json!({ "type": "integer", "minimum": 1, "maximum": u32::MAX, "default": 50, "description": "At most 1000 are given" }),
        ),
        (
            "before",
            json!({ "type": "string", "pattern": "^[0-9]{1,19}$", "description": "The `next` of the previous page" }),
        ),
    ];
    let parameters = filters.map(|(name, schema)| json!({ "name": name, "in": "query", "schema": schema }));
    let list = json!({ "operationId": "list", "summary": "List runs, for trusted callers", "parameters": parameters });
    document.route::<RunList>("get", "/orchestrator", list, &[Code::BadRequest]);

    let of_run = |id: &str, summary: &str| {
        let run_id =
            json!({ "name": "runId", "in": "path", "required": true, "schema": { "type": "string", "minLength": 1 } });
        json!({ "operationId": id, "summary": summary, "parameters": [run_id] })
    };
    let errors = [Code::BadRequest, Code::RunNotFound];
    document.route::<RunSummary>(
        "get",
        "/orchestrator/{runId}",
        of_run("results", "Get a run's results so far"),
        &errors,
    );
    document.route::<RunStatus>(
        "get",
        "/orchestrator/{runId}/status",
        of_run("status", "Get a run's counters"),
        &errors,
    );
    let cancel = of_run("cancel", "Cancel a run, for trusted callers");
    document.route::<RunStatus>("post", "/orchestrator/{runId}/cancel", cancel, &errors);

    let regions = if regions.is_empty() { "none".into() } else { regions.join(", ") };
    Json(document.finish(
        TITLE,
        &format!("Runs checks in the background, here or in regions. Regions: {regions}."),
        "/api",
    ))
}
