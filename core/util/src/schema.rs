//! JSON Schema validation. No reference is followed outside the schema itself.

use crate::text::clip;
use serde_json::Value;

const MAX_VIOLATIONS: usize = 50;

#[derive(Debug)]
pub struct Validator(jsonschema::Validator);

impl Validator {
    pub fn new(schema: &Value) -> Result<Self, String> {
        jsonschema::validator_for(schema).map(Self).map_err(|error| format!("the JSON Schema is not valid: {error}"))
    }

    /// Each names the place in the value, if it is not the whole.
    pub fn violations(&self, value: &Value) -> Vec<String> {
        let describe = |error: jsonschema::ValidationError| {
            let problem = error.to_string();
            match error.instance_path().as_str() {
                "" => clip(&problem, 500).into(),
                path => format!("{path}: {}", clip(&problem, 500)),
            }
        };
        self.0.iter_errors(value).take(MAX_VIOLATIONS).map(describe).collect()
    }
}

/// For a schema that has been put inside another, at `base`: makes the chosen references to its own parts follow it.
pub fn rebase(schema: &mut Value, base: &str, is_moved: &impl Fn(&str) -> bool) {
    if let Some(Value::String(target)) = schema.get_mut("$ref")
        && target.starts_with('#')
        && is_moved(target)
    {
        target.replace_range(..1, base);
    }
    match schema {
        Value::Object(fields) => fields.values_mut().for_each(|field| rebase(field, base, is_moved)),
        Value::Array(items) => items.iter_mut().for_each(|item| rebase(item, base, is_moved)),
        _ => {}
    }
}
