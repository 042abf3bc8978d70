use kit_replay::BrowserOptions;
use serde::Deserialize;
use ts_rs::TS;

#[derive(Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Qa,
    Authoring,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct HostedOptions {
    pub test_case_id: String,
    pub base_url: String,
    pub token: Option<String>,
    pub environment: Option<String>,
    pub branch: Option<String>,
    pub git_sha: Option<String>,
    pub mode: Option<Mode>,
    /// The execution to go on with.
    #[serde(rename = "continue")]
    pub resume: Option<String>,
    pub from_block: Option<usize>,
    pub rehydrate: Option<bool>,
    #[serde(flatten)]
    pub browser: BrowserOptions,
}
