//! The messages that an invocation starts with.

use super::Invocation;
use crate::{
    AgentError, Result,
    content::{Part, is_base64, parts_of_mcp_output},
    markup::Tags,
    memory::{Bucket, is_summary},
    model::{ModelMessage, ToolCall},
    records::{Message, Role, ToolCallRecord},
    tools::{Grant, Kind},
};
use indexmap::IndexMap;

const UNFINISHED: &str = "(This turn did not finish.)";

static OUR_TAGS: Tags = Tags::new("context|entry|extra-context");

fn attribute(text: &str) -> String {
    text.replace('"', "&quot;").replace('<', "&lt;").replace('>', "&gt;")
}

fn bucket_element(Bucket { id, entries }: &Bucket) -> String {
    let entries = entries.iter().map(|entry| {
        let (agent, time) = (attribute(&entry.agent_id), attribute(&entry.created_at));
        format!("<entry agent=\"{agent}\" time=\"{time}\">\n{}\n</entry>\n", OUR_TAGS.inert(&entry.content))
    });
    format!("<context id=\"{}\">\n{}</context>", attribute(id), entries.collect::<String>())
}

/// Only the output is stored. An MCP tool's may hold images.
fn stored_result(record: &ToolCallRecord, grant: &Grant) -> ModelMessage {
    let parts = match grant.tool.kind {
        Kind::Mcp(_) => parts_of_mcp_output(&record.output),
        _ => vec![Part::of_value(&record.output)],
    };
    ModelMessage::result_of(record, parts)
}

/// A call is never sent without its result, nor a result without its call.
fn add_stored(message: Message, grants: &IndexMap<String, Grant>, into: &mut Vec<ModelMessage>) {
    match message.role {
        Role::User => into
            .push(ModelMessage { attachments: message.attachments, ..ModelMessage::new(Role::User, message.content) }),
        Role::System if is_summary(&message) => into.push(ModelMessage::new(Role::System, message.content)),
        Role::System | Role::Tool => {}
        Role::Assistant => {
            let has_calls = add_calls(message.tool_calls.as_deref().unwrap_or_default(), grants, into);
            let is_unfinished = message.details.error.is_some() || message.details.invocation_id.is_some();
            match message.content.is_empty() {
                // Some vendors refuse a question that follows a tool's result.
                true if is_unfinished => into.push(ModelMessage::new(Role::Assistant, UNFINISHED)),
                true if has_calls => {}
                _ => into.push(ModelMessage::new(Role::Assistant, message.content)),
            }
        }
    }
}

/// Tells whether any was of a tool that the agent has.
fn add_calls(records: &[ToolCallRecord], grants: &IndexMap<String, Grant>, into: &mut Vec<ModelMessage>) -> bool {
    let records: Vec<_> = records.iter().filter(|it| grants.contains_key(&it.name)).collect();
    if !records.is_empty() {
        let call = |it: &&ToolCallRecord| ToolCall {
            id: it.id.clone(),
            name: it.name.clone(),
            args: it.input.clone(),
            malformed: None,
        };
        let tool_calls = Some(records.iter().map(call).collect());
        into.push(ModelMessage { tool_calls, ..ModelMessage::new(Role::Assistant, "") });
        into.extend(records.iter().map(|record| stored_result(record, &grants[&record.name])));
    }
    !records.is_empty()
}

impl Invocation<'_> {
    /// Also tells whether the question replaces one in the session.
    pub(super) async fn opening_messages(&self, grants: &IndexMap<String, Grant>) -> Result<(Vec<ModelMessage>, bool)> {
        let (agent, options) = (self.agent, self.options);
        if let Some(at) = options.attachments.iter().flatten().position(|it| !is_base64(&it.data)) {
            return Err(AgentError::invalid(format!("`attachments[{at}].data` must be bytes or base64 text")));
        }

        let mut system = vec![agent.system_prompt.clone()];
        if let Some(examples) = agent.examples.as_ref().filter(|all| !all.is_empty()) {
            system.push("## Examples".into());
            system.extend(examples.iter().map(|it| format!("User: {}\nAssistant: {}", it.input, it.output)));
        }
        let buckets = self.caller.buckets(options.context_ids.as_deref().unwrap_or_default(), &self.models).await?;
        system.extend(buckets.iter().filter(|bucket| !bucket.entries.is_empty()).map(bucket_element));
        let extra = options.extra_context.as_deref().filter(|text| !text.is_empty());
        system.extend(extra.map(|text| format!("<extra-context>\n{}\n</extra-context>", OUR_TAGS.inert(text))));

        let mut messages = vec![ModelMessage::new(Role::System, system.join("\n\n"))];
        let replaced = match (options.regenerate, options.message_id.as_deref()) {
            (Some(true), None) => {
                return Err(AgentError::invalid("`regenerate` needs the `messageId` of the question"));
            }
            (regenerate, id) => id.filter(|_| regenerate == Some(true)),
        };
        let (thread, replaces) = match &options.session_id {
            Some(session_id) => self.caller.history(session_id, replaced, &self.models).await?,
            None => Default::default(),
        };
        thread.messages.into_iter().for_each(|message| add_stored(message, grants, &mut messages));
        let template = agent.user_prompt_template.as_deref().filter(|text| !text.is_empty());
        let question = template.map_or_else(|| self.input.into(), |template| template.replace("{{input}}", self.input));
        let attachments = options.attachments.clone().filter(|all| !all.is_empty());
        messages.push(ModelMessage { attachments, ..ModelMessage::new(Role::User, question) });
        add_calls(&thread.carried, grants, &mut messages);
        Ok((messages, replaces))
    }
}
