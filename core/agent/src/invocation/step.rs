//! One step: a model call, and the tools that it asks for.

use super::{
    Invocation, millis_since,
    paused::{Decision, Decisions},
};
use crate::{
    AgentError, Result,
    content::{Part, ToolResult},
    model::{Delta, ModelMessage, OnDelta, Prompt, Reply, ToolCall},
    records::ToolCallRecord,
    tools::{Grant, ToolUse, refusal},
    trace::{Notice, Span, SpanResult, SpanStart, StartedCall},
};
use futures::{FutureExt, StreamExt, stream};
use indexmap::IndexMap;
use kit_util::json::is_deeper_than;
use serde_json::json;
use std::{
    sync::{OnceLock, atomic::Ordering::Relaxed},
    time::Instant,
};

/// JSON is read up to 128 levels deep, and a stored session or log adds its own around a call.
const MAX_NESTING: usize = 100;

fn failed_result(error: &AgentError) -> ToolResult {
    ToolResult::of_value(json!({ "error": error.to_string() }))
}

fn too_deep(what: &str) -> AgentError {
    AgentError::invalid(format!("{what} nested more than {MAX_NESTING} levels deep"))
}

fn cut_off(ToolCall { id, name, args, .. }: &ToolCall, start: Instant) -> ToolCallRecord {
    const ERROR: &str = "The run ended while this call was under way. It may have taken effect";
    let (output, duration) = (json!({ "error": ERROR }), millis_since(start));
    ToolCallRecord {
        id: id.clone(),
        name: name.clone(),
        input: args.clone(),
        output,
        duration,
        error: Some(ERROR.into()),
    }
}

/// Whether a call may run.
enum Leave {
    Given,
    ToAskFor,
    Refused(AgentError),
}

