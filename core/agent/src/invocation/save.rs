//! Writes down how an invocation ended.

use super::{Invocation, InvokeResult, millis_since};
use crate::{
    Result,
    records::{ContextEntry, InvocationLog, Message, Role},
};
use indexmap::IndexSet;
use kit_common::time::Timestamp;
use std::time::Instant;

impl Invocation<'_> {
    pub(super) async fn save(self, answer: Result<(String, String)>, start: Instant) -> Result<InvokeResult> {
        let _saving = self.caller.runner.saving.read().await;
        let answer = match answer {
            Ok(answer) => self.remember(&answer.0).await.map(|()| answer),
            failure => failure,
        };
        let (usage, model, duration) = (self.models.usage(), self.models.label(), millis_since(start));
        let log = InvocationLog {
            id: self.id.clone(),
            agent_id: self.agent.id.clone(),
            session_id: self.options.session_id.clone(),
            input: self.input.into(),
            output: answer.as_ref().map(|(output, _)| output.clone()).unwrap_or_default(),
            tool_calls: self.tool_calls.clone(),
            usage,
            duration,
            model: model.clone(),
            error: answer.as_ref().err().map(ToString::to_string),
            timestamp: Timestamp::now().to_string(),
        };
        // A log that cannot be written is no reason to lose an answer.
        let _ = self.caller.stores.logs.put_log(log).await;
        let (output, finish_reason) = answer?;
        Ok(InvokeResult {
            output,
            invocation_id: self.id,
            tool_calls: self.tool_calls,
            usage,
            duration,
            model,
            finish_reason,
        })
    }

    async fn remember(&self, output: &str) -> Result<()> {
        let (stores, options) = (&self.caller.stores, self.options);
        if let Some(session_id) = &options.session_id {
            let question = Message {
                timestamp: self.started_at.to_string(),
                attachments: options.attachments.clone().filter(|all| !all.is_empty()),
                ..Message::new(Role::User, self.input.into())
            };
            let tool_calls = (!self.tool_calls.is_empty()).then(|| self.tool_calls.clone());
            let answer = Message { tool_calls, ..Message::new(Role::Assistant, output.into()) };
            stores.sessions.append(session_id, vec![question, answer], Some(&self.agent.id)).await?;
        }
        // A private conversation reaches a shared bucket only when its agent says so.
        if !output.is_empty() && self.agent.context_write.unwrap_or(options.session_id.is_none()) {
            for context_id in options.context_ids.iter().flatten().collect::<IndexSet<_>>() {
                let entry = ContextEntry {
                    context_id: context_id.clone(),
                    agent_id: self.agent.id.clone(),
                    invocation_id: self.id.clone(),
                    content: output.into(),
                    created_at: Timestamp::now().to_string(),
                };
                stores.contexts.add_context(entry).await?;
            }
        }
        Ok(())
    }
}
