//! A run that waits for approval lies in its session's state, from where any process may take it up, once.

use super::{
    Invocation, InvokeOptions, InvokeResult,
    paused::{Conversation, Pause, Paused, Resumed, Resumption},
};
use crate::{
    AgentError, Caller, Result,
    memory::Thread,
    model::{Prompt, ToolCall},
    records::Role,
    tools::Grant,
};
use futures::{FutureExt, future::BoxFuture};
use indexmap::{IndexMap, IndexSet};
use kit_util::json;

/// The session and the key of a run's state. A run with no session stands in for one.
fn address<'a>(invocation_id: &'a str, session_id: Option<&'a str>) -> (&'a str, String) {
    (session_id.unwrap_or(invocation_id), format!("pause:{invocation_id}"))
}

impl Caller {
    async fn paused(&self, invocation_id: &str, session_id: Option<&str>) -> Result<Option<Paused>> {
        let (owner, key) = address(invocation_id, session_id);
        let stored = self.unless_cancelled(self.stores.sessions.state(owner, &key)).await?;
        let damaged = |why| AgentError::store(format!("The paused run {invocation_id} is damaged: {why}"));
        stored.map(|text| json::read_javascript(&text).map_err(damaged)).transpose()
    }

    /// Boxed, so that the loop is compiled here and not again in each crate that calls it.
    pub fn resume(&self, resumption: Resumption, options: InvokeOptions) -> BoxFuture<'_, Result<InvokeResult>> {
        self.win_and_conduct(resumption, options).boxed()
    }

    /// All that may fail for a passing reason comes before the run is taken, so that it can be resumed again.
    async fn win_and_conduct(
        &self,
        Resumption { invocation_id, decisions }: Resumption,
        options: InvokeOptions,
    ) -> Result<InvokeResult> {
        let (id, session_id) = (&invocation_id, options.session_id.as_deref());
        let gone = || AgentError::NotPaused { invocation_id: id.clone() };
        let paused = self.paused(id, session_id).await?.ok_or_else(gone)?;
        if let Some(ToolCall { id, name, .. }) = paused.waiting.iter().find(|call| !decisions.contains_key(&call.id)) {
            return Err(AgentError::invalid(format!("There is no decision on the call \"{id}\" of \"{name}\"")));
        }
        if let Some(model) = paused.model.as_ref().filter(|it| it.object_id.is_some() && options.model.is_none()) {
            let problem = format!("The run was given {model} as an object, which is not stored. Pass `model` again");
            return Err(AgentError::invalid(problem));
        }
        let agent = self.agent(&paused.agent_id).await?;
        let grants = self.unless_cancelled(self.grants(&agent)).await?;
        let (owner, key) = address(id, session_id);
        if !self.stores.sessions.delete_state(owner, &key).await? {
            return Err(gone());
        }

        let options = InvokeOptions {
            context_ids: paused.context_ids.clone(),
            parent_id: paused.parent_id.clone(),
            model: options.model.or_else(|| paused.model.clone()),
            max_steps: options.max_steps.or(paused.max_steps),
            pause_for_approval: Some(true),
            ..options
        };
        let input = paused.input.clone();
        self.conduct(&agent, &input, &options, Some(Resumed { invocation_id, paused, decisions, grants })).await
    }

    pub async fn conversation(&self, session_id: &str) -> Result<Conversation> {
        let messages = Thread::of(self.stores.sessions.messages(session_id, None).await?).messages;
        let unanswered = messages.iter().filter(|message| message.content.is_empty());
        let mut pauses = Vec::new();
        for id in unanswered.filter_map(|message| message.details.invocation_id.as_deref()).collect::<IndexSet<_>>() {
            let paused = self.paused(id, Some(session_id)).await?;
            pauses.extend(paused.map(|paused| Pause::new(id, Some(session_id), paused.waiting)));
        }
        Ok(Conversation { messages, pauses })
    }

    pub(super) async fn drop_pause(&self, invocation_id: &str, session_id: Option<&str>) -> Result<()> {
        let (owner, key) = address(invocation_id, session_id);
        self.stores.sessions.delete_state(owner, &key).await.map(drop)
    }
}

impl Invocation<'_> {
    pub(super) async fn store_pause(&self, prompt: &Prompt, waiting: &[ToolCall], duration: u64) -> Result<()> {
        let options = self.options;
        let paused = Paused {
            agent_id: self.agent.id.clone(),
            input: self.input.into(),
            context_ids: options.context_ids.clone(),
            model: options.model.clone(),
            max_steps: options.max_steps,
            parent_id: options.parent_id.clone(),
            step: self.step,
            messages: prompt.messages.clone(),
            tools: prompt.tools.clone(),
            waiting: waiting.into(),
            tool_calls: self.tool_calls.clone(),
            usage: self.models.usage(),
            cost: self.models.meter.total(),
            duration,
        };
        let (owner, key) = address(&self.id, options.session_id.as_deref());
        self.caller.stores.sessions.put_state(owner, &key, json::to_string(&paused)).await
    }

    /// Finishes the step that it paused in.
    pub(super) async fn take_up(&mut self, prompt: &mut Prompt, resumed: Resumed) -> Result<IndexMap<String, Grant>> {
        let Resumed { paused, decisions, grants, .. } = resumed;
        self.models.charge(paused.usage, paused.cost);
        (self.step, self.earlier_ms, self.saved_calls) = (paused.step, paused.duration, Some(paused.tool_calls.len()));
        (self.tool_calls, prompt.messages, prompt.tools) = (paused.tool_calls, paused.messages, paused.tools);
        let first_result = prompt.messages.iter().rposition(|it| it.role != Role::Tool).map_or(0, |at| at + 1);
        let position = self.tool_calls.len().saturating_sub(prompt.messages.len() - first_result);

        prompt.messages.extend(self.run_tools(&paused.waiting, &grants, &decisions).await?.0);
        // Some vendors match results to calls by their order.
        if let ([.., reply], results) = prompt.messages.split_at_mut(first_result) {
            results.sort_by_key(|it| reply.calls().iter().position(|call| Some(&call.id) == it.tool_call_id.as_ref()));
        }
        // What a person has approved is on record even if this process dies now.
        self.append_turn("", true).await?;
        self.tell_step(position);
        Ok(grants)
    }
}