impl Invocation<'_> {
    pub(super) async fn ask_model(&self, prompt: &mut Prompt) -> Result<Reply> {
        let opening = SpanStart::ModelCall { model: &self.models.label(), step: self.step };
        let mut span = Span::start(self.caller.tracer(), self.span, opening);
        self.partial.lock().clear();
        let on_delta = |delta: Delta| {
            if let Delta::Text { text } = delta {
                self.partial.lock().push_str(text);
            }
            self.tell(Notice::Delta(delta));
        };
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

    /// Adds the records. Gives their results in the model's order, and the calls that wait for approval.
    pub(super) async fn run_tools(
        &mut self,
        calls: &[ToolCall],
        grants: &IndexMap<String, Grant>,
        decisions: &Decisions,
    ) -> Result<(Vec<ModelMessage>, Vec<ToolCall>)> {
        let (mut ready, mut waiting) = (Vec::new(), Vec::new());
        for call in calls {
            match self.leave_for(call, grants, decisions).await {
                Leave::ToAskFor if self.options.pause_for_approval == Some(true) => waiting.push(call.clone()),
                leave => ready.push((call, leave)),
            }
        }

        let concurrency = self.caller.runner.settings.max_tool_concurrency.map_or(8, usize::from);
        let (this, first, mut ending) = (&*self, self.tool_calls.len(), None);
        let progress: Vec<_> = ready.iter().map(|(call, _)| (*call, OnceLock::new())).collect();
        let mut finished: Vec<_> = ready.iter().map(|_| None).collect();
        let mut work = Vec::new();
        for (at, (call, leave)) in ready.into_iter().enumerate() {
            work.push(
                this.run_tool(call, leave, first + at, grants, &progress[at].1).map(move |outcome| (at, outcome)),
            );
        }
        let mut running = stream::iter(work).buffer_unordered(concurrency);
        while let Some((at, outcome)) = running.next().await {
            match outcome {
                Ok(result) => finished[at] = Some(result),
                Err(error) => ending = ending.or(Some(error)),
            }
            // After a cancellation the others end at once by themselves, and log that they did.
            if ending.is_some() && !self.caller.cancel.is_cancelled() {
                break;
            }
        }
        drop(running);

        let mut results = Vec::new();
        for (finished, (call, started)) in finished.into_iter().zip(progress) {
            match (finished, started.get()) {
                (Some((record, parts)), _) => {
                    results.push(ModelMessage::result_of(&record, parts));
                    self.tool_calls.push(record);
                }
                (None, Some(start)) => self.tool_calls.push(cut_off(call, *start)),
                (None, None) => {}
            }
        }
        ending.map_or(Ok((results, waiting)), Err)
    }

    fn use_of<'a>(&'a self, call: &'a ToolCall) -> ToolUse<'a> {
        ToolUse {
            id: &call.id,
            name: &call.name,
            input: &call.args,
            agent_id: &self.agent.id,
            invocation_id: &self.id,
            session_id: self.options.session_id.as_deref(),
            context_ids: self.options.context_ids.as_deref(),
            depth: self.options.depth.unwrap_or(0),
            position: None,
            span: None,
        }
    }

    async fn leave_for(&self, call: &ToolCall, grants: &IndexMap<String, Grant>, decisions: &Decisions) -> Leave {
        let ToolCall { id, name, args, malformed } = call;
        let grant = match (grants.get(name), malformed) {
            _ if is_deeper_than(args, MAX_NESTING) => return Leave::Refused(too_deep("The arguments are")),
            (None, _) => return Leave::Refused(AgentError::ToolNotFound { tool_name: name.clone(), cause: None }),
            (_, Some(why)) => {
                return Leave::Refused(AgentError::invalid(format!("The arguments are not valid JSON: {why}")));
            }
            (Some(grant), None) => grant,
        };
        match decisions.get(id) {
            Some(Decision::Plain(true) | Decision::Reasoned { approved: true, .. }) => Leave::Given,
            Some(Decision::Plain(false)) => Leave::Refused(refusal(name, None)),
            Some(Decision::Reasoned { reason, .. }) => Leave::Refused(refusal(name, reason.as_deref())),
            None => match self.caller.needs_approval(grant, &self.use_of(call)).await {
                Ok(true) => Leave::ToAskFor,
                Ok(false) => Leave::Given,
                Err(error) => Leave::Refused(error),
            },
        }
    }

    pub(super) fn tell_approval_request(&self, ToolCall { id, name, args, .. }: &ToolCall) {
        self.tell(Notice::ApprovalRequest {
            tool_call: StartedCall { id, name },
            input: args,
            invocation_id: &self.id,
        });
    }

    /// `started` is set once the tool's own work has begun.
    async fn run_tool(
        &self,
        call: &ToolCall,
        leave: Leave,
        position: usize,
        grants: &IndexMap<String, Grant>,
        started: &OnceLock<Instant>,
    ) -> Result<(ToolCallRecord, Vec<Part>)> {
        let ToolCall { id, name, args, .. } = call;
        let input = if is_deeper_than(args, MAX_NESTING) { json!({}) } else { args.clone() };
        self.tell(Notice::ToolCallStart { tool_call: StartedCall { id, name }, input: &input });
        let mut span =
            Span::start(self.caller.tracer(), self.span, SpanStart::ToolCall { tool_name: name, tool_call_id: id });
        let usage =
            ToolUse { position: (!self.options.is_nested).then_some(position), span: span.id, ..self.use_of(call) };
        let start = Instant::now();
        let outcome = async {
            match leave {
                Leave::Refused(error) => return Err(error),
                Leave::ToAskFor => {
                    self.tell_approval_request(call);
                    self.caller.ask_for_approval(&usage).await?;
                }
                Leave::Given if self.caller.cancel.is_cancelled() => return Err(AgentError::InvocationCancelled),
                Leave::Given => {}
            }
            started.get_or_init(|| start);
            self.has_unsaved_work.store(true, Relaxed);
            let result = self.caller.execute(&grants[name], &usage).await?;
            if is_deeper_than(&result.output, MAX_NESTING) { Err(too_deep("The result is")) } else { Ok(result) }
        };
        let (ToolResult { output, parts }, failure) = match outcome.await {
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
        let record = ToolCallRecord { id: id.clone(), name: name.clone(), input, output, duration, error };
        span.end(Some(SpanResult::ToolCall(&record)), failure.as_ref());
        self.tell(Notice::ToolCallEnd { tool_call: &record, position });
        Ok((record, parts))
    }
}
