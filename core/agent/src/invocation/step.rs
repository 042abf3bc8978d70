//! One step: a model call, and the tools that it asks for.

use super::{Invocation, millis_since};
use crate::{
    AgentError, Result,
    model::{OnText, Prompt, Reply, ToolCall},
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

impl Invocation<'_> {
    pub(super) async fn ask_model(&self, prompt: &mut Prompt) -> Result<Reply> {
        let opening = SpanStart::ModelCall { model: &self.models.label(), step: self.step };
        let mut span = Span::start(self.caller.tracer(), self.span, opening);
        let on_text = |text: &str| self.tell(Notice::TextDelta { text });
        let outcome = self.models.ask(prompt, self.options.is_streamed.then_some(&on_text as OnText)).await;
        let model = &self.models.label();
        span.end_with(&outcome, |reply| SpanResult::ModelCall {
            usage: reply.usage,
            finish_reason: &reply.finish_reason,
            tool_call_count: reply.tool_calls.as_ref().map_or(0, Vec::len),
            model,
        });
        outcome
    }

    /// Adds the records in the model's order. Those that finished are kept even if the chain ends.
    pub(super) async fn run_tools(&mut self, calls: &[ToolCall], grants: &IndexMap<String, Grant>) -> Result<()> {
        let concurrency = self.caller.runner.settings.max_tool_concurrency.map_or(8, usize::from);
        let (mut finished, mut ending) = (Vec::new(), None);
        let (this, first) = (&*self, self.tool_calls.len());
        let run = |at: usize| async move { (at, this.run_tool(&calls[at], first + at, grants).await) };
        let mut running = stream::iter(0..calls.len()).map(run).buffer_unordered(concurrency);
        while let Some((at, outcome)) = running.next().await {
            match outcome {
                Ok(record) => finished.push((at, record)),
                Err(error) => ending = ending.or(Some(error)),
            }
            // After a cancellation the others end at once by themselves, and log that they did.
            if ending.is_some() && !self.caller.cancel.is_cancelled() {
                break;
            }
        }
        drop(running);
        finished.sort_by_key(|(at, _)| *at);
        self.tool_calls.extend(finished.into_iter().map(|(_, record)| record));
        ending.map_or(Ok(()), Err)
    }

    async fn run_tool(
        &self,
        call: &ToolCall,
        position: usize,
        grants: &IndexMap<String, Grant>,
    ) -> Result<ToolCallRecord> {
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
        let storable =
            |output| if is_deeper_than(&output, MAX_NESTING) { Err(too_deep("The result is")) } else { Ok(output) };
        let (output, failure) = match outcome.and_then(storable) {
            Ok(output) => (output, None),
            Err(error) if error.ends_chain() => {
                span.end(None, Some(&error));
                return Err(error);
            }
            Err(AgentError::ToolExecutionError { cause, .. }) => (json!({ "error": cause.to_string() }), Some(*cause)),
            Err(error) => (json!({ "error": error.to_string() }), Some(error)),
        };
        let (duration, error) = (millis_since(start), failure.as_ref().map(ToString::to_string));
        let input = if is_input_too_deep { json!({}) } else { args.clone() };
        let record = ToolCallRecord { id: id.clone(), name: name.clone(), input, output, duration, error };
        span.end(Some(SpanResult::ToolCall(&record)), failure.as_ref());
        self.tell(Notice::ToolCallEnd { tool_call: &record, position });
        Ok(record)
    }
}
