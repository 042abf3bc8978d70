//! One step: a model call, and the tools that it asks for.

use super::{Invocation, millis_since};
use crate::{
    AgentError, Result,
    content::{Part, ToolResult},
    model::{Delta, ModelMessage, OnDelta, Prompt, Reply, ToolCall},
    records::ToolCallRecord,
    tools::{Grant, ToolUse},
    trace::{Notice, Span, SpanResult, SpanStart, StartedCall},
};
use futures::{StreamExt, stream};
use indexmap::IndexMap;
use kit_util::json::is_deeper_than;
use serde_json::json;
use std::time::Instant;

/// JSON is read up to 128 levels deep, and a stored session or log adds its own around a call.
const MAX_NESTING: usize = 100;

fn failed_result(error: &AgentError) -> ToolResult {
    ToolResult::of_value(json!({ "error": error.to_string() }))
}

impl Invocation<'_> {
    pub(super) async fn ask_model(&self, prompt: &mut Prompt) -> Result<Reply> {
        let opening = SpanStart::ModelCall { model: &self.models.label(), step: self.step };
        let mut span = Span::start(self.caller.tracer(), self.span, opening);
        let on_delta = |delta: Delta| self.tell(Notice::Delta(delta));
        let outcome = self.models.ask(prompt, self.options.is_streamed.then_some(&on_delta as OnDelta)).await;
        let model = &self.models.label();
        let (step, usage) = (self.step, outcome.as_ref().ok().map(|reply| reply.usage.total_tokens));
        tracing::debug!(step, model, tokens = usage, is_ok = outcome.is_ok(), "called the model");
        span.end_with(&outcome, |reply| SpanResult::ModelCall {
            usage: reply.usage,
            finish_reason: &reply.finish_reason,
            tool_call_count: reply.tool_calls.as_ref().map_or(0, Vec::len),
            model,
        });
        outcome
    }

    /// Adds the records, and gives their results, in the model's order. Those that finished are kept even if the chain ends.
    pub(super) async fn run_tools(
        &mut self,
        calls: &[ToolCall],
        grants: &IndexMap<String, Grant>,
    ) -> Result<Vec<ModelMessage>> {
        let concurrency = self.caller.runner.settings.max_tool_concurrency.map_or(8, usize::from);
        let (mut finished, mut ending) = (Vec::new(), None);
        let (this, first) = (&*self, self.tool_calls.len());
        let run = |at: usize| async move { (at, this.run_tool(&calls[at], first + at, grants).await) };
        let mut running = stream::iter(0..calls.len()).map(run).buffer_unordered(concurrency);
        while let Some((at, outcome)) = running.next().await {
            match outcome {
                Ok(result) => finished.push((at, result)),
                Err(error) => ending = ending.or(Some(error)),
            }
            // After a cancellation the others end at once by themselves, and log that they did.
            if ending.is_some() && !self.caller.cancel.is_cancelled() {
                break;
            }
        }
        drop(running);
        finished.sort_by_key(|(at, _)| *at);
        let mut results = Vec::new();
        for (_, (record, parts)) in finished {
            results.push(ModelMessage::result_of(&record, parts));
            self.tool_calls.push(record);
        }
        ending.map_or(Ok(results), Err)
    }

    async fn run_tool(
        &self,
        call: &ToolCall,
        position: usize,
        grants: &IndexMap<String, Grant>,
    ) -> Result<(ToolCallRecord, Vec<Part>)> {
        let ToolCall { id, name, args, malformed } = call;
        self.tell(Notice::ToolCallStart { tool_call: StartedCall { id, name } });
        let mut span =
            Span::start(self.caller.tracer(), self.span, SpanStart::ToolCall { tool_name: name, tool_call_id: id });
        let usage = ToolUse {
            id,
            name,
            input: args,
            agent_id: &self.agent.id,
            invocation_id: &self.id,
            session_id: self.options.session_id.as_deref(),
            context_ids: self.options.context_ids.as_deref(),
            depth: self.options.depth.unwrap_or(0),
            position: (!self.options.is_nested).then_some(position),
            span: span.id,
        };
        let start = Instant::now();
        let too_deep = |what: &str| AgentError::invalid(format!("{what} nested more than {MAX_NESTING} levels deep"));
        let is_input_too_deep = is_deeper_than(args, MAX_NESTING);
        let outcome = match (grants.get(name), malformed) {
            _ if is_input_too_deep => Err(too_deep("The arguments are")),
            (None, _) => Err(AgentError::ToolNotFound { tool_name: name.clone(), cause: None }),
            (_, Some(why)) => Err(AgentError::invalid(format!("The arguments are not valid JSON: {why}"))),
            (Some(grant), None) => self.caller.execute(grant, &usage).await,
        };
        let storable = |result: ToolResult| {
            if is_deeper_than(&result.output, MAX_NESTING) { Err(too_deep("The result is")) } else { Ok(result) }
        };
        let (ToolResult { output, parts }, failure) = match outcome.and_then(storable) {
            Ok(result) => (result, None),
            Err(error) if error.ends_chain() => {
                span.end(None, Some(&error));
                return Err(error);
            }
            Err(AgentError::ToolExecutionError { cause: Some(cause), .. }) => (failed_result(&cause), Some(*cause)),
            Err(error) => (failed_result(&error), Some(error)),
        };
        let (duration, error) = (millis_since(start), failure.as_ref().map(ToString::to_string));
        // Any other name is the model's own text.
        let tool = grants.contains_key(name).then_some(name.as_str());
        tracing::debug!(tool, duration_ms = duration, is_ok = error.is_none(), "called a tool");
        let input = if is_input_too_deep { json!({}) } else { args.clone() };
        let record = ToolCallRecord { id: id.clone(), name: name.clone(), input, output, duration, error };
        span.end(Some(SpanResult::ToolCall(&record)), failure.as_ref());
        self.tell(Notice::ToolCallEnd { tool_call: &record, position });
        Ok((record, parts))
    }
}
