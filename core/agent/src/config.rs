use crate::{price::Price, retry::RetryConfig};
use serde::Deserialize;
use std::{collections::HashMap, num::NonZeroUsize};
use ts_rs::TS;

#[derive(Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Settings {
    pub session: Option<SessionConfig>,
    pub context: Option<ContextConfig>,
    pub defaults: Option<Defaults>,
    pub retry: Option<RetryConfig>,
    /// How deep agents may call agents. Default: 3.
    pub max_recursion_depth: Option<u32>,
    /// Tool calls of one step that run at once. Default: 8.
    pub max_tool_concurrency: Option<NonZeroUsize>,
    /// By `provider/name`.
    pub prices: Option<HashMap<String, Price>>,
    /// Whether logs hold what the model was sent. Default: true.
    pub log_messages: Option<bool>,
}

#[derive(Clone, Copy, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct SessionConfig {
    /// Default: 50.
    pub max_messages: Option<usize>,
    pub max_tokens: Option<usize>,
    pub strategy: Option<SessionStrategy>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum SessionStrategy {
    #[default]
    Sliding,
    Summary,
    None,
}

#[derive(Clone, Copy, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ContextConfig {
    /// For each bucket. Default: 20.
    pub max_entries: Option<usize>,
    /// Over all buckets.
    pub max_tokens: Option<usize>,
    pub strategy: Option<ContextStrategy>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ContextStrategy {
    #[default]
    Latest,
    Summary,
    All,
}

/// For agents that set none of their own.
#[derive(Clone, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Defaults {
    pub model: Option<crate::definition::ModelConfig>,
    pub temperature: Option<f64>,
    pub max_tokens: Option<u32>,
}
