//! For vendors that take the system text apart, and want user and model turns to alternate.

use crate::{model::ModelMessage, records::Role};
use serde_json::Value;

pub struct Turn {
    pub is_model: bool,
    pub parts: Vec<Value>,
}

pub fn system_text(messages: &[ModelMessage]) -> String {
    let texts =
        messages.iter().filter(|it| it.role == Role::System && !it.content.is_empty()).map(|it| it.content.as_str());
    texts.collect::<Vec<_>>().join("\n\n")
}

/// For a model that cannot be held to a schema.
pub fn ask_for_json(schema: &Value) -> String {
    format!("\n\nGive your final answer as JSON alone, matching this JSON Schema: {schema}")
}

/// Joins neighbours on the same side, so all of a step's results share one turn. A user turn comes first.
pub fn alternate(
    messages: &[ModelMessage],
    parts_of: impl Fn(&ModelMessage) -> Vec<Value>,
    text: fn(&str) -> Value,
) -> Vec<Turn> {
    let mut turns = vec![Turn { is_model: false, parts: Vec::new() }];
    for message in messages.iter().filter(|message| message.role != Role::System) {
        let (is_model, parts) = (message.role == Role::Assistant, parts_of(message));
        match turns.last_mut() {
            Some(last) if last.is_model == is_model => last.parts.extend(parts),
            _ if is_model && parts.is_empty() => {}
            _ => turns.push(Turn { is_model, parts }),
        }
    }
    // An empty turn is refused.
    turns.iter_mut().filter(|turn| turn.parts.is_empty()).for_each(|turn| turn.parts.push(text("(no message)")));
    turns
}

/// Removes the fields that were not set.
pub fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

#[test]
fn turns_alternate_and_start_with_the_user() {
    let roles = [Role::System, Role::Assistant, Role::Tool, Role::User, Role::Assistant];
    let messages = roles.map(|role| ModelMessage::new(role, role.as_str()));
    let turns = alternate(&messages, |message| vec![message.content.as_str().into()], |text| text.into());
    let parts: Value = turns.into_iter().map(|turn| turn.parts).collect();
    assert_eq!(parts, serde_json::json!([["(no message)"], ["assistant"], ["tool", "user"], ["assistant"]]));
}
