use super::definition::{Element, Primitive, Traits, Turn, one_or_many};
use kit_browser::{Choice, Failure, Purpose, Target};
use kit_util::json;
use schemars::JsonSchema;
use serde::Deserialize;
use ts_rs::TS;

/// Choose an option of a select, by its value or its label.
#[derive(Deserialize, JsonSchema, TS)]
pub struct Select {
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(with = "String")]
    #[ts(type = "string | { value: string } | { label: string } | { index: number } | Array<string | object>")]
    value: Vec<Choice>,
}

impl Primitive for Select {
    const NAME: &'static str = "select";
    const ELEMENT: Element = Element::Required;

    fn words(&self, target: &Target) -> String {
        format!("select in {target}")
    }

    fn words_in_full(&self, target: &Target) -> String {
        format!("select {} in {target}", self.value.iter().map(json::to_string).collect::<Vec<_>>().join(", "))
    }

    fn traits(&self) -> Traits {
        Traits { purpose: Some(Purpose::Choose), ..Traits::default() }
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        turn.window.select(turn.target, &self.value, turn.step).await
    }
}
