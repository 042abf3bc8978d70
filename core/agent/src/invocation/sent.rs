//! What a log keeps of a prompt.

use crate::{model::ModelMessage, records::SentMessage};
use kit_util::text::clip;
use std::borrow::Cow;

const MOST_MESSAGES: usize = 100;
const LONGEST_MESSAGE: usize = 20_000;

fn sent(ModelMessage { role, mut content, attachments, tool_calls, tool_name, .. }: ModelMessage) -> SentMessage {
    if content.len() > LONGEST_MESSAGE
        && let Cow::Owned(clipped) = clip(&content, LONGEST_MESSAGE)
    {
        content = clipped;
    }
    let called = tool_calls.map(|calls| calls.into_iter().map(|call| call.name).collect());
    let attachments = attachments.map(|all| all.iter().map(|it| it.media_type).collect());
    SentMessage { role, content, tools: called.or(tool_name.map(|name| vec![name])), attachments }
}

/// The system prompt and the newest messages, without the bytes of their files.
pub fn for_log(mut messages: Vec<ModelMessage>) -> Vec<SentMessage> {
    if messages.len() > MOST_MESSAGES {
        messages.drain(1..=messages.len() - MOST_MESSAGES);
    }
    messages.into_iter().map(sent).collect()
}
