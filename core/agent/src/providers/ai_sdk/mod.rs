//! Language models of the AI SDK's packages, by versions 2 to 4 of its specification. The host only makes the calls.

mod reply;
mod request;

use super::{
    adapt::{Adapted, wire_name},
    draft::{Draft, Parsed, vendor_fault},
    openai,
};
use crate::{
    ModelFault, Result,
    definition::ModelConfig,
    model::{Delta, OnDelta, Prompt, Reply},
    retry::asked_wait,
};
use async_trait::async_trait;
use kit_host::Thrown;
use kit_util::{http, text::clip};
use regex::{Captures, Regex};
use reply::Reading;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use std::{
    collections::HashMap,
    sync::{
        LazyLock,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
};
use ts_rs::TS;

/// The host's objects. A call is answered with `{ value }`, or with `{ failure }`.
#[async_trait]
pub trait Packages: Sync {
    async fn ask(&self, model: &ModelConfig, call: AiSdkCall) -> std::result::Result<Value, Thrown>;
}

#[derive(Serialize, TS)]
#[serde(tag = "method", rename_all = "camelCase")]
pub enum AiSdkCall {
    Describe,
    Generate {
        #[ts(type = "object")]
        options: Value,
    },
    OpenStream {
        stream: u32,
        #[ts(type = "object")]
        options: Value,
    },
    /// Its value is null at the end.
    NextPart {
        stream: u32,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Answer<T> {
    Value(T),
    Failure(Failure),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Failure {
    /// Its `message`, and the vendor's `type` and `code`.
    error: Value,
    status: Option<u16>,
    is_retryable: bool,
    headers: HashMap<String, String>,
    secrets: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Package {
    specification_version: String,
    /// Such as `azure.responses`.
    provider: String,
    model_id: String,
}

impl Package {
    fn is_any_of(&self, vendors: &[&str]) -> bool {
        vendors.iter().any(|vendor| self.provider.contains(vendor))
    }

    /// Reasoning is signed for one model, so only that one gets it back.
    fn label(&self) -> String {
        format!("{}/{}", self.provider, self.model_id)
    }
}

/// A package may hide its credentials from us, and a refusal of them may quote them.
fn without_tokens(message: &str, model: &ModelConfig) -> String {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\w+/=-]{16,}").expect("a fixed pattern"));
    let mask = |word: &Captures| {
        let is_token = word[0].contains(|c: char| c.is_ascii_digit()) && !model.name.contains(&word[0]);
        if is_token { "[redacted]".to_owned() } else { word[0].to_owned() }
    };
    WORD.replace_all(message, mask).into()
}

impl Failure {
    fn into_fault(self, model: &ModelConfig) -> ModelFault {
        let fault = vendor_fault(&self.error, self.status);
        let mut message = http::redact(fault.message, self.secrets.iter().map(String::as_str));
        if matches!(fault.status, None | Some(401 | 403)) {
            message = without_tokens(&message, model);
        }
        ModelFault {
            message: clip(&message, 2000).into(),
            retry_after_ms: asked_wait(|name| self.headers.get(name).map(String::as_str)).or(fault.retry_after_ms),
            is_transient: self.is_retryable,
            ..fault
        }
    }
}

struct Exchange<'a> {
    host: &'a dyn Packages,
    model: &'a ModelConfig,
}

impl Exchange<'_> {
    async fn ask<T: DeserializeOwned>(&self, call: AiSdkCall) -> Parsed<T> {
        let answer = self.host.ask(self.model, call).await.map_err(ModelFault::new)?;
        let unreadable = |why| ModelFault::new(format!("the model's answer cannot be read: {why}"));
        match serde_json::from_value(answer).map_err(unreadable)? {
            Answer::Value(value) => Ok(value),
            Answer::Failure(failure) => Err(failure.into_fault(self.model)),
        }
    }

    async fn stream(&self, options: Value, reading: &mut Reading<'_>, on_delta: OnDelta<'_>) -> Parsed {
        static LAST_STREAM: AtomicU32 = AtomicU32::new(0);
        let stream = LAST_STREAM.fetch_add(1, Relaxed);
        self.ask::<()>(AiSdkCall::OpenStream { stream, options }).await?;
        while let Some(part) = self.ask(AiSdkCall::NextPart { stream }).await? {
            reading.add_stream_part(part, on_delta);
        }
        if reading.has_finished() { Ok(()) } else { Err(ModelFault::transient("the stream was cut short")) }
    }

    async fn run(&self, prompt: &Prompt, on_delta: Option<OnDelta<'_>>) -> Parsed<Draft> {
        let package: Package = self.ask(AiSdkCall::Describe).await?;
        let options = request::call_options(prompt, &package);
        let mut reading = Reading::new(&package);
        match on_delta {
            None => reading.add_whole(self.ask(AiSdkCall::Generate { options }).await?),
            Some(on_delta) => {
                let streamed = self.stream(options, &mut reading, on_delta).await;
                let partial_text = || Some(reading.text()).filter(|text| !text.is_empty());
                streamed.map_err(|fault| ModelFault { partial_text: partial_text(), ..fault })?;
            }
        }
        Ok(reading.into_draft())
    }
}

pub async fn generate(host: &dyn Packages, prompt: &Prompt, on_delta: Option<OnDelta<'_>>) -> Result<Reply> {
    // Each package has its own way to structured output, so only what holds for all vendors is adapted.
    let adapted = Adapted::new(prompt, openai::VENDOR.format);
    let holds_text = adapted.rewrites_output();
    let show = |delta: Delta| match (on_delta, delta) {
        (Some(on_delta), Delta::ToolInput { id, name, text }) => {
            let tool = prompt.tools().iter().find(|tool| wire_name(&tool.name, 64) == name);
            on_delta(Delta::ToolInput { id, name: tool.map_or(name, |tool| &tool.name), text });
        }
        (_, Delta::Text { .. }) if holds_text => {}
        (Some(on_delta), delta) => on_delta(delta),
        (None, _) => {}
    };
    let exchange = Exchange { host, model: &prompt.model };
    let draft = exchange.run(&adapted.prompt, on_delta.map(|_| &show as OnDelta)).await;
    let reply = adapted.restore(draft.map_err(|fault| prompt.model.failed(fault))?.finish());
    if let Some(on_delta) = on_delta.filter(|_| holds_text) {
        on_delta(Delta::Text { text: &reply.text });
    }
    Ok(reply)
}
