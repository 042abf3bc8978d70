//! Recording and replay as tools for somebody else's agent.

use crate::{
    driver::{Driver, verify},
    specs::{self, spec},
};
use async_trait::async_trait;
use kit_agent::{mcp::server::ToolSet, model::ToolSpec};
use kit_common::json;
use kit_replay::{BrowserOptions, CheckOptions, Invocation, RecordOptions};
use kit_report::{Case, Status};
use serde::Deserialize;
use serde_json::{Value, json};
use std::{path::PathBuf, sync::Arc};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;
use url::{Origin, Url};

const NOT_RECORDING: &str = "No recording is open; call `start_recording` first";

#[derive(Clone)]
pub struct BrowserTools {
    browser: BrowserOptions,
    state: Arc<Mutex<State>>,
    closing: CancellationToken,
}

#[derive(Default)]
struct State {
    recording: Option<Driver>,
    /// The first recording's origin and where that led, if it was offered secrets. A page must not lure them elsewhere.
    home: Option<[Origin; 2]>,
}

#[derive(Deserialize)]
struct Start {
    url: Url,
    instruction: String,
    name: Option<String>,
}

#[derive(Deserialize)]
struct Replay {
    path: PathBuf,
    url: Option<String>,
}

impl BrowserTools {
    pub fn new(browser: BrowserOptions) -> Self {
        Self { browser, state: Arc::default(), closing: CancellationToken::new() }
    }

    pub fn specs() -> Vec<ToolSpec> {
        let text = json!({ "type": "string" });
        let start = format!("Open `url` and record the steps that follow as tests/<name>.md. {}", specs::ADVICE);
        let own = [
            spec(
                "start_recording",
                &start,
                &["url", "instruction"],
                json!({ "url": text, "instruction": text, "name": text }),
            ),
            spec("finish_recording", "Save the recording, and verify it by one replay.", &[], json!({})),
            spec("discard_recording", "Close the browser and save nothing.", &[], json!({})),
            spec(
                "replay",
                "Replay a test file, on the origin of `url` if given.",
                &["path"],
                json!({ "path": text, "url": text }),
            ),
        ];
        own.into_iter().chain(specs::primitives()).collect()
    }

    /// Discards an open recording. Chrome has ended when this returns.
    pub async fn close(&self) {
        self.closing.cancel();
        if let Some(mut driver) = self.state.lock().await.recording.take() {
            driver.finish().await;
        }
    }

    /// Runs to its end even if the caller leaves, so that no result is left for the next command to read.
    pub async fn run(&self, name: String, arguments: Value) -> Result<String, String> {
        let (tools, mut state) = (self.clone(), self.state.clone().lock_owned().await);
        let work = tokio::spawn(async move { tools.dispatch(&mut state, &name, arguments).await });
        work.await.map_err(|error| error.to_string())?
    }

    async fn dispatch(&self, state: &mut State, name: &str, arguments: Value) -> Result<String, String> {
        match name {
            _ if self.closing.is_cancelled() => Err("The browser tools have been closed".into()),
            "start_recording" => self.start(state, json::decode(arguments)?).await,
            "finish_recording" => self.save(state).await,
            "discard_recording" => {
                let mut driver = state.recording.take().ok_or(NOT_RECORDING)?;
                driver.send(json!({ "op": "abort" })).await;
                driver.finish().await;
                Ok("Discarded.".into())
            }
            "replay" => {
                let (Replay { path, url }, browser) = (json::decode(arguments)?, self.browser.clone());
                let options = CheckOptions { path, url, browser, is_untrusted: Some(true), ..Default::default() };
                let mut case: Case = Driver::check(options, &self.closing).await?;
                case.evidence.iter_mut().for_each(|evidence| evidence.screenshot = None);
                if case.status == Status::Pass { Ok(json::to_string(&case)) } else { Err(json::to_string(&case)) }
            }
            _ => state.recording.as_mut().ok_or(NOT_RECORDING)?.act(name, arguments).await,
        }
    }

    fn admit(&self, state: &State, address: &str) -> Result<Origin, String> {
        let origin_of = |address: &str| Url::parse(address).map_or_else(|_| Origin::new_opaque(), |url| url.origin());
        let origin = origin_of(address);
        let is_allowed = self.browser.allow_origin.iter().flatten().any(|it| origin_of(it) == origin);
        match state.home.as_ref().filter(|home| !is_allowed && !home.contains(&origin)) {
            Some([home, _]) => Err(format!(
                "Secrets are set, so recordings stay on {} and the allowed origins",
                home.ascii_serialization()
            )),
            None => Ok(origin),
        }
    }

    async fn start(&self, state: &mut State, Start { url, instruction, name }: Start) -> Result<String, String> {
        if state.recording.is_some() {
            return Err("A recording is open; call `finish_recording` or `discard_recording` first".into());
        } else if !url.scheme().starts_with("http") {
            return Err("`url` must be an http or https address".into());
        }
        let requested = self.admit(state, url.as_str())?;
        let browser = BrowserOptions { is_guarded: true, ..self.browser.clone() };
        let options = RecordOptions { url: url.into(), instruction, name, out: None, inline_secrets: None, browser };
        let mut driver = Driver::start(Invocation::Record(options), None, &self.closing);
        let pause = driver.next_envelope().await.unwrap_or_default();
        if pause["error"]["class"] == "output_exists" {
            return Err("A test of that name already exists; give another `name`".into());
        } else if pause["type"] != "agentic_pause" {
            return Err(pause["error"]["detail"].as_str().unwrap_or("The browser has closed").into());
        }
        let reached = self.admit(state, pause["page_url"].as_str().unwrap_or_default())?;
        if pause["secrets"] != json!([]) {
            state.home.get_or_insert([requested, reached]);
        }
        state.recording.insert(driver).opening(&pause).await
    }

    async fn save(&self, state: &mut State) -> Result<String, String> {
        state.recording.as_ref().ok_or(NOT_RECORDING)?;
        let unasserted = "End with a `wait_until` that shows the task has succeeded, then finish";
        let mut driver = state.recording.take_if(|it| it.has_asserted).ok_or(unasserted)?;
        driver.send(json!({ "op": "continue" })).await;
        let mut saved = driver.next_envelope().await.unwrap_or_default();
        if driver.finish().await && verify(&mut saved, self.browser.clone(), &self.closing).await {
            Ok(saved.to_string())
        } else {
            Err(saved.to_string())
        }
    }
}

#[async_trait]
impl ToolSet for BrowserTools {
    fn identity(&self) -> (String, String, Option<String>) {
        ("st4ck-runner".into(), env!("CARGO_PKG_VERSION").into(), Some(specs::ADVICE.into()))
    }

    async fn list(&self) -> Result<Vec<ToolSpec>, String> {
        Ok(Self::specs())
    }

    async fn call(&self, name: &str, arguments: Value, _: CancellationToken) -> Result<String, String> {
        self.run(name.into(), arguments).await
    }
}
