//! Changes what a vendor would refuse, and changes it back in the reply.

use super::{schemas::spell_out_arrays, turns::system_text, vendor::Format};
use crate::{
    model::{Delta, ModelMessage, OnDelta, Prompt, Reply, ToolSpec, finish},
    records::Role,
};
use kit_util::{schema, text::without_fence};
use serde_json::{Map, Value, json};
use std::{
    borrow::Cow,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

const WRAPPER: &str = "value";
/// Stands in for structured output on models that lack it.
pub const ANSWER_TOOL: &str = "final_answer_json";

/// The key in `provider_data` for the provider and the model that it came from.
pub const SOURCE: &str = "source";

pub fn stable_hash(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(text)
}

/// A name that all vendors take. Different names stay different.
pub fn wire_name(name: &str, max_length: usize) -> Cow<'_, str> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    if name.len() <= max_length
        && name.chars().all(is_allowed)
        && name.starts_with(|c: char| c.is_alphabetic() || c == '_')
    {
        return name.into();
    }
    let readable: String = name.chars().map(|c| if is_allowed(c) { c } else { '_' }).take(max_length - 10).collect();
    let lead = if readable.starts_with(char::is_alphabetic) { "" } else { "_" };
    format!("{lead}{readable}_{:08x}", stable_hash(name) as u32).into()
}

/// Vendors want an object at the root, with no alternatives beside it.
fn needs_wrapper(schema: &Value) -> bool {
    ["anyOf", "oneOf", "allOf", "enum", "const", "$ref"].iter().any(|keyword| schema.get(keyword).is_some())
        || schema.get("type").is_some_and(|kind| kind != "object")
}

fn make_portable(schema: &mut Value) {
    *schema = rooted(schema.take());
    spell_out_arrays(schema);
}

fn rooted(schema: Value) -> Value {
    if !needs_wrapper(&schema) {
        let mut fields = if let Value::Object(fields) = schema { fields } else { Map::new() };
        fields.shift_remove("$schema");
        fields.insert("type".into(), "object".into());
        fields.entry("properties").or_insert(json!({}));
        return fields.into();
    }
    let mut inner = schema;
    let stays = |target: &str| target.starts_with("#/$defs/") || target.starts_with("#/definitions/");
    schema::rebase(&mut inner, &format!("#/properties/{WRAPPER}"), &|target| !stays(target));
    let mut root = json!({ "type": "object", "properties": {}, "required": [WRAPPER] });
    // Vendors look for definitions at the root.
    for keyword in ["$defs", "definitions"] {
        if let Some(definitions) = inner.as_object_mut().and_then(|fields| fields.shift_remove(keyword)) {
            root[keyword] = definitions;
        }
    }
    root["properties"][WRAPPER] = inner;
    root
}

/// Some chat templates, such as Qwen's, refuse any system message but a first one.
fn fold_system_messages(messages: &mut Vec<ModelMessage>) {
    if messages.iter().skip(1).any(|message| message.role == Role::System) {
        let folded = ModelMessage::new(Role::System, system_text(messages));
        messages.retain(|message| message.role != Role::System);
        messages.insert(0, folded);
    }
}

pub struct Adapted<'a> {
    original: &'a Prompt,
    pub prompt: Prompt,
    answers_by_tool: bool,
    wraps_output: bool,
}

impl<'a> Adapted<'a> {
    pub fn new(original: &'a Prompt, format: &dyn Format) -> Self {
        Self::adapt(original, |schema| format.lacks_structured_output(&original.model, schema))
    }

    /// For a package that has its own way to structured output.
    pub fn for_any_vendor(original: &'a Prompt) -> Self {
        Self::adapt(original, |_| false)
    }

