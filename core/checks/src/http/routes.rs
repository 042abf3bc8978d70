use super::{
    Access, AccessOptions, ApiError, Caller, Code, Incoming, Info, InfoOptions, Outgoing, exchange, input_url,
    limiter::Limiter,
    openapi::{Document, docs_page},
    read_body, refuse_private_runners,
};
use crate::{Batch, Entry, Input, Issue, PageUrl, Report, RunnerError, Runners, Timeout, default_concurrency};
use axum::{
    Extension, Json, Router,
    body::{Body, HttpBody},
    extract::State,
    http::Extensions,
    routing::{get, post},
};
use futures::future::OptionFuture;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use std::{num::NonZeroU32, sync::Arc};
use ts_rs::TS;
use url::Url;

pub const MAX_BODY_BYTES: usize = 1 << 20;
pub const MAX_RUNNERS: usize = 1000;
/// Each runner gets a copy of the shared `input`.
const MAX_COPIED_MIB: usize = 64;
/// An orchestrator refuses an answer of over 64 MiB, and every result in it would be lost.
const MOST_EVIDENCE_BYTES: usize = 48 << 20;
const TITLE: &str = "Runners HTTP API";

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields, rename = "HttpOptions")]
pub struct Options {
    region: Option<String>,
    timeout: Option<Timeout>,
    max_timeout: Option<Timeout>,
    max_concurrency: Option<NonZeroU32>,
    #[serde(flatten)]
    access: AccessOptions,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ExecuteRequest {
    /// Run in this order.
    #[schemars(length(min = 1, max = MAX_RUNNERS))]
    runners: Vec<Entry>,
    /// Given to every runner as `input.url`.
    url: Option<PageUrl>,
    /// Given to every runner.
    input: Option<Input>,
    /// Generated when absent.
    run_id: Option<String>,
    /// Used when the server has no region of its own.
    region: Option<String>,
    /// Milliseconds for each runner, capped by the server.
    timeout: Option<Timeout>,
    /// Keeps the run away from private addresses, whoever the caller is.
    public_only: Option<bool>,
    /// Has recorded tests keep a picture and the requests of each step, for trusted callers.
    trace: Option<bool>,
}

struct Service {
    region: Option<String>,
    timeout: Timeout,
    max_timeout: Timeout,
    access: Access,
    limiter: Limiter,
    /// A stranger needs one of these as well.
    strangers_limiter: Limiter,
}

/// Serves `/api/runner`.
#[derive(Clone)]
pub struct Api {
    service: Arc<Service>,
    router: Router,
}

impl Api {
    pub fn new(options: Options) -> Result<Self, RunnerError> {
        let concurrency = options.max_concurrency.map_or_else(default_concurrency, |limit| limit.get() as usize);
        let access = Access::new(options.access)?;
        let service = Arc::new(Service {
            region: options.region.filter(|region| !region.is_empty()),
            timeout: options.timeout.unwrap_or_default(),
            max_timeout: options.max_timeout.unwrap_or(Timeout::from_millis(300_000)),
            limiter: Limiter::new(concurrency, |limit| limit),
            strangers_limiter: Limiter::new(concurrency, |limit| access.strangers_share(limit)),
            access,
        });
        let router = Router::new()
            .route("/api/runner/execute", post(execute))
            .route("/api/runner/info", get(info))
            .route("/api/runner/spec.json", get(spec))
            .route("/api/runner/docs", get(async || docs_page(TITLE)))
            .with_state(service.clone());
        Ok(Self { service, router })
    }

    /// Dropping the future aborts the current runner and skips the rest.
    pub async fn handle(self, request: Incoming, body: Vec<u8>, runners: Arc<dyn Runners>) -> Outgoing {
        let mut extensions = Extensions::new();
        extensions.insert(runners);
        exchange(self.router, &self.service.access, request, body, extensions).await
    }
}

impl ExecuteRequest {
    fn shared_bytes(&self) -> usize {
        let texts = [self.url.as_ref().map(PageUrl::as_str), self.run_id.as_deref(), self.region.as_deref()];
        texts.into_iter().flatten().map(str::len).chain(self.input.iter().map(|it| it.text().len())).sum()
    }

