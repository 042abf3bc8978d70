use crate::{alerts::AlertConfig, monitors::MonitorConfig, types::Regions};
use kit_checks::{PageUrl, Timeout, http::AccessOptions};
use kit_util::json;
use serde::Deserialize;
use std::num::NonZeroU32;
use ts_rs::TS;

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
    pub evidence_days: Option<f64>,
    pub monitors: Option<Vec<MonitorConfig>>,
    pub alerts: Option<Vec<AlertConfig>>,
    /// Where people reach this server.
    #[ts(optional, type = "string")]
    pub public_url: Option<PageUrl>,
    /// These two are for monitors that give none.
    #[ts(optional, type = "string")]
    pub url: Option<PageUrl>,
    #[ts(optional, type = "number")]
    pub timeout: Option<Timeout>,
    /// `PLAYWRIGHT_RUNNERS` at the start.
    pub regions_variable: Option<String>,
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

/// The error does not quote `variable`, whose URLs are not for every caller to see.
pub fn regions_of(given: Option<&Regions>, variable: Option<&str>) -> Result<Regions, String> {
    match (given, variable.filter(|text| !text.trim().is_empty())) {
        (Some(regions), _) => Ok(regions.clone()),
        (None, None) => Ok(Regions::new()),
        (None, Some(text)) => json::from_javascript(text).map_err(|_| {
            "PLAYWRIGHT_RUNNERS must be a JSON object that maps each region to an http or https URL".into()
        }),
    }
}
