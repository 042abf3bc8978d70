use super::{
    fitting, is_summary, summarize,
    summary::{default_keep_recent, summary_message},
    tokens,
};
use crate::{
    Caller, Result,
    config::SessionStrategy,
    model::ModelProvider,
    records::{Message, Role},
};
use indexmap::IndexMap;
use parking_lot::Mutex;
use std::hash::{DefaultHasher, Hash, Hasher};

const MAX_REMEMBERED: usize = 10_000;

#[derive(Clone)]
struct Summary {
    text: String,
    covered: usize,
    /// Of the messages covered, so that a session that was deleted and begun anew does not inherit it.
    fingerprint: u64,
}

/// Each session's latest summary, which the next turn extends.
#[derive(Default)]
pub struct Summaries(Mutex<IndexMap<String, Summary>>);

fn fingerprint(messages: &[Message]) -> u64 {
    let mut hasher = DefaultHasher::new();
    messages.iter().for_each(|message| (message.role, &message.content).hash(&mut hasher));
    hasher.finish()
}

impl Summaries {
    async fn of(&self, session_id: &str, older: &[Message], models: &dyn ModelProvider) -> Result<String> {
        let known = self.0.lock().get(session_id).cloned();
        let known =
            known.filter(|it| older.get(..it.covered).is_some_and(|covered| fingerprint(covered) == it.fingerprint));
        let source = match known {
            Some(known) if known.covered == older.len() => return Ok(known.text),
            Some(known) => [&[summary_message(&known.text)], &older[known.covered..]].concat(),
            None => older.into(),
        };
        let text = summarize(&source, models, &Default::default()).await?;
        let mut summaries = self.0.lock();
        summaries.insert(
            session_id.into(),
            Summary { text: text.clone(), covered: older.len(), fingerprint: fingerprint(older) },
        );
        if summaries.len() > MAX_REMEMBERED {
            summaries.drain(..MAX_REMEMBERED / 10);
        }
        Ok(text)
    }
}

fn cost(message: &Message) -> usize {
    let calls = message.tool_calls.iter().flatten();
    tokens(&message.content) + calls.map(|call| tokens(&format!("{}{}", call.input, call.output))).sum::<usize>()
}

impl Caller {
    pub(crate) async fn history(&self, session_id: &str, models: &dyn ModelProvider) -> Result<Vec<Message>> {
        let config = self.runner.settings.session.unwrap_or_default();
        let (strategy, max_messages) = (config.strategy.unwrap_or_default(), config.max_messages.unwrap_or(50));
        let limit = (strategy == SessionStrategy::Sliding).then_some(max_messages);
        let mut messages = self.stores.sessions.messages(session_id, limit).await?;
        let affordable =
            config.max_tokens.map_or(messages.len(), |budget| fitting(messages.iter().rev().map(cost), budget));
        let within = affordable.min(max_messages);

        match strategy {
            SessionStrategy::None => {}
            SessionStrategy::Sliding => {
                messages.drain(..messages.len() - within);
                let mut has_begun = false;
                messages.retain(|message| {
                    has_begun |= message.role == Role::User;
                    has_begun || is_summary(message)
                });
            }
            SessionStrategy::Summary if within == messages.len() => {}
            SessionStrategy::Summary => match messages.len() - default_keep_recent(max_messages).min(affordable) {
                0 => drop(messages.drain(..messages.len() - within)),
                older => {
                    let summary = self.runner.summaries.of(session_id, &messages[..older], models).await?;
                    messages.splice(..older, [summary_message(&summary)]);
                }
            },
        }
        Ok(messages)
    }
}
