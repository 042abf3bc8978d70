//! What model calls cost, by the user's prices.

use crate::{
    AgentError, Caller, Result,
    definition::ModelConfig,
    meter::Meter,
    records::{InvocationLog, LogFilter, TokenUsage},
};
use std::collections::HashMap;

impl Caller {
    pub(crate) fn new_meter(&self) -> Meter {
        Meter::new(self.runner.settings.prices.as_ref().map(|_| 0.0))
    }

    pub(crate) fn price(&self, model: &ModelConfig, usage: TokenUsage) -> Option<f64> {
        let price = self.runner.settings.prices.as_ref()?.get(&model.to_string());
        if price.is_none() {
            self.warn_once(format!("`prices` has none for \"{model}\", so what uses it has no `cost`"));
        }
        Some(price?.of(usage))
    }

    /// The sum of the logs that the filter finds, in which a child counts once.
    pub async fn cost(&self, filter: LogFilter) -> Result<Option<f64>> {
        if filter.limit.is_none() && self.stores.logs.may_have_dropped(&filter) {
            let advice = "Give a later `since`, or use a store that keeps all";
            return Err(AgentError::store(format!("The sum would lack logs that the store has dropped. {advice}")));
        }
        let logs = self.stores.logs.logs(filter).await?;
        // A store of the user's own may keep a paused run's log beside its newer one.
        let by_id: HashMap<_, _> = logs.iter().rev().map(|log| (&log.id, log)).collect();
        let is_counted = |log: &&InvocationLog| log.details.parent_id.as_ref().is_none_or(|id| !by_id.contains_key(id));
        Ok(by_id.values().copied().filter(is_counted).try_fold(0.0, |sum, log| Some(sum + log.details.cost?)))
    }
}
