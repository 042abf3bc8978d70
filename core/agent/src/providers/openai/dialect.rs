//! Tells apart the servers that want Chat Completions in a way of their own.

use crate::providers::vendor::Route;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    OpenAi,
    DeepSeek,
    Groq,
    Mistral,
    Other,
}

const KNOWN: [(Dialect, &str, &str); 3] = [
    (Dialect::DeepSeek, "deepseek", "deepseek.com"),
    (Dialect::Groq, "groq", "groq.com"),
    (Dialect::Mistral, "mistral", "mistral.ai"),
];

impl Dialect {
    /// By the address, or behind a proxy by the provider's name, or by a model name that only DeepSeek uses.
    pub fn of(route: &Route) -> Self {
        let (provider, model) = (route.model.provider.to_ascii_lowercase(), &route.model.name);
        let by_address = KNOWN.iter().find(|(_, _, domain)| route.is_under(domain));
        match by_address.or_else(|| KNOWN.iter().find(|(_, name, _)| provider.contains(name))) {
            Some((dialect, ..)) => *dialect,
            None if ["deepseek-chat", "deepseek-reasoner", "deepseek-v4"].iter().any(|it| model.starts_with(it)) => {
                Self::DeepSeek
            }
            None if provider == "openai" => Self::OpenAi,
            None => Self::Other,
        }
    }
}

#[test]
fn the_address_counts_before_any_name() {
    for (host, provider, name, expected) in [
        ("api.groq.com", "deepseek", "deepseek-chat", Dialect::Groq),
        ("api.mistral.ai", "openai", "m", Dialect::Mistral),
        ("localhost", "myGroq", "m", Dialect::Groq),
        ("localhost", "gateway", "deepseek-reasoner", Dialect::DeepSeek),
        ("localhost", "ollama", "deepseek-r1:8b", Dialect::Other),
        ("localhost", "openai", "gpt-4o", Dialect::OpenAi),
    ] {
        let model =
            &crate::definition::ModelConfig { provider: provider.into(), name: name.into(), ..Default::default() };
        assert_eq!(Dialect::of(&Route { model, host, api: None }), expected);
    }
}
