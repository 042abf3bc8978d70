//! Calls an agent's models: with defaults, retries, and fallbacks.

use crate::{
    AgentError, Caller, Result,
    definition::{Agent, ModelConfig},
    meter::Meter,
    model::{Delta, ModelProvider, OnDelta, Prompt, Reply},
    providers::refuses_temperature,
    records::TokenUsage,
};
use async_trait::async_trait;
use parking_lot::Mutex;
use std::{
    collections::VecDeque,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

#[derive(Clone)]
struct Candidate {
    model: ModelConfig,
    has_default_temperature: bool,
}

/// A model that has failed is not tried again in the same invocation.
pub struct Models<'a> {
    caller: &'a Caller,
    candidates: Mutex<VecDeque<Candidate>>,
    usage: Mutex<TokenUsage>,
    pub meter: Meter,
}

fn is_temperature_refusal(error: &AgentError) -> bool {
    matches!(error, AgentError::ModelError { fault, .. } if fault.status == Some(400) && fault.message.contains("temperature"))
}

impl<'a> Models<'a> {
    pub fn of_agent(caller: &'a Caller, agent: &Agent, chosen: Option<&ModelConfig>) -> Self {
        Self::new(caller, chosen.or(agent.model.as_ref()), agent.fallback_models.as_deref().unwrap_or_default())
    }

    pub fn new(caller: &'a Caller, first: Option<&ModelConfig>, fallbacks: &[ModelConfig]) -> Self {
        let defaults = caller.runner.settings.defaults.clone().unwrap_or_default();
        let with_defaults = |model: &ModelConfig| {
            let default_temperature =
                defaults.temperature.filter(|_| model.temperature.is_none() && !refuses_temperature(model));
            let (temperature, max_tokens) =
                (model.temperature.or(default_temperature), model.max_tokens.or(defaults.max_tokens));
            Candidate {
                model: ModelConfig { temperature, max_tokens, ..model.clone() },
                has_default_temperature: default_temperature.is_some(),
            }
        };
        let models = first.or(defaults.model.as_ref()).into_iter().chain(fallbacks);
        Self {
            caller,
            candidates: Mutex::new(models.map(with_defaults).collect()),
            usage: Mutex::default(),
            meter: caller.new_meter(),
        }
    }

    pub fn label(&self) -> String {
        self.candidates.lock().front().map(|it| it.model.to_string()).unwrap_or_default()
    }

    pub fn usage(&self) -> TokenUsage {
        *self.usage.lock()
    }

    pub fn charge(&self, usage: TokenUsage, cost: Option<f64>) {
        *self.usage.lock() += usage;
        self.meter.add(cost);
    }

    /// Sets the prompt's model to the one that answered. Text that was shown cannot be taken back, so it ends all tries.
    pub async fn ask(&self, prompt: &mut Prompt, on_delta: Option<OnDelta<'_>>) -> Result<Reply> {
        let has_streamed = AtomicBool::new(false);
        let stream = |delta: Delta| {
            if let Some(on_delta) = on_delta.filter(|_| !delta.is_empty()) {
                has_streamed.fetch_or(matches!(delta, Delta::Text { .. }), Relaxed);
                on_delta(delta);
            }
        };
        let retry = self.caller.runner.settings.retry.clone().unwrap_or_default();
        loop {
            let missing = || AgentError::invalid("The agent requires a 'model', or the runner a `defaults.model`");
            let candidate = self.candidates.lock().front().cloned().ok_or_else(missing)?;
            prompt.model = candidate.model;
            let attempt = || self.caller.model.generate(prompt, on_delta.map(|_| &stream as OnDelta));
            let error = match self.caller.unless_cancelled(retry.run(attempt, || !has_streamed.load(Relaxed))).await {
                Ok(reply) => {
                    self.charge(reply.usage, self.caller.price(&prompt.model, reply.usage));
                    return Ok(reply);
                }
                Err(error) if error.ends_chain() || has_streamed.load(Relaxed) => return Err(error),
                Err(error) => error,
            };
            let mut candidates = self.candidates.lock();
            if candidate.has_default_temperature && is_temperature_refusal(&error) {
                let model = ModelConfig { temperature: None, ..prompt.model.clone() };
                candidates[0] = Candidate { model, has_default_temperature: false };
            } else if candidates.len() > 1 {
                tracing::warn!(failed = %prompt.model, "falling back to the next model");
                candidates.pop_front();
            } else {
                return Err(error);
            }
        }
    }
}

/// For side calls, such as summaries. The prompt's own model is ignored.
#[async_trait]
impl ModelProvider for Models<'_> {
    async fn generate(&self, prompt: &Prompt, on_delta: Option<OnDelta<'_>>) -> Result<Reply> {
        self.ask(&mut prompt.clone(), on_delta).await
    }
}
