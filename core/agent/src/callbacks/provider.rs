use super::request::Request;
use crate::{
    ModelFault, Result,
    definition::ModelConfig,
    model::{Delta, ModelProvider, OnDelta, Prompt, Reply},
    providers::{
        Environment, Provider, Vendors,
        ai_sdk::{self, AiSdkCall, Packages},
    },
};
use async_trait::async_trait;
use kit_host::{Host, Thrown};
use serde_json::Value;
use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

/// A runner's `providers`.
pub struct Providers {
    pub vendors: Arc<Vendors>,
    /// The names of those that are AI SDK providers, which the host holds.
    pub packages: Vec<String>,
}

/// Sends each call to a built-in vendor, or to one of the host's AI SDK models.
struct Router {
    providers: Arc<Providers>,
    vendors: Provider,
    host: Arc<Host>,
}

impl Providers {
    pub fn reading(self: Arc<Self>, host: Arc<Host>) -> impl ModelProvider {
        Router { vendors: self.vendors.clone().reading(host.clone()), providers: self, host }
    }
}

#[async_trait]
impl ModelProvider for Router {
    async fn generate(&self, prompt: &Prompt, on_delta: Option<OnDelta<'_>>) -> Result<Reply> {
        if prompt.model.object_id.is_some() || self.providers.packages.contains(&prompt.model.provider) {
            Box::pin(ai_sdk::generate(&*self.host, prompt, on_delta)).await
        } else {
            self.vendors.generate(prompt, on_delta).await
        }
    }
}

#[async_trait]
impl Packages for Host {
    async fn ask(&self, model: &ModelConfig, call: AiSdkCall) -> std::result::Result<Value, Thrown> {
        self.call(&Request::AiSdk { model, call }).await
    }
}

#[async_trait]
impl Environment for Host {
    async fn variables(&self, names: [&str; 2]) -> [Option<String>; 2] {
        self.call(&Request::Variables { names }).await.unwrap_or_default()
    }
}

async fn ask_provider(
    host: &Host,
    prompt: &Prompt,
    on_delta: Option<OnDelta<'_>>,
) -> std::result::Result<Reply, Thrown> {
    static LAST_STREAM: AtomicU32 = AtomicU32::new(0);
    let Some(on_delta) = on_delta else { return host.call(&Request::Generate { prompt }).await };
    let stream = LAST_STREAM.fetch_add(1, Ordering::Relaxed);
    let mut text = String::new();
    let mut reply: Reply = if host.call(&Request::OpenStream { stream, prompt }).await? {
        while let Some(piece) = host.call::<Option<String>>(&Request::NextText { stream }).await? {
            on_delta(Delta::Text { text: &piece });
            text += &piece;
        }
        host.call(&Request::StreamResult { stream }).await?
    } else {
        host.call(&Request::Generate { prompt }).await?
    };
    if text.is_empty() {
        on_delta(Delta::Text { text: &reply.text });
    } else if reply.text.is_empty() {
        reply.text = text;
    }
    Ok(reply)
}

#[async_trait]
impl ModelProvider for Host {
    async fn generate(&self, prompt: &Prompt, on_delta: Option<OnDelta<'_>>) -> Result<Reply> {
        ask_provider(self, prompt, on_delta).await.map_err(|thrown| {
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
