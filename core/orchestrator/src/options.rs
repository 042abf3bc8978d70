use indexmap::IndexMap;
use kit_checks::{PageUrl, http::AccessOptions};
use serde::Deserialize;
use std::num::NonZeroU32;
use ts_rs::TS;

/// Base URLs by region.
pub type Regions = IndexMap<String, PageUrl>;

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields, rename = "OrchestratorOptions")]
pub struct Options {
    #[ts(optional, type = "Record<string, string>")]
    pub runners: Option<Regions>,
    pub runner_token: Option<String>,
    pub max_concurrent_jobs: Option<NonZeroU32>,
    pub max_jobs_per_region: Option<NonZeroU32>,
    pub retention_days: Option<f64>,
    /// A file, `:memory:` or a Postgres URL.
    pub store: String,
    /// Whether the store's folder is ours, and so keeps itself out of git.
    pub owns_folder: bool,
    /// Serves `/health` and `/metrics` too.
    #[serde(default)]
    #[ts(as = "Option<bool>", optional)]
    pub has_probes: bool,
    #[serde(flatten)]
    pub access: AccessOptions,
}
