//! Users' JavaScript tools, providers and callbacks, behind the engine's traits.

use crate::{
    Caller, ModelFault, Result, Runner, Stores,
    eval::{Answer, AssertionResult, Subject},
    model::{ModelProvider, OnText, Prompt, Reply},
    providers::{Environment, Vendors},
    store::{Store, StoreCall},
    tools::{OutputCheck, ToolHost, ToolOutcome, ToolUse},
    trace::{Notice, Observer},
};
use async_trait::async_trait;
use kit_host::{Host, Thrown};
use serde::{Deserialize, Serialize, de::IgnoredAny};
use std::{
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
};
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

#[derive(Serialize, TS)]
#[serde(tag = "ask", rename_all = "camelCase")]
pub enum Request<'a> {
    /// Answered when the caller cancels.
    Cancellation,
    Variables {
        names: [&'a str; 2],
    },
    Store {
        call: Box<StoreCall>,
    },
    Tool {
        call: &'a ToolUse<'a>,
    },
    Approve {
        call: &'a ToolUse<'a>,
    },
    /// Answered with the violations.
    CheckOutput {
        check: &'a OutputCheck<'a>,
    },
    Generate {
        prompt: &'a Prompt,
    },
    /// Answered with false by a provider that cannot stream.
    OpenStream {
        stream: u32,
        prompt: &'a Prompt,
    },
    /// Answered with null at the end.
    NextText {
        stream: u32,
    },
    StreamResult {
        stream: u32,
    },
    /// One try of the function that is being retried.
    Attempt,
    EvalInvoke {
        input: &'a str,
        context: Option<&'a str>,
    },
    EvalPlugin {
        plugin: &'a str,
        output: &'a str,
        input: &'a str,
        value: &'a serde_json::Value,
    },
    /// The next message from an MCP client, or null once it has gone.
    McpReceive,
    McpSend {
        #[ts(type = "unknown")]
        message: &'a serde_json::Value,
    },
}

/// Which parts are users' own objects, for this call.
#[derive(Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Hosted {
    agents: bool,
    sessions: bool,
    contexts: bool,
    logs: bool,
    model: bool,
    is_traced: bool,
    is_cancellable: bool,
    is_cancelled: bool,
}

/// The built-in parts of a runner. One that is absent is always hosted.
#[derive(Clone)]
pub struct BuiltIn {
    pub stores: [Option<Arc<dyn Store>>; 4],
    pub vendors: Option<Arc<Vendors>>,
}

impl Hosted {
    /// Does `work` on behalf of the host, and passes the host's cancellation on to it.
    pub async fn serve<T, Work: Future<Output = Result<T>>>(
        self,
        runner: Arc<Runner>,
        built_in: BuiltIn,
        host: Host,
        work: impl FnOnce(Caller) -> Work,
    ) -> Result<T> {
        let shared = Arc::new(host.clone());
        let pick = |is_hosted: bool, own: Option<Arc<dyn Store>>| own.filter(|_| !is_hosted).unwrap_or(shared.clone());
        let [agents, sessions, contexts, logs] = built_in.stores;
        let cancel = CancellationToken::new();
        if self.is_cancelled {
            cancel.cancel();
        }
        let caller = Caller {
            runner,
            stores: Stores {
                agents: pick(self.agents, agents),
                sessions: pick(self.sessions, sessions),
                contexts: pick(self.contexts, contexts),
                logs: pick(self.logs, logs),
            },
            model: match built_in.vendors.filter(|_| !self.model) {
                Some(vendors) => Arc::new(vendors.reading(shared.clone())),
                None => shared.clone(),
            },
            tools: shared.clone(),
            observer: shared,
            is_traced: self.is_traced,
            cancel: cancel.clone(),
        };
        let mut work = pin!(work(caller));
        tokio::select! {
            biased;
            _ = host.call::<IgnoredAny>(&Request::Cancellation), if self.is_cancellable => cancel.cancel(),
            outcome = &mut work => return outcome,
        }
        work.await
    }
}

impl Observer for Host {
    fn tell(&self, notice: &Notice) {
        Host::tell(self, notice);
    }
}

#[async_trait]
impl Environment for Host {
    async fn variables(&self, names: [&str; 2]) -> [Option<String>; 2] {
        self.call(&Request::Variables { names }).await.unwrap_or_default()
    }
}

#[async_trait]
impl ToolHost for Host {
    async fn run(&self, call: &ToolUse<'_>) -> Result<ToolOutcome> {
        Ok(self.call(&Request::Tool { call }).await?)
    }

    async fn approve(&self, call: &ToolUse<'_>) -> Result<Option<bool>> {
        Ok(self.call(&Request::Approve { call }).await?)
    }

    async fn check_output(&self, check: &OutputCheck<'_>) -> Result<Vec<String>> {
        Ok(self.call(&Request::CheckOutput { check }).await?)
    }
}

#[async_trait]
impl Subject for Host {
    async fn invoke(&self, input: &str, context: Option<&str>) -> Result<Answer> {
        Ok(self.call(&Request::EvalInvoke { input, context }).await?)
    }

    async fn custom(
        &self,
        plugin: &str,
        output: &str,
        input: &str,
        value: &serde_json::Value,
    ) -> Result<Option<AssertionResult>> {
        Ok(self.call(&Request::EvalPlugin { plugin, output, input, value }).await?)
    }
}

async fn ask_provider(host: &Host, prompt: &Prompt, on_text: Option<OnText<'_>>) -> std::result::Result<Reply, Thrown> {
    static LAST_STREAM: AtomicU32 = AtomicU32::new(0);
    let Some(on_text) = on_text else { return host.call(&Request::Generate { prompt }).await };
    let stream = LAST_STREAM.fetch_add(1, Ordering::Relaxed);
    let mut text = String::new();
    let mut reply: Reply = if host.call(&Request::OpenStream { stream, prompt }).await? {
        while let Some(piece) = host.call::<Option<String>>(&Request::NextText { stream }).await? {
            on_text(&piece);
            text += &piece;
        }
        host.call(&Request::StreamResult { stream }).await?
    } else {
        host.call(&Request::Generate { prompt }).await?
    };
    if text.is_empty() {
        on_text(&reply.text);
    } else if reply.text.is_empty() {
        reply.text = text;
    }
    Ok(reply)
}

#[async_trait]
impl ModelProvider for Host {
    async fn generate(&self, prompt: &Prompt, on_text: Option<OnText<'_>>) -> Result<Reply> {
        ask_provider(self, prompt, on_text).await.map_err(|thrown| {
            if thrown.is_own == Some(true) {
                return thrown.into();
            }
            let (message, status) = (thrown.message.clone(), thrown.status.and_then(|it| it.try_into().ok()));
            prompt.model.failed(ModelFault {
                message,
                status,
                cause: Some(Box::new(thrown.into())),
                ..Default::default()
            })
        })
    }
}
