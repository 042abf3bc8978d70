use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// How to answer a `confirm` or a `prompt`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct DialogAnswer {
    pub accept: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, TS)]
pub struct Dialog {
    pub r#type: String,
    pub message: String,
    pub accepted: bool,
}
