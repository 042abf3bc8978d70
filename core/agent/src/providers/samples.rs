//! Prompts for the converters' tests.

use crate::{
    content::Part,
    definition::ModelConfig,
    model::{ModelMessage, Prompt, ToolCall, no_arguments},
    records::{MediaType, Role, ToolCallRecord},
};
use serde_json::Value;

/// A question, a turn that calls `c1` and `c2`, and their results, of which the first holds an image.
pub fn after_two_tools(model: &str) -> Prompt {
    let call = |id: &str| ToolCall { id: id.into(), name: "look".into(), args: no_arguments(), malformed: None };
    let result = |id: &str, parts| {
        let (id, name) = (id.into(), "look".into());
        let record = ToolCallRecord { id, name, input: Value::Null, output: Value::Null, duration: 0, error: None };
        ModelMessage::result_of(&record, parts)
    };
    let image = Part::Image { media_type: MediaType::Png, data: "AAAA".into() };
    let messages = vec![
        ModelMessage::new(Role::User, "Look"),
        ModelMessage { tool_calls: Some(vec![call("c1"), call("c2")]), ..ModelMessage::new(Role::Assistant, "") },
        result("c1", vec![Part::Text("the page".into()), image]),
        result("c2", vec![Part::Text("7".into())]),
    ];
    Prompt { model: ModelConfig { name: model.into(), ..ModelConfig::default() }, messages, ..Prompt::default() }
}
