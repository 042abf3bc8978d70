use super::{
    Thread, fitting, is_summary,
    remembered::Subject,
    summaries::{Keeper, Pieces},
    summary::{default_keep_recent, line_of, summary_message},
    tokens,
};
use crate::{
    Caller, Result,
    config::{SessionConfig, SessionStrategy},
    content::output_as_text,
    model::ModelProvider,
    records::{Message, Role},
};

const DEFAULT_MAX_MESSAGES: usize = 50;

fn cost(message: &Message) -> usize {
    let calls = message.tool_calls.iter().flatten();
    tokens(&message.content)
        + calls.map(|call| tokens(&format!("{}{}", call.input, output_as_text(&call.output)))).sum::<usize>()
}

/// How many of the newest messages are within both limits.
fn within(messages: &[Message], max_messages: usize, max_tokens: Option<usize>) -> usize {
    let newest = messages.iter().rev().take(max_messages);
    max_tokens.map_or(newest.len(), |budget| fitting(newest.map(cost), budget))
}

impl Caller {
    /// What the model is sent of a session, and whether the message with the id `replaced` was in it.
    pub(crate) async fn history(
        &self,
        session_id: &str,
        replaced: Option<&str>,
        models: &dyn ModelProvider,
    ) -> Result<(Thread, bool)> {
        let config = self.runner.settings.session.unwrap_or_default();
        let (strategy, max_messages) =
            (config.strategy.unwrap_or_default(), config.max_messages.unwrap_or(DEFAULT_MAX_MESSAGES));
        let limit = (strategy == SessionStrategy::Sliding && replaced.is_none()).then_some(max_messages);
        let mut stored = self.stores.sessions.messages(session_id, limit).await?;
        // What one of these replaces may lie before them all.
        if limit == Some(stored.len()) && stored.iter().any(|message| message.details.replaces.is_some()) {
            stored = self.stores.sessions.messages(session_id, None).await?;
        }
        let mut thread = Thread::of(stored);
        let has_replaced = replaced.is_some_and(|id| thread.go_back_to(id));
        let messages = &mut thread.messages;
        match strategy {
            SessionStrategy::None => {}
            SessionStrategy::Sliding => {
                messages.drain(..messages.len() - within(messages, max_messages, config.max_tokens));
                let mut has_begun = false;
                messages.retain(|message| {
                    has_begun |= message.role == Role::User;
                    has_begun || is_summary(message)
                });
            }
            SessionStrategy::Summary => self.sum_up(session_id, messages, config, models).await?,
        }
        Ok((thread, has_replaced))
    }

    async fn sum_up(
        &self,
        id: &str,
        messages: &mut Vec<Message>,
        config: SessionConfig,
        models: &dyn ModelProvider,
    ) -> Result<()> {
        let (max_messages, max_tokens) = (config.max_messages.unwrap_or(DEFAULT_MAX_MESSAGES), config.max_tokens);
        let least_covered = messages.len() - within(messages, max_messages, max_tokens);
        if least_covered == 0 {
            return Ok(());
        }
        // Keeping less than would fit leaves room for the next turns, which then need no new summary.
        let kept = within(messages, default_keep_recent(max_messages), max_tokens.map(|budget| budget / 5 * 3));
        if kept == messages.len() {
            messages.drain(..least_covered);
            return Ok(());
        }
        let lines: Vec<_> = messages.iter().map(|message| line_of(message).unwrap_or_default()).collect();
        let keeper = Keeper { caller: self, subject: Subject::Session(id.into()) };
        let mut summary = keeper.recall(&lines).await;
        if summary.covered < least_covered.min(lines.len() - kept) {
            let pieces = Pieces { most_lines: max_messages, most_tokens: max_tokens };
            summary = keeper.extend(summary, &lines[..lines.len() - kept], pieces, models).await?;
        }
        messages.splice(..summary.covered, [summary_message(&summary.text)]);
        Ok(())
    }
}
