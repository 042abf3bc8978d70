//! Merges a model's `options` into a request's body.

use serde_json::{Map, Value};

/// Options cannot take over what the loop depends on.
const RESERVED_FIELDS: [&str; 4] = ["model", "messages", "contents", "stream"];
/// A vendor's own tools, such as its web search, join the agent's.
const JOINED_LISTS: [&str; 2] = ["tools", "include"];

pub fn merge(into: &mut Value, from: &Value) {
    match from {
        Value::Object(fields) if into.is_object() => {
            for (key, value) in fields {
                merge(&mut into[key], value);
            }
        }
        other => *into = other.clone(),
    }
}

pub fn add(body: &mut Value, options: &Map<String, Value>) {
    for (key, value) in options.iter().filter(|(key, _)| !RESERVED_FIELDS.contains(&key.as_str())) {
        match (&mut body[key], value) {
            (Value::Array(own), Value::Array(more)) if JOINED_LISTS.contains(&key.as_str()) => {
                let added: Vec<_> = more.iter().filter(|item| !own.contains(item)).cloned().collect();
                own.extend(added);
            }
            (field, value) => merge(field, value),
        }
    }
}
