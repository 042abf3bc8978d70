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
