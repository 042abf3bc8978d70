//! What the stores that have no query engine share, and the order of agents in all of them.

use kit_agent::records::{AgentSummary, InvocationLog, LogFilter, StoredAgent};
use kit_util::time::Timestamp;
use std::cmp::Reverse;

pub fn by_name(agents: impl Iterator<Item = AgentSummary>) -> Vec<AgentSummary> {
    let mut agents: Vec<_> = agents.collect();
    agents.sort_by_cached_key(|agent| (agent.name.to_lowercase(), agent.name.clone(), agent.id.clone()));
    agents
}

pub fn stamped(mut agent: StoredAgent) -> StoredAgent {
    agent.fields.insert("updatedAt".into(), Timestamp::now().to_string().into());
    agent
}

pub fn newest<T: Clone>(items: &[T], limit: Option<usize>) -> Vec<T> {
    items[limit.map_or(0, |limit| items.len().saturating_sub(limit))..].into()
}

/// `logs` come latest written first, which settles ties.
pub fn select<'a>(logs: impl Iterator<Item = &'a InvocationLog>, filter: &LogFilter) -> Vec<InvocationLog> {
    let time = |log: &InvocationLog| log.timestamp.parse::<Timestamp>().ok();
    let mut found: Vec<_> = logs
        .filter(|log| filter.agent_id.as_ref().is_none_or(|id| *id == log.agent_id))
        .filter(|log| filter.session_id.is_none() || filter.session_id == log.session_id)
        .filter(|log| filter.since.is_none() || time(log) >= filter.since)
        .collect();
    found.sort_by_cached_key(|log| Reverse(time(log)));
    let (offset, limit) = (filter.offset.unwrap_or(0), filter.limit.unwrap_or(u64::MAX));
    found.into_iter().skip(offset as usize).take(limit as usize).cloned().collect()
}
