//! Writes down how an invocation ended.
//!
//! No transaction spans two stores. So the buckets, whose entries can be removed again, are written first, and the
//! session last.

use super::{Answer, Invocation, InvokeResult, millis_since};
use crate::{
    AgentError, Result,
    records::{ContextEntry, InvocationLog, Message, Role},
    runner::STORE_TIMEOUT,
};
use futures::FutureExt;
use indexmap::IndexSet;
use kit_util::time::Timestamp;
use std::time::{Duration, Instant};
use tokio::time::{sleep, timeout};

/// How long a write may go on after a cancellation. One that is cut off may or may not have been stored.
const GRACE: Duration = Duration::from_millis(500);

impl Invocation<'_> {
    pub(super) async fn save(self, answer: Result<Answer>, start: Instant) -> Result<InvokeResult> {
        let _saving = self.caller.runner.saving.token();
        let answer = match answer {
            Ok(answer) => self.remember(&answer.output).await.map(|()| answer),
            failure => failure,
        };
        let (usage, model, duration) = (self.models.usage(), self.models.label(), millis_since(start));
        self.log(InvocationLog {
            id: self.id.clone(),
            agent_id: self.agent.id.clone(),
            session_id: self.options.session_id.clone(),
            input: self.input.into(),
            output: answer.as_ref().map(|answer| answer.output.clone()).unwrap_or_default(),
            tool_calls: self.tool_calls.clone(),
            usage,
            duration,
            model: model.clone(),
            error: answer.as_ref().err().map(ToString::to_string),
            timestamp: Timestamp::now().to_string(),
        })
        .await;
        let Answer { output, parsed, finish_reason } = answer?;
        Ok(InvokeResult {
            output,
            parsed,
            invocation_id: self.id,
            tool_calls: self.tool_calls,
            usage,
            duration,
            model,
            finish_reason,
        })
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

    /// A log that cannot be written is no reason to lose an answer.
    async fn log(&self, log: InvocationLog) {
        let logs = self.caller.stores.logs.clone();
        let mut write = async move { logs.put_log(log).await }.boxed();
        let problem = match self.briefly(&mut write).await {
            Some(Ok(())) => return,
            Some(Err(error)) => format!("was not written: {error}"),
            None => {
                self.caller.runner.saving.spawn(write);
                "may be lost: the store has not answered".into()
            }
        };
        self.caller.warn(&format!("The log of invocation {} {problem}", self.id));
    }

    async fn remember(&self, output: &str) -> Result<()> {
        let mut written = Vec::new();
        let outcome = async {
            for context_id in self.buckets_to_write(output) {
                self.add_to_bucket(context_id, output).await?;
                written.push(context_id);
            }
            self.append_turn(output).await
        }
        .await;
        if outcome.is_err() {
            futures::future::join_all(written.into_iter().map(|context_id| self.take_back(context_id))).await;
        }
        outcome
    }

    fn buckets_to_write(&self, output: &str) -> IndexSet<&str> {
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

    async fn append_turn(&self, output: &str) -> Result<()> {
        let Some(session_id) = &self.options.session_id else { return Ok(()) };
        let question = Message {
            timestamp: self.started_at.to_string(),
            attachments: self.options.attachments.clone().filter(|all| !all.is_empty()),
            ..Message::new(Role::User, self.input.into())
        };
        let tool_calls = (!self.tool_calls.is_empty()).then(|| self.tool_calls.clone());
        let answer = Message { tool_calls, ..Message::new(Role::Assistant, output.into()) };
        let append = self.caller.stores.sessions.append(session_id, vec![question, answer], Some(&self.agent.id));
        self.unless_abandoned(append).await?
    }
}
