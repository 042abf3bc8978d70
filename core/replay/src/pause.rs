//! Takes the parent's commands, one at a time, until it says to go on or to give up.

use crate::{
    action::SavedAction,
    console::Tone,
    perform::{Pace, Performed, Performer, interrupted},
    primitive::refuse_unknown_conditions,
    protocol::{EndedBy, Envelope},
};
use kit_browser::{Class, Failure, Window};
use kit_common::{json, text::clip, time::Timestamp};
use serde_json::{Map, Value};

#[derive(Debug, PartialEq)]
enum Command {
    Continue,
    Abort(String),
    Act(Box<SavedAction>),
}

/// What came of one line.
pub enum Turn {
    /// `recordable` is the command as it was written, if it passed and is of a kind that is recorded.
    Answered {
        performed: Box<Performed>,
        recordable: Option<Box<SavedAction>>,
        has_secret: bool,
    },
    Ended(EndedBy),
    Aborted(Failure),
}

fn parse(line: &str) -> Result<Command, String> {
    let Value::Object(mut fields) = json::parse(line).map_err(|error| error.problem)? else {
        return Err("a command is a JSON object".into());
    };
    let Some(Value::String(op)) = fields.shift_remove("op") else {
        return Err("a command names its primitive in a string `op`".into());
    };
    match fields.shift_remove("args") {
        Some(Value::Object(nested)) => fields.extend(nested),
        None | Some(Value::Null) => {}
        Some(_) => return Err("`args` must be an object".into()),
    }
    Ok(match op.as_str() {
        "continue" => Command::Continue,
        "abort" => Command::Abort(abort_reason(&fields.into())),
        _ => Command::Act(Box::new(SavedAction {
            description: text_of(&mut fields, "description"),
            ..SavedAction::new(op, fields.into())
        })),
    })
}

fn text_of(fields: &mut Map<String, Value>, key: &str) -> Option<String> {
    fields.shift_remove(key)?.as_str().map(String::from)
}

pub fn abort_reason(command: &Value) -> String {
    command["reason"].as_str().unwrap_or("no reason was given").into()
}

impl Performer<'_> {
    /// Reads one command, runs it and prints its result.
    pub async fn take_turn(&self, window: &Window) -> Turn {
        let command = match self.console.interrupt.run_until_cancelled(self.console.read_line()).await {
            None => return Turn::Aborted(interrupted()),
            Some(None) => return Turn::Ended(EndedBy::Eof),
            Some(Some(line)) => line.and_then(|line| parse(&line)),
        };
        let mut saved = match command {
            Ok(Command::Act(saved)) => *saved,
            Ok(Command::Continue) => return Turn::Ended(EndedBy::Continue),
            Ok(Command::Abort(reason)) => return Turn::Aborted(Class::PauseAborted.because(reason)),
            Err(why) => {
                return self
                    .refuse(window, "unknown", Class::InvalidCommand.because(format!("Bad command: {why}")))
                    .await;
            }
        };
        let prepared = saved.clone().prepare(self.placeholders, self.profile);
        let found = self
            .placeholders
            .ensure_filled()
            .and_then(|()| refuse_unknown_conditions(&saved.primitive, &mut saved.args));
        let mut action = match found.and(prepared).and_then(|it| self.vet(window, &saved, &it).map(|()| it)) {
            Ok(action) => action,
            Err(failure) => return self.refuse(window, &clip(&saved.primitive, 60), failure).await,
        };
        // A test's stored secrets are not the parent's to send elsewhere, but a recording learns where its own go.
        action.secret_origin.take_if(|_| self.is_recording);
        // The looks that follow each of a model's steps would drown the steps.
        let is_quiet = self.guard.is_some() && !action.primitive.is_recorded;
        let performed = Performer { is_quiet, ..*self }.perform(window, &action, Pace::Live).await;
        self.console.send(&performed.result).await;
        if let Some(failure) = performed.result.error.clone().filter(|it| it.class == Class::PauseAborted) {
            return Turn::Aborted(failure);
        }
        let recordable = (performed.result.error.is_none() && action.primitive.is_recorded).then(|| saved.into());
        Turn::Answered { performed: performed.into(), recordable, has_secret: action.has_secret }
    }

    async fn refuse(&self, window: &Window, name: &str, failure: Failure) -> Turn {
        let result = self.write_up(window, name, Timestamp::now(), None, Some(failure)).await;
        self.console.say(Tone::Failed, result.error.iter().map(Failure::to_string).collect()).await;
        self.console.send(&result).await;
        Turn::Answered {
            performed: Performed { result, outcome: Default::default() }.into(),
            recordable: None,
            has_secret: false,
        }
    }

    pub async fn announce_abort(&self, failure: &Failure) {
        let reason = failure.detail.clone();
        self.send(Envelope::AgenticAborted { reason, block_index: self.block_index }).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use serde_json::json;

    proptest! {
        #[test]
        fn arguments_may_sit_beside_op_or_under_args(value in r"\PC*", timeout in any::<u32>()) {
            let flat = json!({"op": "fill", "value": value, "timeout_ms": timeout});
            let nested = json!({"op": "fill", "timeout_ms": timeout, "args": {"value": value}});
            prop_assert!(matches!(parse(&flat.to_string()), Ok(Command::Act(_))));
            prop_assert_eq!(parse(&flat.to_string()), parse(&nested.to_string()));
        }

        #[test]
        fn a_command_that_is_cut_short_is_refused(length in 0..40_usize) {
            let line = r#"{"op":"press","args":{"key":"Control+a"}}"#;
            prop_assert!(parse(&line[..length]).is_err());
        }
    }
}
