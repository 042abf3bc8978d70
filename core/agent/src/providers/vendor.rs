//! What a vendor's file provides.

use super::{
    draft::{Draft, Parsed},
    options,
};
use crate::{definition::ModelConfig, model::Prompt};
use kit_util::json;
use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OpenAiApi {
    Chat,
    Responses,
}

/// What decides the format of a call.
pub struct Route<'a> {
    pub model: &'a ModelConfig,
    pub host: &'a str,
    pub api: Option<OpenAiApi>,
}

impl Route<'_> {
    pub fn is_under(&self, domain: &str) -> bool {
        self.host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    }
}

pub struct Vendor {
    /// As in an agent's `model.provider`.
    pub name: &'static str,
    /// Of its `_API_KEY` and `_BASE_URL` variables.
    pub variable_prefix: &'static str,
    pub default_url: &'static str,
    pub format: fn(&Route) -> Box<dyn Format>,
    pub refuses_temperature: fn(&ModelConfig) -> bool,
}

/// A wire format.
pub trait Format: Send + Sync {
    /// The segments that follow the base URL, and a query.
    fn path(&self, model: &str, is_streamed: bool) -> (Vec<String>, Option<&'static str>);
    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)>;
    fn body(&self, prompt: &Prompt, is_streamed: bool) -> Value;
    fn read_reply(&self, json: &str, draft: &mut Draft) -> Parsed;
    fn read_event(&self, data: &str, draft: &mut Draft) -> Parsed;

    fn add_options(&self, body: &mut Value, options: &Map<String, Value>) {
        options::add(body, options);
    }

    /// The request as text. A format may leave the messages out of `body` and write them here, which is quicker.
    fn write(&self, body: &Value, _prompt: &Prompt) -> String {
        json::to_string(body)
    }

    /// If so, the model is asked to give its answer by calling a tool.
    fn lacks_structured_output(&self, _model: &ModelConfig, _schema: &Value) -> bool {
        false
    }
}
