//! OpenAI, and the servers that are compatible with it.

mod chat;
mod chat_messages;
mod chat_options;
mod dialect;
mod responses;
mod wire;

use super::vendor::{Format, OpenAiApi, Route, Vendor};
use crate::definition::ModelConfig;
use chat::Chat;
use dialect::Dialect;
use regex::Regex;
use responses::Responses;
use std::sync::LazyLock;

pub const VENDOR: Vendor = Vendor {
    name: "openai",
    variable_prefix: "OPENAI",
    default_url: "https://api.openai.com/v1",
    format,
    refuses_temperature,
};

fn api_of(route: &Route) -> OpenAiApi {
    let takes_responses = route.is_under("api.openai.com") && !chat_options::needs_chat(route.model);
    route.api.unwrap_or(if takes_responses { OpenAiApi::Responses } else { OpenAiApi::Chat })
}

fn format(route: &Route) -> Box<dyn Format> {
    match api_of(route) {
        OpenAiApi::Responses => Box::new(Responses),
        OpenAiApi::Chat => Box::new(Chat::new(Dialect::of(route), route.model)),
    }
}

fn refuses_temperature(model: &ModelConfig) -> bool {
    static REASONING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(o\d|gpt-[5-9]|codex)").expect("a fixed pattern"));
    REASONING.is_match(&model.name) && !model.name.contains("-chat")
}

#[test]
fn responses_is_the_default_only_at_openai_and_for_what_it_can_do() {
    use OpenAiApi::{Chat, Responses};
    use serde_json::json;
    let own = url::Url::parse(VENDOR.default_url).unwrap();
    let own = own.host_str().unwrap();
    for (host, api, fields, expected) in [
        (own, None, json!({}), Responses),
        ("eu.api.openai.com", None, json!({ "options": { "reasoning_effort": "low", "n": 1 } }), Responses),
        ("localhost", None, json!({}), Chat),
        ("notapi.openai.com", None, json!({}), Chat),
        ("localhost", Some(Responses), json!({}), Responses),
        (own, Some(Chat), json!({}), Chat),
        (own, None, json!({ "options": { "seed": 1 } }), Chat),
        (own, Some(Responses), json!({ "options": { "seed": 1 } }), Responses),
        (own, None, json!({ "maxTokens": 5 }), Chat),
        (own, None, json!({ "name": "gpt-4o-search-preview" }), Chat),
        (own, None, json!({ "name": "o3-deep-research" }), Responses),
    ] {
        let mut model = json!({ "provider": "openai", "name": "gpt-5" });
        super::options::merge(&mut model, &fields);
        let model = &serde_json::from_value(model).unwrap();
        assert_eq!(api_of(&Route { model, host, api }), expected, "{host} {fields}");
    }
}

#[test]
fn reasoning_models_refuse_a_temperature() {
    let refuses = |name: &str| refuses_temperature(&ModelConfig { name: name.into(), ..ModelConfig::default() });
    assert_eq!(["o3", "gpt-5", "gpt-5-chat-latest", "gpt-4o"].map(refuses), [true, true, false, false]);
}
