use crate::{
    error::data_error,
    json::JsonString,
    tasks::{TaskId, Tasks},
};
use kit_agent::{
    AgentError,
    callbacks::{Providers, Request},
    definition::ModelConfig,
    memory::{Trim, Trimmed, summarize, trim_with_summary},
    model::{Delta, ModelProvider, OnDelta, Prompt, Reply},
    providers::{ProviderSettings, Vendors},
    records::Message,
    retry::RetryConfig,
    spelling,
    trace::Notice,
};
use kit_util::json;
use napi_derive::napi;
use serde::de::IgnoredAny;
use std::sync::Arc;

#[napi]
pub struct ModelVendors(Arc<Providers>);

impl ModelVendors {
    pub(crate) fn shared(&self) -> Arc<Providers> {
        self.0.clone()
    }
}

#[napi]
impl ModelVendors {
    /// `packages` names the AI SDK providers, which stay with the caller.
    #[napi(constructor, catch_unwind)]
    pub fn new(providers: JsonString<Vendors>, packages: Vec<String>) -> napi::Result<Self> {
        // The detail could quote a misplaced key.
        let invalid = |_| {
            let shape = r#"{ apiKey?, baseURL?, headers?, timeoutMs?, api?: "chat" | "responses" }"#;
            data_error(AgentError::invalid(format!("Each of `providers` must be {shape}")))
        };
        let written = json::read_javascript(providers.text()).map_err(invalid)?;
        spelling::check_each::<ProviderSettings>("providers", &written).map_err(data_error)?;
        Ok(Self(Arc::new(Providers { vendors: Arc::new(providers.parse().map_err(invalid)?), packages })))
    }

    #[napi(catch_unwind)]
    pub fn generate(&self, tasks: &mut Tasks, prompt: JsonString<Prompt>, is_streamed: bool) -> TaskId<Reply> {
        let vendors = self.shared();
        tasks.start(|host| async move {
            let on_delta = |delta: Delta| host.tell(&Notice::Delta(delta));
            let provider = vendors.reading(Arc::new(host.clone()));
            provider.generate(&prompt.read_for_agent()?, is_streamed.then_some(&on_delta as OnDelta)).await
        })
    }
}

/// Reads the `provider/name` that `field` holds.
#[napi(catch_unwind)]
pub fn model_named(text: String, field: String) -> napi::Result<JsonString<ModelConfig>> {
    let problem = || format!("`{field}` requires both 'provider' and 'name', as in \"openai/gpt-4o\", but is {text:?}");
    let model = ModelConfig::named(&text).ok_or_else(|| data_error(AgentError::invalid(problem())))?;
    Ok(JsonString::new(&model))
}

/// Starts a task that asks for attempts until one succeeds.
#[napi(catch_unwind)]
pub fn retry(tasks: &mut Tasks, config: JsonString<RetryConfig>) -> TaskId<()> {
    tasks.start(|host| async move {
        let attempt = || async { Ok(host.call::<IgnoredAny>(&Request::Attempt).await.map(drop)?) };
        let config = config.read_spell_checked(|it| spelling::check::<RetryConfig>("`config`", it))?;
        config.run(attempt, || true).await
    })
}

#[napi(catch_unwind)]
pub fn summarize_messages(
    tasks: &mut Tasks,
    messages: JsonString<Vec<Message>>,
    model: JsonString<ModelConfig>,
) -> TaskId<String> {
    tasks.start(|host| async move {
        let model = model.read_spell_checked(|it| spelling::check::<ModelConfig>("`modelConfig`", it))?;
        summarize(&messages.read_for_agent()?, &host, &model).await
    })
}

#[napi(catch_unwind)]
pub fn trim_history(
    tasks: &mut Tasks,
    messages: JsonString<Vec<Message>>,
    options: JsonString<Trim>,
) -> TaskId<Trimmed> {
    tasks.start(
        |host| async move { trim_with_summary(&messages.read_for_agent()?, options.read_for_agent()?, &host).await },
    )
}
