//! OpenAI, and the servers that are compatible with it.

mod chat;

use super::vendor::{Format, Vendor};
use crate::definition::ModelConfig;
use chat::Chat;
use regex::Regex;
use std::sync::LazyLock;

pub const VENDOR: Vendor = Vendor {
    name: "openai",
    variable_prefix: "OPENAI",
    default_url: "https://api.openai.com/v1",
    format: &Chat { is_vendor: true },
    refuses_temperature,
};

pub const COMPATIBLE: &dyn Format = &Chat { is_vendor: false };

fn refuses_temperature(model: &ModelConfig) -> bool {
    static REASONING: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(o\d|gpt-[5-9])").expect("a fixed pattern"));
    REASONING.is_match(&model.name) && !model.name.contains("-chat")
}

#[test]
fn reasoning_models_refuse_a_temperature() {
    let refuses = |name: &str| refuses_temperature(&ModelConfig { name: name.into(), ..ModelConfig::default() });
    assert_eq!(["o3", "gpt-5", "gpt-5-chat-latest", "gpt-4o"].map(refuses), [true, true, false, false]);
}
