//! The built-in provider. Each vendor's format is a pair of converters; `transport` does the talking.

mod adapt;
mod anthropic;
mod draft;
mod google;
mod openai;
mod schemas;
mod transport;
mod turns;

use crate::{
    AgentError, ModelFault, Result,
    definition::ModelConfig,
    model::{ModelProvider, OnText, Prompt, Reply},
};
use adapt::Adapted;
use async_trait::async_trait;
use draft::Draft;
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;
use std::{
    collections::HashMap,
    num::NonZeroU32,
    sync::{Arc, LazyLock},
    time::Duration,
};
use transport::Endpoint;
use ts_rs::TS;

type Parsed<T = ()> = std::result::Result<T, ModelFault>;

/// A vendor's wire format.
trait Format: Sync {
    /// The segments that follow the base URL, and a query.
    fn path(&self, model: &str, is_streamed: bool) -> (Vec<String>, Option<&'static str>);
    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)>;
    fn body(&self, prompt: &Prompt, is_streamed: bool) -> Value;
    fn read_reply(&self, json: &str, draft: &mut Draft) -> Parsed;
    fn read_event(&self, data: &str, draft: &mut Draft) -> Parsed;
}

#[derive(Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ProviderSettings {
    api_key: Option<String>,
    /// With the version segment, such as `/v1`.
    #[serde(rename = "baseURL")]
    base_url: Option<String>,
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
}

impl Vendors {
    pub fn reading(self: Arc<Self>, environment: Arc<dyn Environment>) -> Provider {
        Provider { vendors: self, environment }
    }
}

/// Models known to refuse a temperature. Any other that does is found out by its answer.
pub fn refuses_temperature(model: &ModelConfig) -> bool {
    static REASONING: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(o\d|gpt-[5-9])").expect("a fixed pattern"));
    match model.provider.as_str() {
        "openai" => REASONING.is_match(&model.name) && !model.name.contains("-chat"),
        "anthropic" => anthropic::refuses_temperature(model),
        _ => false,
    }
}

impl Provider {
    async fn endpoint(&self, model: &ModelConfig) -> Result<Endpoint> {
        let given =
            |text: &Option<String>| text.as_deref().map(str::trim).filter(|it| !it.is_empty()).map(String::from);
        let none = ProviderSettings::default();
        let settings = self.vendors.0.get(&model.provider).and_then(Option::as_ref).unwrap_or(&none);
        let (mut key, mut base_url) = (given(&settings.api_key), given(&settings.base_url));
        let (format, vendor): (&dyn Format, _) = match model.provider.as_str() {
            "openai" => (&openai::OpenAi { is_vendor: true }, Some(("OPENAI", "https://api.openai.com/v1"))),
            "anthropic" => (&anthropic::Anthropic, Some(("ANTHROPIC", "https://api.anthropic.com/v1"))),
            "google" => {
                (&google::Google, Some(("GOOGLE_GENERATIVE_AI", "https://generativelanguage.googleapis.com/v1beta")))
            }
            _ => (&openai::OpenAi { is_vendor: false }, None),
        };
        if let Some((prefix, default_url)) = vendor {
            let names = [format!("{prefix}_API_KEY"), format!("{prefix}_BASE_URL")];
            let [own_key, own_url] = self.environment.variables([&names[0], &names[1]]).await;
            base_url = base_url.or(given(&own_url)).or(Some(default_url.into()));
            let advice = || format!("no API key: set {}, or `providers.{}.apiKey`", names[0], model.provider);
            key = Some(key.or(given(&own_key)).ok_or_else(|| model.failed(ModelFault::new(advice())))?);
        }
        Ok(Endpoint {
            format,
            base_url: base_url.ok_or_else(|| AgentError::ProviderNotFound { provider: model.provider.clone() })?,
            key,
            headers: settings.headers.clone().unwrap_or_default(),
            patience: Duration::from_millis(settings.timeout_ms.map_or(300_000, NonZeroU32::get).into()),
        })
    }
}

#[async_trait]
impl ModelProvider for Provider {
    async fn generate(&self, prompt: &Prompt, on_text: Option<OnText<'_>>) -> Result<Reply> {
        let endpoint = self.endpoint(&prompt.model).await?;
        let adapted = Adapted::new(prompt);
        // Output that must be unwrapped is shown only once it is whole.
        let live = on_text.filter(|_| !adapted.rewrites_output());
        let draft = endpoint.exchange(&adapted.prompt, live).await;
        let reply = adapted.restore(draft.map_err(|fault| prompt.model.failed(endpoint.redact(fault)))?.finish());
        if let Some(on_text) = on_text.filter(|_| live.is_none()) {
            on_text(&reply.text);
        }
        Ok(reply)
    }
}
