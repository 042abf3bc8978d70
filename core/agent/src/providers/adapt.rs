//! Changes what a vendor would refuse, and changes it back in the reply.

use super::{schemas::spell_out_arrays, vendor::Format};
use crate::model::{Prompt, Reply, ToolSpec, finish};
use kit_util::{schema, text::without_fence};
use serde_json::{Value, json};
use std::{
    borrow::Cow,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

const WRAPPER: &str = "value";
/// Stands in for structured output on models that lack it.
pub const ANSWER_TOOL: &str = "final_answer_json";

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
    format!("{lead}{readable}_{:08x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(name) as u32).into()
}

/// Vendors want an object at the root, with no alternatives beside it.
fn needs_wrapper(schema: &Value) -> bool {
    ["anyOf", "oneOf", "allOf", "enum", "const", "$ref"].iter().any(|keyword| schema.get(keyword).is_some())
        || schema.get("type").is_some_and(|kind| kind != "object")
}

fn portable(schema: &Value) -> Value {
    let mut schema = rooted(schema);
    spell_out_arrays(&mut schema);
    schema
}

fn rooted(schema: &Value) -> Value {
    if !needs_wrapper(schema) {
        let mut fields = schema.as_object().cloned().unwrap_or_default();
        fields.shift_remove("$schema");
        fields.insert("type".into(), "object".into());
        fields.entry("properties").or_insert(json!({}));
        return fields.into();
    }
    let mut inner = schema.clone();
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

pub struct Adapted<'a> {
    original: &'a Prompt,
    pub prompt: Prompt,
    answers_by_tool: bool,
}

impl<'a> Adapted<'a> {
    pub fn new(original: &'a Prompt, format: &dyn Format) -> Self {
        let mut prompt = original.clone();
        let rename = |name: &mut String| *name = wire_name(name, 64).into();
        for message in &mut prompt.messages {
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
            tool.parameters = portable(&tool.parameters);
        }
        if let Some(output) = &mut prompt.output_schema {
            rename(&mut output.name);
            output.schema = portable(&output.schema);
        }
        let by_tool =
            prompt.output_schema.take_if(|output| format.lacks_structured_output(&original.model, &output.schema));
        let answers_by_tool = by_tool.is_some();
        if let Some(output) = by_tool {
            let description = "Give your final answer by calling this tool.".into();
            prompt.tools.get_or_insert_default().push(ToolSpec {
                name: ANSWER_TOOL.into(),
                description,
                parameters: output.schema,
            });
        }
        Self { original, prompt, answers_by_tool }
    }

    fn wraps_output(&self) -> bool {
        self.original.output_schema.as_ref().is_some_and(|output| needs_wrapper(&output.schema))
    }

    pub fn rewrites_output(&self) -> bool {
        self.answers_by_tool || self.wraps_output()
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
            if let Some(tool) = self.original.tools().iter().find(|tool| wire_name(&tool.name, 64) == call.name) {
                call.name = tool.name.clone();
                if let Some(inner) = unwrap(&call.args).filter(|_| needs_wrapper(&tool.parameters)) {
                    call.args = inner;
                }
            }
        }
        if self.wraps_output()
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