    /// Every address that the request names.
    fn urls(&self) -> Result<Vec<Url>, Issue> {
        let shared = self.input.iter().map(|input| input_url(input, &["input".into()]));
        let own = self.runners.iter().enumerate();
        let own = own.map(|(at, entry)| input_url(&entry.input, &["runners".into(), at.into(), "input".into()]));
        let url = self.url.iter().map(|url| Ok(url.as_str().parse().ok()));
        url.chain(shared).chain(own).filter_map(Result::transpose).collect()
    }
}

async fn execute(
    State(service): State<Arc<Service>>,
    Extension(caller): Extension<Caller>,
    Extension(runners): Extension<Arc<dyn Runners>>,
    body: Body,
) -> Result<Json<Report>, ApiError> {
    caller.admit()?;
    let size = body.size_hint().lower() as u32;
    let request: ExecuteRequest = read_body(body, MAX_BODY_BYTES).await?;
    if !(1..=MAX_RUNNERS).contains(&request.runners.len()) {
        return Err(Issue::new(["runners".into()], format!("must list from 1 to {MAX_RUNNERS} runners")).into());
    }
    if request.shared_bytes() * request.runners.len() > MAX_COPIED_MIB << 20 {
        let problem = format!("times the number of runners is over the limit of {MAX_COPIED_MIB} MiB");
        return Err(Issue::new(["input".into()], problem).into());
    }
    let urls = request.urls()?;
    let strangers_limiter = (!caller.is_trusted()).then_some(&service.strangers_limiter);
    let _strangers_place = strangers_limiter.map(|limiter| limiter.admit(size)).transpose()?;
    let _place = service.limiter.admit(size)?;

    let mut proxy = None;
    if !caller.is_trusted() || request.public_only == Some(true) {
        let has_url = !urls.is_empty();
        service.access.refuse_private(urls).await?;
        refuse_private_runners(&request.runners, has_url, &*runners).await?;
        let unguarded = |error| RunnerError::ExecutionFailed { details: format!("No proxy could be started: {error}") };
        proxy = Some(service.access.targets.proxy().await.map_err(unguarded)?);
    }
    let batch = Batch {
        entries: request.runners,
        input: request.input.unwrap_or_default(),
        url: request.url,
        region: service.region.clone().or(request.region),
        run_id: request.run_id.filter(|id| !id.is_empty()).or_else(|| Some(kit_util::id::with_uuid("run"))),
        timeout: request.timeout.map_or(service.timeout, |chosen| chosen.at_most(service.max_timeout)),
        retries: 0,
        trace: request.trace == Some(true) && proxy.is_none(),
        proxy,
    };
    batch.check(&*runners).await?;
    let _strangers_turn = OptionFuture::from(strangers_limiter.map(Limiter::wait)).await;
    let _turn = service.limiter.wait().await;
    let (mut report, mut evidence_bytes) = (batch.run(&*runners).await, 0);
    for result in &mut report.results {
        evidence_bytes += result.evidence.as_ref().map_or(0, |evidence| kit_util::json::to_string(evidence).len());
        result.evidence.take_if(|_| evidence_bytes > MOST_EVIDENCE_BYTES);
    }
    Ok(Json(report))
}

async fn info(
    State(service): State<Arc<Service>>,
    Extension(caller): Extension<Caller>,
    Extension(runners): Extension<Arc<dyn Runners>>,
) -> Result<Json<Info>, ApiError> {
    caller.admit()?;
    let options = InfoOptions { region: service.region.clone(), usage_example: Some(Default::default()) };
    Ok(Json(Info::new(runners.names().await?, options)))
}

async fn spec(Extension(runners): Extension<Arc<dyn Runners>>) -> Result<Json<Value>, ApiError> {
    let mut document = Document::default();
    let first: Vec<_> = runners.names().await?.into_iter().take(1).collect();
    let operation = json!({
        "operationId": "execute",
        "summary": "Run runners",
        "description": "The status is 200 even when runners fail, throw or time out.",
        "requestBody": document.body::<ExecuteRequest>(json!({ "url": "https://example.com", "runners": first })),
    });
    let errors = [
        Code::BadRequest,
        Code::InputValidationFailed,
        Code::TargetNotAllowed,
        Code::RunnerNotFound,
        Code::PayloadTooLarge,
        Code::Busy,
    ];
    document.route::<Report>("post", "/execute", operation, &errors);
    document.route::<Info>("get", "/info", json!({ "operationId": "info", "summary": "List the runners" }), &[]);
    for (name, schema) in runners.input_schemas().await? {
        document.component(&format!("{name}Input"), schema);
    }
    Ok(Json(document.finish(TITLE, "Runs this server's checks and answers with their results.", "/api/runner")))
}
