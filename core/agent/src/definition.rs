//! An agent, as the loop reads it.

use crate::{AgentError, ModelFault, Result, records::StoredAgent};
use kit_util::{json, schema::Validator, time::Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use serde_with::skip_serializing_none;
use std::{fmt, slice, sync::OnceLock};
use ts_rs::TS;

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ModelConfig {
    pub provider: String,
    pub name: String,
    pub temperature: Option<f64>,
    pub max_tokens: Option<u32>,
    pub top_p: Option<f64>,
    /// Asks Anthropic to cache the prompt. The other vendors cache by themselves.
    pub prompt_caching: Option<bool>,
    /// Merged into the vendor's request body. For an AI SDK model, its `providerOptions`.
    #[ts(optional, type = "Record<string, unknown>")]
    pub options: Option<Map<String, Value>>,
    /// Stands for an AI SDK model object of this process. It is set for you.
    pub object_id: Option<String>,
}

impl ModelConfig {
    /// Reads `provider/name`. The name may hold more slashes.
    pub fn named(text: &str) -> Option<Self> {
        let (provider, name) = text.split_once('/')?;
        let is_whole = !provider.trim().is_empty() && !name.trim().is_empty();
        is_whole.then(|| Self { provider: provider.into(), name: name.into(), ..Self::default() })
    }

    pub(crate) fn failed(&self, fault: ModelFault) -> AgentError {
        AgentError::ModelError { provider: self.provider.clone(), model: self.name.clone(), fault: fault.into() }
    }
}

impl fmt::Display for ModelConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.provider, self.name)
    }
}

#[derive(Deserialize, TS)]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum ToolSource {
    Inline {
        name: String,
    },
    Mcp {
        server: String,
        /// Absent or empty: all of the server's tools.
        #[ts(optional)]
        tools: Option<Vec<String>>,
    },
    Agent {
        agent_id: String,
    },
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ToolReference {
    /// Each call runs only if the invocation's `approveToolCall` says yes.
    pub needs_approval: Option<bool>,
    #[serde(flatten)]
    pub source: ToolSource,
}

/// Who checks an output against the `outputSchema`.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum SchemaOwner {
    #[default]
    Engine,
    /// The JSON Schema only describes a validator, such as Zod's, that the caller holds.
    Caller,
}

#[derive(Deserialize, TS)]
pub struct Example {
    pub input: String,
    pub output: String,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields, rename = "AgentFields")]
pub struct Agent {
    pub id: String,
    pub name: String,
    pub system_prompt: String,
    pub model: Option<ModelConfig>,
    /// Tried in order once a model's retries are spent.
    pub fallback_models: Option<Vec<ModelConfig>>,
    pub description: Option<String>,
    pub examples: Option<Vec<Example>>,
    /// Every `{{input}}` is replaced by the input.
    pub user_prompt_template: Option<String>,
    pub tools: Option<Vec<ToolReference>>,
    /// A JSON Schema that the output must satisfy.
    #[ts(optional, type = "Record<string, unknown>")]
    pub output_schema: Option<Value>,
    /// Whether the output is added to the invocation's context buckets. Default: only without a session.
    pub context_write: Option<bool>,
    #[serde(skip)]
    pub(crate) schema_owner: SchemaOwner,
    #[serde(skip)]
    validator: OnceLock<std::result::Result<Validator, String>>,
}

impl Agent {
    pub fn read(stored: &StoredAgent) -> Result<Self> {
        let invalid = |why| AgentError::violations(&format!("Agent \"{}\" is not valid", stored.id), vec![why]);
        json::decode(json!(stored)).map_err(invalid)
    }

    pub(crate) fn output_validator(&self) -> Result<Option<&Validator>> {
        let compiled = self.output_schema.as_ref().map(|schema| self.validator.get_or_init(|| Validator::new(schema)));
        let invalid = |why| AgentError::invalid(format!("The `outputSchema` of agent \"{}\": {why}", self.id));
        compiled.map(|it| it.as_ref().map_err(invalid)).transpose()
    }
}

/// A definition from a store, with each `provider/name` as an object. It cannot refer to an object of this process.
pub(crate) fn with_stored_models(mut stored: StoredAgent) -> StoredAgent {
    for (field, value) in &mut stored.fields {
        let models = match (field.as_str(), value) {
            ("model", model) => slice::from_mut(model),
            ("fallbackModels", Value::Array(models)) => models,
            ("eval", config) => {
                config.get_mut("evalModel").filter(|it| it.is_object()).map(slice::from_mut).unwrap_or_default()
            }
            _ => continue,
        };
        for model in models {
            if let Some(fields) = model.as_object_mut() {
                fields.shift_remove("objectId");
            } else if let Some(named) = model.as_str().and_then(ModelConfig::named) {
                *model = json!(named);
            }
        }
    }
    stored
}

/// Checks a definition, and fills in its times.
pub fn define(mut definition: Value) -> Result<StoredAgent> {
    let is_text = |value: &Value| value.as_str().is_some_and(|text| !text.trim().is_empty());
    let model = &definition["model"];
    let requirements = [
        (is_text(&definition["id"]), "an 'id'"),
        (is_text(&definition["name"]), "a 'name'"),
        (is_text(&definition["systemPrompt"]), "a 'systemPrompt'"),
        (model.is_object(), "a 'model'"),
        (is_text(&model["provider"]) && is_text(&model["name"]), "both 'provider' and 'name' in its model"),
    ];
    if let Some((_, missing)) = requirements.iter().find(|(is_met, _)| !is_met) {
        return Err(AgentError::invalid(format!("An agent definition requires {missing}")));
    }
    let now = Timestamp::now();
    for field in ["createdAt", "updatedAt"] {
        if definition[field].is_null() {
            definition[field] = json!(now);
        }
    }
    let stored = json::decode(definition).map_err(AgentError::invalid)?;
    Agent::read(&stored)?.output_validator()?;
    Ok(stored)
}
