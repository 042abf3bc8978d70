//! The one loop behind `invoke` and `stream`.

mod models;
mod output;
mod pause;
mod paused;
mod prompt;
mod save;
mod sent;
mod step;

use crate::{
    AgentError, Caller, Result,
    definition::{Agent, ModelConfig},
    model::{ModelMessage, OutputSchema, Prompt, ToolCall, finish},
    records::{Attachment, Role, TokenUsage, ToolCallRecord},
    trace::{Notice, Span, SpanResult, SpanStart},
};
use futures::{FutureExt, future::BoxFuture};
use kit_util::{id, time::Timestamp};
pub(crate) use models::Models;
use parking_lot::Mutex;
pub use paused::{Conversation, Resumption};
use paused::{Decisions, Pause, Resumed};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{num::NonZeroU32, sync::atomic::AtomicBool, time::Instant};
use tracing::Instrument;
use ts_rs::TS;

#[derive(Default, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
#[ts(optional_fields, rename = "InvokeSettings")]
pub struct InvokeOptions {
    pub session_id: Option<String>,
    pub context_ids: Option<Vec<String>>,
    pub extra_context: Option<String>,
    pub attachments: Option<Vec<Attachment>>,
    /// In place of the agent's own.
    pub model: Option<ModelConfig>,
    pub max_steps: Option<NonZeroU32>,
    pub pause_for_approval: Option<bool>,
    pub message_id: Option<String>,
    pub regenerate: Option<bool>,
    pub depth: Option<u32>,
    pub parent_id: Option<String>,
    /// Whether the observer is told of text and tool calls as they come.
    pub is_streamed: bool,
    #[serde(skip)]
    pub parent_span: Option<u32>,
    /// Started by the engine, for an agent that is another's tool.
    #[serde(skip)]
    pub is_nested: bool,
}

#[derive(Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct InvokeResult {
    pub output: String,
    /// The value that `output` holds, for an agent with an `outputSchema`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, type = "unknown")]
    pub parsed: Option<Value>,
    pub invocation_id: String,
    pub tool_calls: Vec<ToolCallRecord>,
    pub usage: TokenUsage,
    pub duration: u64,
    /// `<provider>/<name>` of the model that answered.
    pub model: String,
    pub finish_reason: String,
    /// With that of the agents that it called. Absent unless every model had a price.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub cost: Option<f64>,
    /// Set if the run waits for approval, and so has no answer yet.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub pause: Option<Pause>,
}

pub fn new_invocation_id() -> String {
    id::short("inv")
}

fn millis_since(start: Instant) -> u64 {
    (start.elapsed().as_secs_f64() * 1000.0).round() as u64
}

#[derive(Default)]
struct Answer {
    output: String,
    parsed: Option<Value>,
    finish_reason: String,
    /// The calls that it has paused for.
    waiting: Vec<ToolCall>,
}

struct Invocation<'a> {
    caller: &'a Caller,
    agent: &'a Agent,
    input: &'a str,
    options: &'a InvokeOptions,
    id: String,
    models: Models<'a>,
    span: Option<u32>,
    started_at: Timestamp,
    step: u32,
    tool_calls: Vec<ToolCallRecord>,
    /// Whether a tool has been started that the session does not know of.
    has_unsaved_work: AtomicBool,
    /// Set once the session has the question: how many of the calls it has too.
    saved_calls: Option<usize>,
    /// Whether its question takes the place of an earlier one.
    replaces: bool,
    /// The time that it took before it paused.
    earlier_ms: u64,
    /// What has been streamed of the latest reply.
    partial: Mutex<String>,
}

