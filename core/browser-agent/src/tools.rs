//! Recording and replay as tools for somebody else's agent.

use crate::{
    controls::Controls,
    repair::{Progress, Repair},
    specs::{self, spec},
};
use async_trait::async_trait;
use futures::{FutureExt, future::BoxFuture};
use kit_agent::{content::Part, mcp::server::ToolSet, model::ToolSpec};
use kit_replay::{
    BrowserOptions, CheckOptions, Console, EndedBy, Envelope, JsonLines, RecordOptions, Recorder, RunnerError, check,
};
use kit_report::{Case, Evidence, Status};
use kit_util::json;
use serde::Deserialize;
use serde_json::{Value, json};
use std::{path::PathBuf, sync::Arc};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;
use url::{Origin, Url};

const CLOSED: &str = "The browser tools have been closed";
const ALREADY_OPEN: &str = "A recording is open; call `finish_recording` or `discard_recording` first";
const NOT_RECORDING: &str = "No recording is open; call `start_recording` first";

#[derive(Clone)]
pub struct BrowserTools {
    browser: BrowserOptions,
    state: Arc<Mutex<State>>,
    /// Has no listener. Its signal closes the tools.
    console: Console,
}

#[derive(Default)]
struct State {
    recording: Option<(Recorder, Controls)>,
    /// A replay that is held at a step which it cannot take.
    repair: Option<(Repair, Controls)>,
    /// The first recording's origin and where that led, if it was offered secrets. A page must not lure them elsewhere.
    home: Option<[Origin; 2]>,
}

impl State {
    /// Tells whether anything was open.
    async fn discard(&mut self) -> bool {
        match (self.recording.take(), self.repair.take()) {
            (Some((recorder, _)), _) => recorder.discard().await,
            (_, Some((repair, _))) => repair.abandon().await,
            (None, None) => return false,
        }
        true
    }

    fn controls(&mut self) -> Result<&mut Controls, &'static str> {
        let of_recording = self.recording.as_mut().map(|(_, controls)| controls);
        of_recording.or(self.repair.as_mut().map(|(_, controls)| controls)).ok_or(NOT_RECORDING)
    }
}

#[derive(Deserialize)]
struct Start {
    url: Url,
    instruction: String,
    name: Option<String>,
    session: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Replay {
    path: PathBuf,
    url: Option<String>,
}

impl BrowserTools {
    pub fn new(browser: BrowserOptions) -> Self {
        Self { browser, state: Arc::default(), console: Console::new(None, CancellationToken::new()) }
    }

    pub fn specs() -> Vec<ToolSpec> {
        let text = json!({ "type": "string" });
        let start = format!("Open `url` and record the steps that follow as tests/<name>.md. {}", specs::ADVICE);
        let own = [
            spec(
                "start_recording",
                &start,
                &["url", "instruction"],
                json!({ "url": text, "instruction": text, "name": text, "session": { "type": "string", "description": "A test file that signs in first" } }),
            ),
            spec(
                "finish_recording",
                "Save the recording, and verify it by one replay that does not repeat its writes.",
                &[],
                json!({}),
            ),
            spec("discard_recording", "Close the browser and save nothing.", &[], json!({})),
            spec(
                "replay",
                "Replay a test file, on the origin of `url` if given.",
                &["path"],
                json!({ "path": text, "url": text }),
            ),
            spec(
                "repair_recording",
                "Replay a test file up to a step that cannot find its element. Take steps in its place, then call \
                 `finish_recording` to go on. The file is updated once the test passes.",
                &["path"],
                json!({ "path": text, "url": text }),
            ),
        ];
        own.into_iter().chain(specs::controls()).collect()
    }

    /// Discards an open recording. Chrome has ended when this returns.
    pub async fn close(&self) {
        self.console.interrupt.cancel();
        self.state.lock().await.discard().await;
    }

    /// Runs to its end even if the caller leaves, so that no step is left half done.
    // Boxed, so that it is compiled here and not again in each crate that awaits it.
    pub fn run(&self, name: String, arguments: Value) -> BoxFuture<'_, Result<Vec<Part>, String>> {
        let run = async {
            let (tools, mut state) = (self.clone(), self.state.clone().lock_owned().await);
            let work = tokio::spawn(async move { tools.dispatch(&mut state, &name, arguments).await });
            work.await.map_err(|error| error.to_string())?
        };
        run.boxed()
    }

