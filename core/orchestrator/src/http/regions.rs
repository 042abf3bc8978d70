use crate::{Orchestrator, options::Regions};
use kit_checks::{RunnerError, http::ApiError};
use kit_util::json;

/// `PLAYWRIGHT_RUNNERS` as it was when the request came.
#[derive(Clone)]
pub struct RegionsVariable(pub Option<String>);

impl Orchestrator {
    /// The error does not quote the variable, whose URLs are not for every caller to see.
    pub(super) fn regions(&self, RegionsVariable(variable): RegionsVariable) -> Result<Regions, ApiError> {
        match (&self.regions, variable.filter(|text| !text.trim().is_empty())) {
            (Some(regions), _) => Ok(regions.clone()),
            (None, None) => Ok(Regions::new()),
            (None, Some(text)) => json::from_javascript(&text).map_err(|_| {
                let details =
                    "PLAYWRIGHT_RUNNERS must be a JSON object that maps each region to an http or https URL".into();
                RunnerError::ExecutionFailed { details }.into()
            }),
        }
    }
}
