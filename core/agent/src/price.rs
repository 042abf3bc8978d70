//! What a user says that a model costs.

use crate::records::TokenUsage;
use serde::Deserialize;
use ts_rs::TS;

/// For a million tokens.
#[derive(Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Price {
    input: f64,
    output: f64,
    /// Default: `input`, as for `cacheWrite`.
    cached_input: Option<f64>,
    cache_write: Option<f64>,
}

impl Price {
    pub fn of(self, usage: TokenUsage) -> f64 {
        let (read, written) = (usage.cached_tokens.unwrap_or(0), usage.cache_write_tokens.unwrap_or(0));
        let parts = [
            (usage.prompt_tokens.saturating_sub(read.saturating_add(written)), self.input),
            (read, self.cached_input.unwrap_or(self.input)),
            (written, self.cache_write.unwrap_or(self.input)),
            (usage.completion_tokens, self.output),
        ];
        parts.iter().map(|(tokens, price)| *tokens as f64 * price).sum::<f64>() / 1e6
    }
}

#[test]
fn cached_tokens_are_part_of_the_prompt() {
    let price = Price { input: 2.0, output: 10.0, cached_input: Some(0.5), cache_write: None };
    let usage = TokenUsage {
        prompt_tokens: 3_000_000,
        completion_tokens: 100_000,
        cached_tokens: Some(2_000_000),
        ..TokenUsage::default()
    };
    assert_eq!(price.of(usage), 4.0);
}
