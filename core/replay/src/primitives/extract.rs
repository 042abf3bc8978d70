use super::definition::{Primitive, Traits, Turn, question_traits};
use crate::protocol::Question;
use kit_browser::{Class, Failure, Target};
use kit_util::{schema::Validator, text::clip};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use ts_rs::TS;

/// Ask the parent for data that fits a JSON Schema.
#[derive(Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct Extract {
    #[schemars(with = "Value")]
    #[ts(type = "object")]
    schema: CheckedSchema,
    hint: Option<String>,
    record: Option<bool>,
}

impl Primitive for Extract {
    const NAME: &'static str = "extract";
    const IS_TOOL: bool = false;

    fn words(&self, _: &Target) -> String {
        "extract data".into()
    }

    fn traits(&self) -> Traits {
        question_traits(self.record)
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        let (schema, hint) = (self.schema.source.clone(), self.hint.clone());
        let data = json!(turn.ask(|request| Question::Extract { schema, hint, request }).await?);
        let violations = self.schema.validator.violations(&data);
        if !violations.is_empty() {
            let detail = format!("The data does not fit the schema: {}", violations.join("; "));
            return Err(Class::ExtractValidationFailed.because(clip(&detail, 2000)));
        }
        turn.outcome.value = Some(data);
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct CheckedSchema {
    source: Value,
    validator: Validator,
}

impl TryFrom<Value> for CheckedSchema {
    type Error = String;

    fn try_from(source: Value) -> Result<Self, String> {
        Validator::new(&source).map(|validator| Self { source, validator })
    }
}
