//! Writes down how an invocation ended.
//!
//! No transaction spans two stores. So the buckets, whose entries can be removed again, are written first, and the
//! session last.

use super::{Answer, Invocation, InvokeResult, millis_since, paused::Pause, sent};
use crate::{
    AgentError, Result,
    model::{Prompt, ToolCall},
    records::{ContextEntry, InvocationLog, LogDetails, Message, MessageDetails, Role},
    runner::STORE_TIMEOUT,
    trace::Notice,
};
use futures::{FutureExt, future::BoxFuture};
use indexmap::IndexSet;
use kit_util::time::Timestamp;
use std::{
    sync::atomic::Ordering::Relaxed,
    time::{Duration, Instant},
};
use tokio::time::{sleep, timeout};

/// How long a write may go on after a cancellation. One that is cut off may or may not have been stored.
const GRACE: Duration = Duration::from_millis(500);

impl<'a> Invocation<'a> {
    pub(super) async fn save(mut self, answer: Result<Answer>, prompt: Prompt, start: Instant) -> Result<InvokeResult> {
        let (caller, session_id) = (self.caller, self.options.session_id.as_deref());
        let _saving = caller.runner.saving.token();
        let saved = match &answer {
            Ok(answer) if answer.waiting.is_empty() => self.remember(&answer.output).await,
            Ok(answer) => self.pause(&prompt, &answer.waiting, self.earlier_ms + millis_since(start)).await,
            Err(error) => self.remember_failure(error).map(Ok).await,
        };
        let answer = saved.and(answer);
        let (usage, model, cost) = (self.models.usage(), self.models.label(), self.models.meter.total());
        let duration = self.earlier_ms + millis_since(start);
        let is_logged = caller.runner.settings.log_messages != Some(false) && !prompt.messages.is_empty();
        let messages = is_logged.then(|| sent::for_log(prompt.messages));
        let log = InvocationLog {
            id: self.id.clone(),
            agent_id: self.agent.id.clone(),
            session_id: session_id.map(Into::into),
            input: self.input.into(),
            output: answer.as_ref().map_or_else(|error| self.partial_output(error), |answer| answer.output.clone()),
            tool_calls: self.tool_calls.clone(),
            usage,
            duration,
            model: model.clone(),
            error: answer.as_ref().err().map(ToString::to_string),
            timestamp: Timestamp::now().to_string(),
            details: LogDetails { cost, parent_id: self.options.parent_id.clone(), messages },
        };
        let logs = caller.stores.logs.clone();
        self.write_anyway("The log", async move { logs.put_log(log).await }.boxed()).await;

        if answer.is_err() && !self.options.is_nested {
            caller.observer.tell(&Notice::Failing { invocation_id: &self.id, tool_calls: &self.tool_calls, cost });
        }
        let Answer { output, parsed, finish_reason, waiting } = answer?;
        waiting.iter().for_each(|call| self.tell_approval_request(call));
        let pause = (!waiting.is_empty()).then(|| Pause::new(&self.id, session_id, waiting));
        let (invocation_id, tool_calls) = (self.id, self.tool_calls);
        Ok(InvokeResult {
            output,
            parsed,
            invocation_id,
            tool_calls,
            usage,
            duration,
            model,
            finish_reason,
            cost,
            pause,
        })
    }

    fn partial_output(&self, error: &AgentError) -> String {
        let of_vendor =
            if let AgentError::ModelError { fault, .. } = error { fault.partial_text.clone() } else { None };
        of_vendor.unwrap_or_else(|| self.partial.lock().clone())
    }

    async fn pause(&mut self, prompt: &Prompt, waiting: &[ToolCall], duration: u64) -> Result<()> {
        if let Err(error) = self.unless_abandoned(self.store_pause(prompt, waiting, duration)).await.flatten() {
            self.remember_failure(&error).await;
            return Err(error);
        }
        let appended = self.append_turn("", true).await;
        if appended.is_err() {
            self.briefly(self.caller.drop_pause(&self.id, self.options.session_id.as_deref())).await;
        }
        appended
    }

    /// A model that forgot a tool's work would do it again. Any other failed turn is left out, to be asked anew.
    async fn remember_failure(&self, error: &AgentError) {
        let has_news = self.has_unsaved_work.load(Relaxed) || self.saved_calls.is_some();
        if let Some(append) =
            has_news.then(|| self.appending(&self.partial_output(error), Some(error), false)).flatten()
        {
            self.write_anyway("The failed turn", append).await;
        }
    }

