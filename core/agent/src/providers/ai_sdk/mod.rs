//! Language models of the AI SDK's packages, by versions 2 to 4 of its specification. The host only makes the calls.

mod package;
mod reply;
mod request;

use super::{
    adapt::Adapted,
    draft::{Draft, Parsed, vendor_fault},
};
use crate::{
    ModelFault, Result,
    definition::ModelConfig,
    model::{Delta, OnDelta, Prompt, Reply},
    retry::{asked_retry, asked_wait},
};
use async_trait::async_trait;
use kit_host::Thrown;
use kit_util::{http, text::clip};
use package::Package;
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
    is_retryable: Option<bool>,
    headers: HashMap<String, String>,
    secrets: Vec<String>,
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
        let header = |name: &str| self.headers.get(name).map(String::as_str);
        // Packages call every other status final, though the user may have listed it in `retryableStatuses`.
        let verdict =
            self.is_retryable.filter(|is_retryable| *is_retryable || matches!(fault.status, Some(429 | 500..)));
        ModelFault {
            message: clip(&message, 2000).into(),
            retry_after_ms: asked_wait(header).or(fault.retry_after_ms),
            should_retry: asked_retry(header).or(verdict),
            is_transient: verdict == Some(true),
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
    let adapted = Adapted::for_any_vendor(prompt);
    let live = on_delta.map(|on_delta| {
        let adapted = &adapted;
        move |delta: Delta| adapted.show(delta, on_delta)
    });
    let exchange = Exchange { host, model: &prompt.model };
    let draft = exchange.run(&adapted.prompt, live.as_ref().map(|live| live as OnDelta)).await;
    let reply = adapted.restore(draft.map_err(|fault| prompt.model.failed(fault))?.finish());
    if let Some(on_delta) = on_delta {
        adapted.show_held(&reply, on_delta);
    }
    Ok(reply)
}
