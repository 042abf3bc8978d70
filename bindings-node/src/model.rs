use crate::{
    agent::{proofread, read},
    data_error,
    tasks::Tasks,
};
use kit_agent::{
    AgentError,
    definition::ModelConfig,
    hosted::Request,
    memory::{summarize, trim_with_summary},
    model::{ModelProvider, OnText},
    providers::{ProviderSettings, Vendors},
    records::Message,
    retry::RetryConfig,
    spelling,
    trace::Notice,
};
use napi_derive::napi;
use serde::de::IgnoredAny;
use std::sync::Arc;

#[napi]
pub struct ModelVendors(Arc<Vendors>);

impl ModelVendors {
    pub(crate) fn shared(&self) -> Arc<Vendors> {
        self.0.clone()
    }
}

#[napi]
impl ModelVendors {
    /// Takes `ProviderSettings` by name.
    #[napi(constructor, catch_unwind)]
    pub fn new(providers: String) -> napi::Result<Self> {
        // The detail could quote a misplaced key.
        let invalid = |_| {
            data_error(AgentError::invalid("Each of `providers` must be { apiKey?, baseURL?, headers?, timeoutMs? }"))
        };
        let written = read(&providers).map_err(invalid)?;
        spelling::check_each::<ProviderSettings>("providers", &written).map_err(data_error)?;
        Ok(Self(Arc::new(read(&providers).map_err(invalid)?)))
    }

    /// Starts a task that takes a `ModelRequest` and gives a `GenerateTextResult`.
    #[napi(catch_unwind)]
    pub fn generate(&self, tasks: &mut Tasks, prompt: String, is_streamed: bool) -> u32 {
        let vendors = self.shared();
        tasks.start(|host| async move {
            let on_text = |text: &str| host.tell(&Notice::TextDelta { text });
            let provider = vendors.reading(Arc::new(host.clone()));
            provider.generate(&read(&prompt)?, is_streamed.then_some(&on_text as OnText)).await
        })
    }
}

/// Starts a task that asks for attempts until one succeeds.
#[napi(catch_unwind)]
pub fn retry(tasks: &mut Tasks, config: String) -> u32 {
    tasks.start(|host| async move {
        let attempt = || async { Ok(host.call::<IgnoredAny>(&Request::Attempt).await.map(drop)?) };
        let config: RetryConfig = proofread(&config, |it| spelling::check::<RetryConfig>("`config`", it))?;
        config.run(attempt, || true).await
    })
}

#[napi(catch_unwind)]
pub fn summarize_messages(tasks: &mut Tasks, messages: String, model: String) -> u32 {
    tasks.start(|host| async move {
        let model = proofread(&model, |it| spelling::check::<ModelConfig>("`modelConfig`", it))?;
        summarize(&read::<Vec<Message>>(&messages)?, &host, &model).await
    })
}

/// Starts a task that gives a summary or null, and the position of the first message that stays.
#[napi(catch_unwind)]
pub fn trim_history(tasks: &mut Tasks, messages: String, options: String) -> u32 {
    tasks
        .start(|host| async move { trim_with_summary(&read::<Vec<Message>>(&messages)?, read(&options)?, &host).await })
}