    fn adapt(original: &'a Prompt, lacks_structured_output: impl Fn(&Value) -> bool) -> Self {
        let mut prompt = original.clone();
        let rename = |name: &mut String| {
            if let Cow::Owned(changed) = wire_name(name, 64) {
                *name = changed;
            }
        };
        fold_system_messages(&mut prompt.messages);
        for message in &mut prompt.messages {
            // Servers that share a format refuse each other's reasoning.
            message
                .provider_data
                .take_if(|data| data[SOURCE]["provider"].as_str().is_some_and(|it| it != original.model.provider));
            for call in message.tool_calls.iter_mut().flatten() {
                if original.tools().iter().any(|tool| tool.name == call.name && needs_wrapper(&tool.parameters)) {
                    call.args = json!({ WRAPPER: call.args });
                } else if !call.args.is_object() {
                    call.args = json!({});
                }
                rename(&mut call.name);
            }
            message.tool_name.iter_mut().for_each(rename);
        }
        for tool in prompt.tools.iter_mut().flatten() {
            rename(&mut tool.name);
            make_portable(&mut tool.parameters);
        }
        if let Some(output) = &mut prompt.output_schema {
            rename(&mut output.name);
            make_portable(&mut output.schema);
        }
        let by_tool = prompt.output_schema.take_if(|output| lacks_structured_output(&output.schema));
        let answers_by_tool = by_tool.is_some();
        if let Some(output) = by_tool {
            let description = "Give your final answer by calling this tool.".into();
            prompt.tools.get_or_insert_default().push(ToolSpec {
                name: ANSWER_TOOL.into(),
                description,
                parameters: output.schema,
            });
        }
        let wraps_output = original.output_schema.as_ref().is_some_and(|output| needs_wrapper(&output.schema));
        Self { original, prompt, answers_by_tool, wraps_output }
    }

    fn tool_sent_as(&self, name: &str) -> Option<&'a ToolSpec> {
        self.original.tools().get(self.prompt.tools().iter().position(|tool| tool.name == name)?)
    }

    fn holds_text(&self) -> bool {
        self.answers_by_tool || self.wraps_output
    }

    /// Beside an answer by tool, other calls are dropped, so none is certain until the reply is whole.
    fn holds_input(&self, tool: Option<&ToolSpec>) -> bool {
        self.answers_by_tool || tool.is_some_and(|tool| needs_wrapper(&tool.parameters))
    }

    /// Passes a piece on in the user's terms, unless `restore` may change it.
    pub fn show(&self, delta: Delta, on_delta: OnDelta) {
        match delta {
            Delta::Text { .. } if self.holds_text() => {}
            Delta::ToolInput { id, name, text } => {
                let tool = self.tool_sent_as(name);
                if !self.holds_input(tool) {
                    on_delta(Delta::ToolInput { id, name: tool.map_or(name, |tool| &tool.name), text });
                }
            }
            _ => on_delta(delta),
        }
    }

    /// Passes on what `show` held back, from the restored reply.
    pub fn show_held(&self, reply: &Reply, on_delta: OnDelta) {
        if self.holds_text() && !reply.text.is_empty() {
            on_delta(Delta::Text { text: &reply.text });
        }
        for call in reply.tool_calls.iter().flatten().filter(|call| call.malformed.is_none()) {
            if self.holds_input(self.original.tools().iter().find(|tool| tool.name == call.name)) {
                on_delta(Delta::ToolInput { id: &call.id, name: &call.name, text: &call.args.to_string() });
            }
        }
    }

    pub fn restore(&self, mut reply: Reply) -> Reply {
        let answer = reply.tool_calls.iter().flatten().find(|call| self.answers_by_tool && call.name == ANSWER_TOOL);
        if let Some(answer) = answer {
            reply.text = answer.args.as_str().map_or_else(|| answer.args.to_string(), Into::into);
            (reply.tool_calls, reply.provider_data) = (None, None);
            if reply.finish_reason == finish::TOOL_CALLS {
                reply.finish_reason = finish::STOP.into();
            }
        }
        let unwrap =
            |value: &Value| value.get(WRAPPER).filter(|_| value.as_object().is_some_and(|it| it.len() == 1)).cloned();
        for call in reply.tool_calls.iter_mut().flatten() {
            if let Some(tool) = self.tool_sent_as(&call.name) {
                call.name = tool.name.clone();
                if let Some(inner) = unwrap(&call.args).filter(|_| needs_wrapper(&tool.parameters)) {
                    call.args = inner;
                }
            }
        }
        if let Some(data) = &mut reply.provider_data {
            data[SOURCE] = json!({ "provider": self.original.model.provider, "model": self.original.model.name });
        }
        if self.wraps_output
            && let Some(inner) = serde_json::from_str(without_fence(&reply.text)).ok().as_ref().and_then(unwrap)
        {
            reply.text = inner.to_string();
        }
        reply
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn wire_names_are_valid_and_distinct(name in ".{0,90}") {
            let wire = wire_name(&name, 64);
            let valid = regex::Regex::new("^[A-Za-z_][A-Za-z0-9_-]{0,63}$").unwrap();
            prop_assert!(valid.is_match(&wire));
            prop_assert_ne!(wire_name(&format!("{name}."), 64).into_owned(), wire_name(&format!("{name}/"), 64).into_owned());
        }
    }
}
