//! One recording or replay, seen from its parent's side.

use crate::specs;
use kit_common::{json, text::clip};
use kit_replay::{CheckOptions, Console, Invocation, Output};
use kit_report::{Case, Status};
use serde_json::{Value, json};
use std::collections::VecDeque;
use tokio::{
    io::{AsyncWriteExt, BufReader, DuplexStream, duplex},
    sync::mpsc,
    task::JoinHandle,
};
use tokio_util::sync::{CancellationToken, DropGuard};

const SNAPSHOT_CHARS: usize = 12_000;

pub struct Driver {
    input: DuplexStream,
    output: mpsc::Receiver<Output>,
    /// Takes all that is not protocol.
    relay: Option<mpsc::Sender<Output>>,
    /// Envelopes that came while a result was awaited.
    unread: VecDeque<Value>,
    work: JoinHandle<bool>,
    case: Option<Box<Case>>,
    last_view: String,
    /// Whether the last step was an assertion, and it held.
    pub has_asserted: bool,
    _ends_chrome: DropGuard,
}

impl Driver {
    pub fn start(invocation: Invocation, relay: Option<mpsc::Sender<Output>>, interrupt: &CancellationToken) -> Self {
        let ((input, commands), (sender, output)) = (duplex(1 << 16), mpsc::channel(256));
        let interrupt = interrupt.child_token();
        let console = Console::new(BufReader::new(commands), sender, interrupt.clone());
        Self {
            input,
            output,
            relay,
            unread: VecDeque::new(),
            work: tokio::spawn(kit_replay::execute(invocation, console)),
            case: None,
            last_view: String::new(),
            has_asserted: false,
            _ends_chrome: interrupt.drop_guard(),
        }
    }

    async fn read_line(&mut self) -> Option<Value> {
        loop {
            match (self.output.recv().await?, &self.relay) {
                (Output::Line { json }, _) => return serde_json::from_str(&json).ok(),
                (Output::WantsInput, _) => {}
                (other, Some(relay)) => drop(relay.send(other).await),
                (Output::Case { case }, None) => self.case = json::decode(case).ok(),
                (_, None) => {}
            }
        }
    }

    /// None once the work has ended.
    pub async fn next_envelope(&mut self) -> Option<Value> {
        match self.unread.pop_front() {
            None => self.read_line().await,
            envelope => envelope,
        }
    }

    pub async fn send(&mut self, line: Value) {
        let _ended = self.input.write_all(format!("{line}\n").as_bytes()).await;
    }

    async fn command(&mut self, op: &str, args: Value) -> Result<Value, String> {
        self.send(json!({ "op": op, "args": args })).await;
        loop {
            let mut line = self.read_line().await.ok_or("The browser has closed")?;
            match line["error"]["detail"].as_str() {
                _ if line.get("type").is_some() => self.unread.push_back(line),
                Some(detail) => return Err(detail.into()),
                None => return Ok(line["evidence"].take()),
            }
        }
    }

    /// The page, unless the model has it already.
    async fn view(&mut self) -> Result<String, String> {
        let (tree, url) = (self.command("snapshot", json!({})).await?, self.command("url", json!({})).await?);
        let [tree, url] = [&tree, &url].map(|it| it["result"].as_str().unwrap_or_default());
        let view = format!("Page: {url}\n{}", clip(tree, SNAPSHOT_CHARS));
        let is_new = std::mem::replace(&mut self.last_view, view.clone()) != view;
        Ok(if is_new { view } else { "The page has not changed.".into() })
    }

    /// What a model is told as it takes over.
    pub async fn opening(&mut self, pause: &Value) -> Result<String, String> {
        (self.has_asserted, self.last_view) = (false, String::new());
        Ok(format!("Secrets that you may use: {}\n{}", pause["secrets"], self.view().await?))
    }

    /// Both outcomes are text for a model.
    pub async fn act(&mut self, name: &str, args: Value) -> Result<String, String> {
        if !specs::primitives().iter().any(|spec| spec.name == name) {
            return Err(format!("There is no tool {name:?}"));
        }
        let (only_looks, is_assertion) =
            (["snapshot", "page_errors"].contains(&name), name == "wait_until" && args["kind"] != "networkidle");
        let outcome = self.command(name, args).await;
        if only_looks {
            let text = |found: &Value| found.as_str().map_or_else(|| found.to_string(), String::from);
            return outcome.map(|evidence| clip(&text(&evidence["result"]), SNAPSHOT_CHARS).into());
        }
        self.has_asserted = is_assertion && outcome.is_ok();
        let view = self.view().await.unwrap_or_else(|why| why);
        match outcome {
            Ok(evidence) if evidence == json!({}) => Ok(format!("Done.\n{view}")),
            Ok(evidence) => Ok(format!("Done: {}\n{view}", clip(&evidence.to_string(), SNAPSHOT_CHARS))),
            Err(why) => Err(format!("{why}\n{view}")),
        }
    }

    /// Whether the work succeeded. By then Chrome has ended.
    pub async fn finish(&mut self) -> bool {
        while self.read_line().await.is_some() {}
        (&mut self.work).await.unwrap_or_default()
    }

    /// Replays with nobody to answer a pause.
    pub async fn check(options: CheckOptions, interrupt: &CancellationToken) -> Result<Case, String> {
        let mut driver = Self::start(Invocation::Check(options), None, interrupt);
        let _ended = driver.input.shutdown().await;
        let mut refusal = String::new();
        while let Some(line) = driver.read_line().await {
            refusal += line["error"]["detail"].as_str().unwrap_or_default();
        }
        driver.case.map(|case| *case).ok_or(refusal)
    }
}

/// Replays a new recording exactly as it is written, and adds the verdict to its `record_complete`.
pub async fn verify(saved: &mut Value, browser: kit_replay::BrowserOptions, interrupt: &CancellationToken) -> bool {
    let path = saved["path"].as_str().unwrap_or_default().into();
    let browser = kit_replay::BrowserOptions { heal: Some(false), ..browser };
    let problem = match Driver::check(CheckOptions { path, browser, ..Default::default() }, interrupt).await {
        Ok(case) => (case.status != Status::Pass).then(|| case.message.unwrap_or_default()),
        Err(why) => Some(why),
    };
    saved["verified"] = problem.is_none().into();
    problem.map(|problem| saved["verification_error"] = problem.into()).is_none()
}
