//! The one loop behind `invoke` and `stream`.

mod models;
mod output;
mod prompt;
mod save;
mod step;

use crate::{
    AgentError, Caller, Result,
    definition::{Agent, ModelConfig},
    model::{ModelMessage, OutputSchema, Prompt, finish},
    records::{Attachment, Role, TokenUsage, ToolCallRecord},
    trace::{Notice, Span, SpanResult, SpanStart},
};
use futures::{FutureExt, future::BoxFuture};
use kit_util::{id, time::Timestamp};
pub(crate) use models::Models;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{num::NonZeroU32, time::Instant};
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
    pub depth: Option<u32>,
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
}

pub fn new_invocation_id() -> String {
    id::short("inv")
}

fn millis_since(start: Instant) -> u64 {
    (start.elapsed().as_secs_f64() * 1000.0).round() as u64
}

struct Answer {
    output: String,
    parsed: Option<Value>,
    finish_reason: String,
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
}

impl Caller {
    pub fn invoke<'a>(
        &'a self,
        agent_id: &'a str,
        input: &'a str,
        options: InvokeOptions,
    ) -> BoxFuture<'a, Result<InvokeResult>> {
        async move {
            let (start, started_at) = (Instant::now(), Timestamp::now());
            let agent = self.agent(agent_id).await?;
            let (id, models) = (new_invocation_id(), Models::of_agent(self, &agent, options.model.as_ref()));
            let opening = SpanStart::Invoke {
                agent_id,
                invocation_id: &id,
                model: &models.label(),
                session_id: options.session_id.as_deref(),
                context_ids: options.context_ids.as_deref(),
                input,
            };
            let mut span = Span::start(self.tracer(), options.parent_span, opening);
            let (agent, options, tool_calls) = (&*agent, &options, Vec::new());
            let mut invocation = Invocation {
                caller: self,
                agent,
                input,
                options,
                id,
                models,
                span: span.id,
                started_at,
                step: 0,
                tool_calls,
            };

            let log_span = tracing::info_span!("invocation", agent = agent_id, id = invocation.id);
            let answer = invocation.run().instrument(log_span.clone()).await;
            let step_count = invocation.step;
            let outcome = invocation.save(answer, start).instrument(log_span.clone()).await;
            tracing::info!(parent: &log_span, steps = step_count, is_ok = outcome.is_ok(), "ended");
            span.end_with(&outcome, |InvokeResult { output, usage, duration, tool_calls, model, .. }| {
                let (usage, duration, tool_call_count) = (*usage, *duration, tool_calls.len());
                SpanResult::Invoke { output, usage, duration, tool_call_count, step_count, model }
            });
            outcome
        }
        .boxed()
    }
}

impl Invocation<'_> {
    fn tell(&self, notice: Notice) {
        if self.options.is_streamed {
            self.caller.observer.tell(&notice);
        }
    }

    async fn run(&mut self) -> Result<Answer> {
        let (caller, agent) = (self.caller, self.agent);
        let max_depth = caller.runner.settings.max_recursion_depth.unwrap_or(3);
        if self.options.depth.unwrap_or(0) > max_depth {
            return Err(AgentError::MaxRecursionDepth { agent_id: agent.id.clone(), max_depth });
        }
        // A schema that is not valid fails before any model call.
        agent.output_validator()?;
        let grants = caller.unless_cancelled(caller.grants(agent)).await?;
        let mut prompt = Prompt {
            messages: caller.unless_cancelled(self.opening_messages(&grants)).await?,
            tools: (!grants.is_empty()).then(|| grants.values().map(|grant| grant.tool.spec.clone()).collect()),
            output_schema: agent
                .output_schema
                .clone()
                .map(|schema| OutputSchema { name: format!("{}_output", agent.id), schema }),
            ..Prompt::default()
        };

        let max_steps = self.options.max_steps.map_or(10, NonZeroU32::get);
        loop {
            self.step += 1;
            let reply = self.ask_model(&mut prompt).await?;
            let Some(calls) = reply.tool_calls.filter(|calls| !calls.is_empty()) else {
                let reason = if reply.finish_reason.is_empty() { finish::STOP.into() } else { reply.finish_reason };
                return self.accept(reply.text, reason, &prompt.model).await;
            };
            if self.step == max_steps {
                return Err(AgentError::MaxStepsExceeded { agent_id: agent.id.clone(), max_steps });
            }
            let position = self.tool_calls.len();
            let results = self.run_tools(&calls, &grants).await?;
            let records = &self.tool_calls[position..];
            self.tell(Notice::StepComplete { step: self.step, tool_calls: records, position });
            let turn = ModelMessage::new(Role::Assistant, reply.text);
            prompt.messages.push(ModelMessage { tool_calls: Some(calls), provider_data: reply.provider_data, ..turn });
            prompt.messages.extend(results);
        }
    }
}
