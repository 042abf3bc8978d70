use crate::{error::node_error, json::JsonString};
use kit_browser_agent::{AgentOptions, Pilot};
use kit_replay::{Console, Invocation, JsonLines, Output, Parent, RunnerError, conclude};
use kit_st4ck::HostedOptions;
use kit_util::json;
use napi::bindgen_prelude::{Buffer, block_on, within_runtime_if_available};
use napi_derive::napi;
use serde::Deserialize;
use std::sync::Arc;
use tokio::{
    io::{AsyncWriteExt, BufReader, DuplexStream, duplex},
    sync::{Mutex, mpsc},
    task::JoinHandle,
};
use tokio_util::sync::CancellationToken;

const INPUT_BUFFER: usize = 1 << 16;
const OUTPUT_BUFFER: usize = 256;

#[derive(Deserialize)]
struct Tagged {
    command: String,
}

pub enum Work {
    Local(Invocation),
    Hosted(HostedOptions),
}

impl Work {
    fn parse(text: &str) -> Result<Self, String> {
        match json::read_javascript::<Tagged>(text)?.command.as_str() {
            "run_hosted" => json::read_javascript(text).map(Self::Hosted),
            _ => json::read_javascript(text).map(Self::Local),
        }
    }

    async fn run(self, console: Console, agent: Option<AgentOptions>, commands: DuplexStream) -> bool {
        let parent: Arc<dyn Parent> = match agent.map(|options| Pilot::new(options, console.clone())) {
            None => Arc::new(JsonLines::new(BufReader::new(commands), console.clone())),
            Some(Ok(pilot)) => Arc::new(pilot),
            Some(Err(why)) => return conclude(Err(RunnerError::UsageError(why)), &console, false).await,
        };
        match self {
            Self::Local(invocation) => kit_replay::execute(invocation, &console, parent).await,
            Self::Hosted(options) => kit_st4ck::execute(options, &console, parent).await,
        }
    }
}

/// For a process that is about to exit. Chrome would end by itself, but leave its profile.
#[napi(catch_unwind)]
pub fn end_warm_browsers() {
    block_on(kit_replay::end_warm_browsers());
}

/// One recording or replay, under way from the moment it is made.
#[napi]
pub struct ReplaySession {
    input: Mutex<DuplexStream>,
    output: Mutex<mpsc::Receiver<Output>>,
    work: Mutex<Option<JoinHandle<bool>>>,
    interrupt: CancellationToken,
}

#[napi]
impl ReplaySession {
    /// With `agent`, an agent gives the commands, and input is not read.
    #[napi(constructor, catch_unwind)]
    pub fn new(work: JsonString<Work>, agent: Option<JsonString<AgentOptions>>) -> napi::Result<Self> {
        let work = Work::parse(work.text()).map_err(node_error)?;
        let agent = agent.as_ref().map(JsonString::read).transpose()?;
        let (input, commands) = duplex(INPUT_BUFFER);
        let (sender, output) = mpsc::channel(OUTPUT_BUFFER);
        let interrupt = CancellationToken::new();
        let console = Console::new(Some(sender), interrupt.clone());
        let work = within_runtime_if_available(|| tokio::spawn(work.run(console, agent, commands)));
        Ok(Self { input: input.into(), output: output.into(), work: Some(work).into(), interrupt })
    }

    /// All that is ready. Null once there will be no more.
    #[napi]
    pub async fn next(&self) -> Option<JsonString<Vec<Output>>> {
        let mut ready = Vec::new();
        (self.output.lock().await.recv_many(&mut ready, OUTPUT_BUFFER).await > 0).then(|| JsonString::new(&ready))
    }

    /// Resolves when the engine has room for more. What comes after the work has ended is dropped.
    #[napi]
    pub async fn write(&self, bytes: Buffer) {
        let _ = self.input.lock().await.write_all(&bytes).await;
    }

    #[napi]
    pub async fn end_input(&self) {
        let _ = self.input.lock().await.shutdown().await;
    }

    #[napi]
    pub fn interrupt(&self) {
        self.interrupt.cancel();
    }

    /// Whether the work succeeded. By then Chrome has ended.
    #[napi]
    pub async fn outcome(&self) -> napi::Result<bool> {
        let work = self.work.lock().await.take().ok_or_else(|| node_error("the outcome was taken already"))?;
        work.await.map_err(node_error)
    }
}
