//! Reads one line as a command, or as the answer to a question.

use crate::protocol::{Answer, Question};
use kit_browser::{Class, Failure};
use kit_testfile::SavedAction;
use kit_util::{json, text::clip};
use serde_json::{Map, Value};

#[derive(Debug, PartialEq)]
pub enum Command {
    Continue,
    Abort(String),
    Act(Box<SavedAction>),
}

pub fn parse(line: &str) -> Result<Command, String> {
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

fn abort_reason(command: &Value) -> String {
    command["reason"].as_str().unwrap_or("no reason was given").into()
}

/// `line` is why there is none, if it is an error.
pub fn parse_answer(question: &Question, line: Result<String, String>) -> Result<Answer, Failure> {
    let (expected, class) = match question {
        Question::Check { .. } => ("check_response", Class::CheckProtocolError),
        Question::See { .. } => ("see_response", Class::SeeProtocolError),
        Question::Extract { .. } => ("extract_response", Class::ExtractProtocolError),
    };
    let bad = |why: String| class.because(format!("Expected a {expected}, but {}", clip(&why, 300)));
    let answer: Value = json::parse(&line.map_err(bad)?).map_err(|error| bad(error.problem))?;
    match answer["type"].as_str().or(answer["op"].as_str()) {
        Some("abort") => return Err(Class::PauseAborted.because(abort_reason(&answer))),
        Some(kind) if kind == expected => {}
        Some(other) => return Err(bad(format!("got {other:?}"))),
        None => return Err(bad("the answer has no `type`".into())),
    }
    let (given_id, request_id) = (&answer["request_id"], &question.request().request_id);
    if !given_id.is_null() && given_id != request_id {
        return Err(bad(format!("the answer is to request {given_id}, not {request_id}")));
    }
    let read = match question {
        Question::Check { .. } => json::decode(answer).map(Answer::Check),
        Question::See { .. } => {
            answer["answer"].as_str().map(|text| Answer::See(text.into())).ok_or("its `answer` is no string".into())
        }
        Question::Extract { .. } => answer.get("data").cloned().map(Answer::Extract).ok_or("it has no `data`".into()),
    };
    read.map_err(bad)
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