impl Caller {
    pub fn invoke<'a>(
        &'a self,
        agent_id: &'a str,
        input: &'a str,
        options: InvokeOptions,
    ) -> BoxFuture<'a, Result<InvokeResult>> {
        async move { self.conduct(&*self.agent(agent_id).await?, input, &options, None).await }.boxed()
    }

    async fn conduct(
        &self,
        agent: &Agent,
        input: &str,
        options: &InvokeOptions,
        resumed: Option<Resumed>,
    ) -> Result<InvokeResult> {
        let start = Instant::now();
        let id = resumed.as_ref().map_or_else(new_invocation_id, |resumed| resumed.invocation_id.clone());
        let models = Models::of_agent(self, agent, options.model.as_ref());
        let has_prices = self.runner.settings.prices.is_some();
        let _account = has_prices.then(|| self.runner.meters.open(&id, options.parent_id.as_deref(), &models.meter));
        let opening = SpanStart::Invoke {
            agent_id: &agent.id,
            agent_name: &agent.name,
            invocation_id: &id,
            model: &models.label(),
            session_id: options.session_id.as_deref(),
            context_ids: options.context_ids.as_deref(),
            input,
        };
        let mut span = Span::start(self.tracer(), options.parent_span, opening);
        let mut invocation = Invocation {
            caller: self,
            agent,
            input,
            options,
            id,
            models,
            span: span.id,
            started_at: Timestamp::now(),
            step: 0,
            tool_calls: Vec::new(),
            has_unsaved_work: AtomicBool::new(false),
            saved_calls: None,
            replaces: false,
            earlier_ms: 0,
            partial: Mutex::default(),
        };

        let log_span = tracing::info_span!("invocation", agent = agent.id, id = invocation.id);
        let mut prompt = Prompt::default();
        let answer = invocation.run(&mut prompt, resumed).instrument(log_span.clone()).await;
        let step_count = invocation.step;
        let outcome = invocation.save(answer, prompt, start).instrument(log_span.clone()).await;
        tracing::info!(parent: &log_span, steps = step_count, is_ok = outcome.is_ok(), "ended");
        span.end_with(&outcome, |InvokeResult { output, usage, duration, tool_calls, model, .. }| {
            let (usage, duration, tool_call_count) = (*usage, *duration, tool_calls.len());
            SpanResult::Invoke { output, usage, duration, tool_call_count, step_count, model }
        });
        outcome
    }
}

impl Invocation<'_> {
    fn tell(&self, notice: Notice) {
        if self.options.is_streamed {
            self.caller.observer.tell(&notice);
        }
    }

    fn tell_step(&self, position: usize) {
        self.tell(Notice::StepComplete { step: self.step, tool_calls: &self.tool_calls[position..], position });
    }

    async fn run(&mut self, prompt: &mut Prompt, resumed: Option<Resumed>) -> Result<Answer> {
        let (caller, agent) = (self.caller, self.agent);
        let max_depth = caller.runner.settings.max_recursion_depth.unwrap_or(3);
        if self.options.depth.unwrap_or(0) > max_depth {
            return Err(AgentError::MaxRecursionDepth { agent_id: agent.id.clone(), max_depth });
        }
        let grants = match resumed {
            Some(resumed) => self.take_up(prompt, resumed).await?,
            None => {
                // A schema that is not valid fails before any model call.
                agent.output_validator()?;
                let grants = caller.unless_cancelled(caller.grants(agent)).await?;
                (prompt.messages, self.replaces) = caller.unless_cancelled(self.opening_messages(&grants)).await?;
                grants
            }
        };
        if prompt.tools.is_none() && !grants.is_empty() {
            prompt.tools = Some(grants.values().map(|grant| grant.tool.spec.clone()).collect());
        }
        let output_schema = |schema| OutputSchema { name: format!("{}_output", agent.id), schema };
        prompt.output_schema = agent.output_schema.clone().map(output_schema);

        let max_steps = self.options.max_steps.map_or(10, NonZeroU32::get);
        loop {
            self.step += 1;
            let reply = self.ask_model(prompt).await?;
            let Some(calls) = reply.tool_calls.filter(|calls| !calls.is_empty()) else {
                let reason = if reply.finish_reason.is_empty() { finish::STOP.into() } else { reply.finish_reason };
                return self.accept(reply.text, reason, &prompt.model).await;
            };
            if self.step >= max_steps {
                return Err(AgentError::MaxStepsExceeded { agent_id: agent.id.clone(), max_steps });
            }
            let position = self.tool_calls.len();
            let (results, waiting) = self.run_tools(&calls, &grants, &Decisions::new()).await?;
            let output = if waiting.is_empty() { String::new() } else { reply.text.clone() };
            let turn = ModelMessage::new(Role::Assistant, reply.text);
            prompt.messages.push(ModelMessage { tool_calls: Some(calls), provider_data: reply.provider_data, ..turn });
            prompt.messages.extend(results);
            if !waiting.is_empty() {
                return Ok(Answer { output, parsed: None, finish_reason: finish::APPROVAL.into(), waiting });
            }
            self.tell_step(position);
        }
    }
}