    /// Waits for a write until the caller cancels or the runner's shutdown stops waiting.
    async fn unless_abandoned<T>(&self, write: impl Future<Output = T>) -> Result<T> {
        let abandoned = async {
            let reason = tokio::select! {
                () = self.caller.cancel.cancelled() => AgentError::InvocationCancelled,
                () = self.caller.runner.abandon.cancelled() => {
                    AgentError::store("The store had not answered when the runner shut down")
                }
            };
            sleep(GRACE).await;
            reason
        };
        tokio::select! {
            biased;
            outcome = write => Ok(outcome),
            reason = abandoned => Err(reason),
        }
    }

    /// For a write that cannot change the outcome, and so must not hold it back. None if the store gave no answer.
    async fn briefly(&self, write: impl Future<Output = Result<()>>) -> Option<Result<()>> {
        self.unless_abandoned(timeout(STORE_TIMEOUT, write)).await.ok()?.ok()
    }

    /// For a write whose failure must not replace the outcome.
    async fn write_anyway(&self, subject: &str, mut write: BoxFuture<'static, Result<()>>) {
        let problem = match self.briefly(&mut write).await {
            Some(Ok(())) => return,
            Some(Err(error)) => format!("was not written: {error}"),
            None => {
                self.caller.runner.saving.spawn(write);
                "may be lost: the store has not answered".into()
            }
        };
        self.caller.warn(&format!("{subject} of invocation {} {problem}", self.id));
    }

    async fn remember(&mut self, output: &str) -> Result<()> {
        let (mut written, mut outcome) = (Vec::new(), Ok(()));
        for context_id in self.buckets_to_write(output) {
            outcome = self.add_to_bucket(context_id, output).await;
            if let Err(error) = &outcome {
                self.remember_failure(error).await;
                break;
            }
            written.push(context_id);
        }
        if outcome.is_ok() {
            outcome = self.append_turn(output, false).await;
        }
        if outcome.is_err() {
            futures::future::join_all(written.into_iter().map(|context_id| self.take_back(context_id))).await;
        }
        outcome
    }

    fn buckets_to_write(&self, output: &str) -> IndexSet<&'a str> {
        // A private conversation reaches a shared bucket only when its agent says so.
        let is_shared = !output.is_empty() && self.agent.context_write.unwrap_or(self.options.session_id.is_none());
        self.options.context_ids.iter().flatten().filter(|_| is_shared).map(String::as_str).collect()
    }

    async fn add_to_bucket(&self, context_id: &str, output: &str) -> Result<()> {
        let entry = ContextEntry {
            context_id: context_id.into(),
            agent_id: self.agent.id.clone(),
            invocation_id: self.id.clone(),
            content: output.into(),
            created_at: Timestamp::now().to_string(),
        };
        self.unless_abandoned(self.caller.stores.contexts.add_context(entry)).await?
    }

    async fn take_back(&self, context_id: &str) {
        let why = match self.briefly(self.caller.stores.contexts.remove_context(context_id, &self.id)).await {
            Some(Ok(())) => return,
            Some(Err(error)) => error.to_string(),
            None => "The store has not answered".into(),
        };
        self.caller.warn(&format!("Bucket \"{context_id}\" keeps the output of failed invocation {}. {why}", self.id));
    }

    /// `goes_on` is for the part of a turn that comes before its end.
    pub(super) async fn append_turn(&mut self, output: &str, goes_on: bool) -> Result<()> {
        if let Some(append) = self.appending(output, None, goes_on) {
            self.unless_abandoned(append).await??;
        }
        self.saved_calls = Some(self.tool_calls.len());
        Ok(())
    }

    /// The write of what the session lacks of this turn. None if there is no session.
    fn appending(
        &self,
        output: &str,
        error: Option<&AgentError>,
        goes_on: bool,
    ) -> Option<BoxFuture<'static, Result<()>>> {
        let (options, session_id) = (self.options, self.options.session_id.clone()?);
        let question = self.saved_calls.is_none().then(|| Message {
            timestamp: self.started_at.to_string(),
            attachments: options.attachments.clone().filter(|all| !all.is_empty()),
            details: MessageDetails {
                id: options.message_id.clone(),
                replaces: self.replaces.then_some(true),
                ..MessageDetails::default()
            },
            ..Message::new(Role::User, self.input.into())
        });
        let calls = &self.tool_calls[self.saved_calls.unwrap_or(0)..];
        let answer = Message {
            tool_calls: (!calls.is_empty()).then(|| calls.into()),
            details: MessageDetails {
                invocation_id: (goes_on || question.is_none()).then(|| self.id.clone()),
                error: error.map(ToString::to_string),
                ..MessageDetails::default()
            },
            ..Message::new(Role::Assistant, output.into())
        };
        let (sessions, agent_id) = (self.caller.stores.sessions.clone(), self.agent.id.clone());
        let messages = question.into_iter().chain([answer]).collect();
        Some(async move { sessions.append(&session_id, messages, Some(&agent_id)).await }.boxed())
    }
}
