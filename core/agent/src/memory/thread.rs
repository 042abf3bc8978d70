//! A session as it now reads. A store is only ever added to, so a regenerated turn follows the one that it replaces.

use crate::{
    content::output_as_text,
    records::{Message, Role, ToolCallRecord},
};
use kit_util::text::clip;
use std::borrow::Cow;

const LONGEST_FAILED_OUTPUT: usize = 4000;

/// The turn may have failed because this was too long for the model, and so would every later one.
fn shorten(call: &mut ToolCallRecord) {
    if let Cow::Owned(start) = clip(&output_as_text(&call.output), LONGEST_FAILED_OUTPUT) {
        call.output = start.into();
    }
}

#[derive(Default)]
pub struct Thread {
    pub messages: Vec<Message>,
    /// The tool calls of turns that were replaced. They did run, so they go with the next answer.
    pub carried: Vec<ToolCallRecord>,
}

impl Thread {
    pub fn of(stored: Vec<Message>) -> Self {
        let mut thread = Self::default();
        for mut message in stored {
            if let Some(id) = message.details.id.as_ref().filter(|_| message.details.replaces == Some(true)) {
                thread.go_back_to(id);
            }
            if message.role == Role::Assistant {
                let is_earlier_part = |last: &mut Message| {
                    last.details.invocation_id.is_some() && last.details.invocation_id == message.details.invocation_id
                };
                let earlier = thread.messages.pop_if(is_earlier_part).and_then(|part| part.tool_calls);
                let calls = thread.carried.drain(..).chain(earlier.into_iter().flatten());
                let mut calls: Vec<_> = calls.chain(message.tool_calls.into_iter().flatten()).collect();
                if message.details.error.is_some() {
                    calls.iter_mut().for_each(shorten);
                }
                message.tool_calls = (!calls.is_empty()).then_some(calls);
            }
            thread.messages.push(message);
        }
        thread
    }

    /// Drops the message with this id and all after it. False if there is none.
    pub fn go_back_to(&mut self, id: &str) -> bool {
        let found = self.messages.iter().rposition(|message| message.details.id.as_deref() == Some(id));
        let dropped = self.messages.drain(found.unwrap_or(self.messages.len())..);
        self.carried.splice(..0, dropped.filter_map(|message| message.tool_calls).flatten());
        found.is_some()
    }
}
