use crate::{argument, node_error};
use kit_common::json;
use kit_replay::{Console, Output};
use napi::bindgen_prelude::{Buffer, within_runtime_if_available};
use napi_derive::napi;
use tokio::{
    io::{AsyncWriteExt, BufReader, DuplexStream, duplex},
    sync::{Mutex, mpsc},
    task::JoinHandle,
};
use tokio_util::sync::CancellationToken;

const INPUT_BUFFER: usize = 1 << 16;
const OUTPUT_BUFFER: usize = 256;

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
    /// Takes an `Invocation` as JSON. With `AgentOptions`, an agent gives the commands, and input is not read.
    #[napi(constructor, catch_unwind)]
    pub fn new(invocation: String, agent: Option<String>) -> napi::Result<Self> {
        let invocation = argument(&invocation)?;
        let agent = agent.as_deref().map(argument).transpose()?;
        let (input, commands) = duplex(INPUT_BUFFER);
        let (sender, output) = mpsc::channel(OUTPUT_BUFFER);
        let interrupt = CancellationToken::new();
        let work = within_runtime_if_available(|| match agent {
            Some(agent) => tokio::spawn(kit_joint::attend(invocation, agent, sender, interrupt.clone())),
            None => {
                let console = Console::new(BufReader::new(commands), sender, interrupt.clone());
                tokio::spawn(kit_replay::execute(invocation, console))
            }
        });
        Ok(Self { input: input.into(), output: output.into(), work: Some(work).into(), interrupt })
    }

    /// All the `Output` that is ready, as a JSON array. Null once there will be no more.
    #[napi]
    pub async fn next(&self) -> Option<String> {
        let mut ready = Vec::new();
        (self.output.lock().await.recv_many(&mut ready, OUTPUT_BUFFER).await > 0).then(|| json::to_string(&ready))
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
