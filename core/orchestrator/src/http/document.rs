use super::{
    monitors::{DEFAULT_DAYS, MOST_DAYS},
    regions::RegionsVariable,
};
use crate::{
    Orchestrator,
    monitors::views::{IncidentList, MonitorHistory, MonitorList, MonitorView, Mute, ResultList},
    types::{Accepted, JobState, RunList, RunRequest, RunStatus, RunSummary},
};
use axum::{Extension, Json, extract::State};
use kit_checks::http::{Code, openapi::Document};
use schemars::schema_for;
use serde_json::{Value, json};
use std::sync::Arc;

pub const TITLE: &str = "Runners Orchestrator API";

fn in_query((name, schema): (&str, Value)) -> Value {
    json!({ "name": name, "in": "query", "schema": schema })
}

fn paging() -> [(&'static str, Value); 2] {
    [
        (
            "limit",
            json!({ "type": "integer", "minimum": 1, "maximum": u32::MAX, "default": 50, "description": "At most 1000 are given" }),
        ),
        (
            "before",
            json!({ "type": "string", "pattern": "^[0-9]{1,19}$", "description": "The `next` of the previous page" }),
        ),
    ]
}

fn add_monitors(document: &mut Document) {
    let list = json!({ "operationId": "monitors", "summary": "List the monitors, for trusted callers" });
    document.route::<MonitorList>("get", "/orchestrator/monitors", list, &[]);
    let operation = |id: &str, summary: &str, query: &[(&str, Value)]| {
        let name =
            json!({ "name": "name", "in": "path", "required": true, "schema": { "type": "string", "minLength": 1 } });
        let parameters: Vec<_> = [name].into_iter().chain(query.iter().cloned().map(in_query)).collect();
        json!({ "operationId": id, "summary": format!("{summary}, for trusted callers"), "parameters": parameters })
    };
    let path = |end: &str| format!("/orchestrator/monitors/{{name}}{end}");
    let errors = &[Code::BadRequest, Code::NotFound];
    document.route::<MonitorView>("get", &path(""), operation("monitor", "Get a monitor", &[]), errors);
    let results = operation("monitorResults", "List a monitor's results", &paging());
    document.route::<ResultList>("get", &path("/results"), results, errors);
    let incidents = operation("monitorIncidents", "List a monitor's incidents", &paging());
    document.route::<IncidentList>("get", &path("/incidents"), incidents, errors);
    let days = json!({ "type": "integer", "minimum": 1, "maximum": MOST_DAYS, "default": DEFAULT_DAYS });
    let history = operation("monitorHistory", "Get a monitor's uptime and times", &[("days", days)]);
    document.route::<MonitorHistory>("get", &path("/history"), history, errors);
    let run = operation("runMonitor", "Run a monitor now, unless it is running", &[]);
    document.route::<Accepted>("post", &path("/run"), run, &[Code::BadRequest, Code::NotFound, Code::Unavailable]);
    let mut mute = operation("mute", "Hold back a monitor's alerts for a time", &[]);
    mute["requestBody"] = document.body::<Mute>(json!({ "for": "1h" }));
    document.route::<MonitorView>("post", &path("/mute"), mute, errors);
    document.route::<MonitorView>("delete", &path("/mute"), operation("unmute", "End a mute", &[]), errors);
}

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

    let (text, time) = (json!({ "type": "string" }), json!({ "type": "string", "format": "date-time" }));
    let filters = [
        ("state", json!({ "type": "string", "enum": schema_for!(JobState).get("enum") })),
        ("result", json!({ "type": "string", "enum": ["pass", "fail", "error"] })),
        ("source", json!({ "type": "string", "enum": ["submitted", "monitors", "all"], "default": "submitted" })),
        ("tag", text.clone()),
        ("check", text.clone()),
        ("monitor", text),
        ("from", time.clone()),
        ("to", time),
    ];
    let parameters: Vec<_> = filters.into_iter().chain(paging()).map(in_query).collect();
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
    add_monitors(&mut document);

    let regions = if regions.is_empty() { "none".into() } else { regions.join(", ") };
    Json(document.finish(
        TITLE,
        &format!("Runs checks in the background, here or in regions. Regions: {regions}."),
        "/api",
    ))
}
