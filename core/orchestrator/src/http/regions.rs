use crate::{Orchestrator, options::regions_of, types::Regions};
use kit_checks::{RunnerError, http::ApiError};

/// `PLAYWRIGHT_RUNNERS` as it was when the request came.
#[derive(Clone)]
pub struct RegionsVariable(pub Option<String>);

impl Orchestrator {
    pub(super) fn regions(&self, RegionsVariable(variable): RegionsVariable) -> Result<Regions, ApiError> {
        let regions = regions_of(self.regions.as_ref(), variable.as_deref());
        regions.map_err(|details| RunnerError::ExecutionFailed { details }.into())
    }
}
