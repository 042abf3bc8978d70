use super::{
    fitting,
    remembered::Subject,
    summaries::{Keeper, Pieces},
    tokens,
};
use crate::{Caller, Result, config::ContextStrategy, model::ModelProvider, records::ContextEntry};
use indexmap::IndexSet;
use kit_util::time::Timestamp;
use std::cmp::Reverse;

pub struct Bucket {
    pub id: String,
    pub entries: Vec<ContextEntry>,
}

/// How many of each bucket's newest entries are sent. The token budget goes to the newest of all buckets.
fn shares(buckets: &[Bucket], max_entries: usize, max_tokens: usize) -> Vec<usize> {
    let mut candidates = Vec::new();
    for (at, bucket) in buckets.iter().enumerate() {
        // An entry ranks no higher than those added after it, whatever its time says.
        let mut later_rank = None;
        for entry in bucket.entries.iter().rev().take(max_entries) {
            let time = entry.created_at.parse::<Timestamp>().ok();
            let rank = later_rank.map_or(time, |later| time.min(later));
            later_rank = Some(rank);
            candidates.push((Reverse(rank), at, tokens(&entry.content)));
        }
    }
    candidates.sort_by_key(|(rank, ..)| *rank);
    let mut shares = vec![0; buckets.len()];
    let affordable = fitting(candidates.iter().map(|(.., cost)| *cost), max_tokens);
    for (_, at, _) in &candidates[..affordable] {
        shares[*at] += 1;
    }
    shares
}

impl Caller {
    pub(crate) async fn buckets(&self, ids: &[String], models: &dyn ModelProvider) -> Result<Vec<Bucket>> {
        let config = self.runner.settings.context.unwrap_or_default();
        let (strategy, max_entries) = (config.strategy.unwrap_or_default(), config.max_entries.unwrap_or(20));
        let limit = (strategy == ContextStrategy::Latest).then_some(max_entries);
        let mut buckets = Vec::new();
        for id in ids.iter().collect::<IndexSet<_>>() {
            buckets.push(Bucket { id: id.clone(), entries: self.stores.contexts.context(id, limit).await? });
        }
        if strategy == ContextStrategy::All {
            return Ok(buckets);
        }

        let shares = shares(&buckets, max_entries, config.max_tokens.unwrap_or(usize::MAX));
        for (Bucket { id, entries }, share) in buckets.iter_mut().zip(shares) {
            let mut cut: Vec<_> = entries.drain(..entries.len() - share).collect();
            let lines: Vec<_> = cut.iter().map(|entry| format!("{}: {}", entry.agent_id, entry.content)).collect();
            if let Some(last) = cut.pop().filter(|_| strategy == ContextStrategy::Summary) {
                let keeper = Keeper { caller: self, subject: Subject::Bucket(id.clone()) };
                let pieces = Pieces { most_lines: usize::MAX, most_tokens: config.max_tokens };
                let content = keeper.extend(keeper.recall(&lines).await, &lines, pieces, models).await?.text;
                entries.insert(0, ContextEntry { agent_id: "summary".into(), content, ..last });
            }
        }
        Ok(buckets)
    }
}
