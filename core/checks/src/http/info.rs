use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use ts_rs::TS;

#[derive(Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct InfoOptions {
    pub region: Option<String>,
    pub usage_example: Option<UsageExample>,
}

#[derive(Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct UsageExample {
    method: Option<String>,
    endpoint: Option<String>,
    example_url: Option<String>,
}

/// What a server can run, and how to ask for it.
#[skip_serializing_none]
#[derive(Serialize, JsonSchema, TS)]
#[schemars(rename = "RunnerInfo")]
#[ts(optional_fields)]
pub struct Info {
    runners: Vec<String>,
    count: usize,
    region: Option<String>,
    usage: Option<Usage>,
}

#[derive(Serialize, JsonSchema, TS)]
#[schemars(inline)]
struct Usage {
    method: String,
    endpoint: String,
    example: Example,
}

#[derive(Serialize, JsonSchema, TS)]
#[schemars(inline)]
struct Example {
    url: String,
    runners: Vec<String>,
}

impl Info {
    pub fn new(runners: Vec<String>, options: InfoOptions) -> Self {
        let usage = options.usage_example.map(|usage| Usage {
            method: usage.method.unwrap_or_else(|| "POST".into()),
            endpoint: usage.endpoint.unwrap_or_else(|| "/api/runner/execute".into()),
            example: Example {
                url: usage.example_url.unwrap_or_else(|| "https://example.com".into()),
                runners: runners.iter().take(2).cloned().collect(),
            },
        });
        Self { count: runners.len(), runners, region: options.region, usage }
    }
}