    async fn dispatch(&self, state: &mut State, name: &str, arguments: Value) -> Result<Vec<Part>, String> {
        let text = match name {
            _ if self.console.interrupt.is_cancelled() => Err(CLOSED.into()),
            "start_recording" | "repair_recording" if state.controls().is_ok() => Err(ALREADY_OPEN.into()),
            "start_recording" => self.start(state, json::decode(arguments)?).await,
            "repair_recording" => {
                let mut options = self.check_options(json::decode(arguments)?);
                (options.updates, options.browser.is_guarded) = (true, true);
                self.advance(state, Repair::start(options, self.console.clone())).await
            }
            "finish_recording" => match state.repair.take() {
                Some((repair, _)) => self.advance(state, repair).await,
                None => self.save(state).await,
            },
            "discard_recording" => state.discard().await.then(|| "Discarded.".into()).ok_or(NOT_RECORDING.into()),
            "replay" => {
                let options = self.check_options(json::decode(arguments)?);
                self.tell(check(options, &self.console, JsonLines::absent(&self.console)).await)
            }
            _ => return state.controls()?.act(name, arguments).await,
        };
        text.map(|text| vec![Part::Text(text)])
    }

    fn check_options(&self, Replay { path, url }: Replay) -> CheckOptions {
        CheckOptions { path, url, browser: self.browser.clone(), is_untrusted: Some(true), ..Default::default() }
    }

    fn tell(&self, checked: Result<Case, RunnerError>) -> Result<String, String> {
        let mut case = checked.map_err(|error| self.explain(&error))?;
        case.evidence = case.evidence.filter(|_| case.status != Status::Pass).map(Evidence::into_lines);
        if case.status == Status::Pass { Ok(json::to_string(&case)) } else { Err(json::to_string(&case)) }
    }

    async fn advance(&self, state: &mut State, mut repair: Repair) -> Result<String, String> {
        let (pause, live) = match repair.advance().await {
            Progress::Ended(checked) => return self.tell(*checked),
            Progress::Stopped(pause, live) => (pause, *live),
        };
        match Controls::open(&pause, live).await {
            Ok((controls, opening)) => {
                state.repair = Some((repair, controls));
                Ok(format!("{}\nThen call `finish_recording`.\n{opening}", pause.brief))
            }
            Err(why) => {
                repair.abandon().await;
                Err(why)
            }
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

    async fn start(
        &self,
        state: &mut State,
        Start { url, instruction, name, session }: Start,
    ) -> Result<String, String> {
        if !url.scheme().starts_with("http") {
            return Err("`url` must be an http or https address".into());
        }
        let requested = self.admit(state, url.as_str())?;
        let browser = BrowserOptions { is_guarded: true, ..self.browser.clone() };
        let options = RecordOptions {
            url: url.into(),
            instruction,
            name,
            session,
            out: None,
            by_hand: None,
            inline_secrets: None,
            browser,
        };
        let recorder = Recorder::new(options, &self.console, JsonLines::absent(&self.console));
        let recorder = recorder.map_err(|error| self.explain(&error))?;
        let opened = self.console.interrupt.run_until_cancelled(self.open(state, &recorder, requested)).await;
        match opened.unwrap_or_else(|| Err(CLOSED.into())) {
            Ok((controls, opening)) => {
                state.recording = Some((recorder, controls));
                Ok(opening)
            }
            Err(why) => {
                recorder.discard().await;
                Err(why)
            }
        }
    }

    async fn open(
        &self,
        state: &mut State,
        recorder: &Recorder,
        requested: Origin,
    ) -> Result<(Controls, String), String> {
        let (pause, live) = recorder.open().await.map_err(|error| self.explain(&error))?;
        let reached = self.admit(state, &pause.page_url)?;
        if self.browser.staging.holds_keys() || pause.secrets.as_ref().is_some_and(|names| !names.is_empty()) {
            state.home.get_or_insert([requested, reached]);
        }
        Controls::open(&pause, live).await
    }

    async fn save(&self, state: &mut State) -> Result<String, String> {
        let (recorder, controls) = state.recording.as_ref().ok_or(NOT_RECORDING)?;
        if !controls.live.has_asserted() {
            return Err("End with a `wait_until` or an `expect` that shows the task has succeeded, then finish".into());
        }
        let finished = recorder.finish(EndedBy::Continue).await?;
        let (recorder, _) = state.recording.take().ok_or(NOT_RECORDING)?;
        let saved = recorder.save(finished).await.map_err(|error| self.explain(&error))?;
        let is_verified = saved.verified == Some(true);
        let text = json::to_string(&Envelope::RecordComplete(saved));
        if is_verified { Ok(text) } else { Err(text) }
    }

    fn explain(&self, error: &RunnerError) -> String {
        match error {
            RunnerError::OutputExists(_) => "A test of that name already exists; give another `name`".into(),
            _ => self.console.masking.text(error.to_string()),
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

    async fn call(&self, name: &str, arguments: Value, _: CancellationToken) -> Result<Vec<Part>, String> {
        self.run(name.into(), arguments).await
    }
}
