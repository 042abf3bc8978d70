//! The built-in provider. Each vendor's file converts to and from its format, and `transport` makes the request.

mod adapt;
pub mod ai_sdk;
mod anthropic;
mod draft;
mod google;
mod openai;
mod options;
mod schemas;
mod transport;
mod turns;
mod vendor;

use crate::{
    AgentError, ModelFault, Result,
    definition::ModelConfig,
    model::{Delta, ModelProvider, OnDelta, Prompt, Reply},
    records::Role,
};
use adapt::Adapted;
use async_trait::async_trait;
use parking_lot::Mutex;
use serde::Deserialize;
use std::{collections::HashMap, num::NonZeroU32, sync::Arc, time::Duration};
use transport::{Endpoint, bad_url};
use ts_rs::TS;
use url::Url;
use vendor::{OpenAiApi, Route, Vendor};

/// A provider of any other name is taken for a server that is compatible with OpenAI's.
static VENDORS: &[Vendor] = &[openai::VENDOR, anthropic::VENDOR, google::VENDOR];

fn vendor_of(model: &ModelConfig) -> Option<&'static Vendor> {
    VENDORS.iter().find(|vendor| vendor.name == model.provider)
}

#[derive(Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ProviderSettings {
    api_key: Option<String>,
    /// With the version segment, such as `/v1`.
    #[serde(rename = "baseURL")]
    base_url: Option<String>,
    /// For OpenAI and compatible servers. Default: `responses` at OpenAI's own address, and `chat` elsewhere.
    #[ts(optional, type = "\"chat\" | \"responses\"")]
    api: Option<OpenAiApi>,
    #[ts(optional, type = "Record<string, string>")]
    headers: Option<HashMap<String, String>>,
    /// How long a call may hear nothing. Default: 300000.
    timeout_ms: Option<NonZeroU32>,
}

#[async_trait]
pub trait Environment: Send + Sync {
    async fn variables(&self, names: [&str; 2]) -> [Option<String>; 2];
}

#[derive(Default, Deserialize)]
pub struct Vendors(HashMap<String, Option<ProviderSettings>>);

pub struct Provider {
    vendors: Arc<Vendors>,
    environment: Arc<dyn Environment>,
    /// By provider, as read for the first step of the latest turn. Its later steps need not ask the host again.
    latest: Mutex<HashMap<String, Access>>,
}

#[derive(Clone)]
struct Access {
    base_url: Url,
    key: Option<String>,
}

impl Vendors {
    pub fn reading(self: Arc<Self>, environment: Arc<dyn Environment>) -> Provider {
        Provider { vendors: self, environment, latest: Mutex::default() }
    }
}

/// Models known to refuse a temperature. Any other that does is found out by its answer.
pub fn refuses_temperature(model: &ModelConfig) -> bool {
    vendor_of(model).is_some_and(|vendor| (vendor.refuses_temperature)(model))
}

impl Provider {
    async fn read_access(&self, model: &ModelConfig, settings: &ProviderSettings) -> Result<Access> {
        let given =
            |text: &Option<String>| text.as_deref().map(str::trim).filter(|it| !it.is_empty()).map(String::from);
        let (mut key, mut base_url) = (given(&settings.api_key), given(&settings.base_url));
        let vendor = vendor_of(model);
        if let Some(Vendor { variable_prefix: prefix, default_url, .. }) = vendor {
            let names = [format!("{prefix}_API_KEY"), format!("{prefix}_BASE_URL")];
            let [own_key, own_url] = self.environment.variables([&names[0], &names[1]]).await;
            base_url = base_url.or(given(&own_url)).or(Some((*default_url).into()));
            let advice = || format!("no API key: set {}, or `providers.{}.apiKey`", names[0], model.provider);
            key = Some(key.or(given(&own_key)).ok_or_else(|| model.failed(ModelFault::new(advice())))?);
        }
        if settings.api.is_some() && vendor.is_some_and(|vendor| vendor.name != openai::VENDOR.name) {
            let problem = format!("`providers.{}.api` is only for OpenAI and compatible servers", model.provider);
            return Err(model.failed(ModelFault::new(problem)));
        }
        let base_url = base_url.ok_or_else(|| AgentError::ProviderNotFound { provider: model.provider.clone() })?;
        let access = Access { base_url: Url::parse(&base_url).map_err(|_| model.failed(bad_url()))?, key };
        self.latest.lock().insert(model.provider.clone(), access.clone());
        Ok(access)
    }

    async fn endpoint(&self, prompt: &Prompt) -> Result<Endpoint> {
        let (model, none) = (&prompt.model, ProviderSettings::default());
        let settings = self.vendors.0.get(&model.provider).and_then(Option::as_ref).unwrap_or(&none);
        let is_later_step = prompt.messages.last().is_some_and(|last| last.role == Role::Tool);
        let known = self.latest.lock().get(&model.provider).filter(|_| is_later_step).cloned();
        let Access { base_url, key } = match known {
            Some(access) => access,
            None => self.read_access(model, settings).await?,
        };
        let route = Route { model, host: base_url.host_str().unwrap_or_default(), api: settings.api };
        Ok(Endpoint {
            format: (vendor_of(model).unwrap_or(&openai::VENDOR).format)(&route),
            base_url,
            key,
            headers: settings.headers.clone().unwrap_or_default(),
            idle_timeout: Duration::from_millis(settings.timeout_ms.map_or(300_000, NonZeroU32::get).into()),
        })
    }
}

#[async_trait]
impl ModelProvider for Provider {
    async fn generate(&self, prompt: &Prompt, on_delta: Option<OnDelta<'_>>) -> Result<Reply> {
        let endpoint = self.endpoint(prompt).await?;
        let adapted = Adapted::new(prompt, &*endpoint.format);
        let live = on_delta.map(|on_delta| {
            let adapted = &adapted;
            move |delta: Delta| adapted.show(delta, on_delta)
        });
        let outcome = endpoint.turn(&adapted.prompt, live.as_ref().map(|live| live as OnDelta)).await;
        let draft = outcome.map_err(|fault| prompt.model.failed(endpoint.redact(fault)))?;
        let reply = adapted.restore(draft.finish());
        if let Some(on_delta) = on_delta {
            adapted.show_held(&reply, on_delta);
        }
        Ok(reply)
    }
}

#[cfg(test)]
mod samples;
