//! Extends the summary of a session or a bucket, a bounded piece at a time.

use super::{
    fitting,
    remembered::{Subject, Summary},
    summary::{condense, summary_message},
};
use crate::{AgentError, Caller, Result, model::ModelProvider};
use kit_util::json;
use sha2::{Digest, Sha256};

const STATE_KEY: &str = "summary";
const MOST_TOKENS: usize = 8000;
const LEAST_LINES: usize = 20;
const BYTES_PER_TOKEN: usize = 4;
/// A model that refuses less than this is not refusing it for its length.
const LEAST_BYTES: usize = 2000;

/// The most that one call is given, beside the summary so far.
pub struct Pieces {
    pub most_lines: usize,
    pub most_tokens: Option<usize>,
}

pub struct Keeper<'a> {
    pub caller: &'a Caller,
    pub subject: Subject,
}

fn hashed(hash: Sha256, lines: &[String]) -> Sha256 {
    lines.iter().fold(hash, |hash, line| hash.chain_update(line).chain_update([0]))
}

fn fingerprint(hash: &Sha256) -> String {
    format!("{:x}", hash.clone().finalize())
}

fn may_be_too_long(error: &AgentError) -> bool {
    matches!(error, AgentError::ModelError { fault, .. } if matches!(fault.status, Some(400 | 413)))
}

async fn add_to(summary: &str, text: &str, models: &dyn ModelProvider) -> Result<String> {
    let earlier = (!summary.is_empty()).then(|| summary_message(summary).content);
    let source: Vec<_> = earlier.into_iter().chain([text.into()]).collect();
    condense(&source, models, &Default::default()).await
}

impl Keeper<'_> {
    fn note_failure(&self, error: &AgentError) {
        self.caller.warn_once(format!("Summaries are kept in memory only. {error}"));
    }

    /// The summary that stands for most of these lines. It covers none if there is no such summary.
    pub async fn recall(&self, lines: &[String]) -> Summary {
        let mut known = Vec::from_iter(self.caller.runner.summaries.get(&self.subject));
        if let Subject::Session(id) = &self.subject {
            let stored = self.caller.stores.sessions.state(id, STATE_KEY).await;
            known.extend(
                stored.inspect_err(|it| self.note_failure(it)).ok().flatten().and_then(|it| json::parse(&it).ok()),
            );
        }
        known.sort_by_key(|summary: &Summary| summary.covered);
        let fits = |summary: &Summary| {
            lines
                .get(..summary.covered)
                .is_some_and(|it| fingerprint(&hashed(Sha256::new(), it)) == summary.fingerprint)
        };
        known.into_iter().rfind(fits).unwrap_or_default()
    }

    async fn keep(&self, summary: &Summary) {
        self.caller.runner.summaries.put(self.subject.clone(), summary.clone());
        if let Subject::Session(id) = &self.subject {
            let stored = self.caller.stores.sessions.put_state(id, STATE_KEY, json::to_string(summary)).await;
            stored.unwrap_or_else(|error| self.note_failure(&error));
        }
    }

    /// Makes it cover all the lines. Each piece is kept, so a failure loses only one.
    pub async fn extend(
        &self,
        mut summary: Summary,
        lines: &[String],
        pieces: Pieces,
        models: &dyn ModelProvider,
    ) -> Result<Summary> {
        let mut budget =
            (BYTES_PER_TOKEN * pieces.most_tokens.unwrap_or(MOST_TOKENS).min(MOST_TOKENS)).max(LEAST_BYTES);
        let mut hash = hashed(Sha256::new(), &lines[..summary.covered]);
        while summary.covered < lines.len() {
            let next = &lines[summary.covered..];
            let sizes = next.iter().take(pieces.most_lines.max(LEAST_LINES)).map(|line| line.len() + 2);
            let piece = &next[..fitting(sizes, budget).max(1)];
            let whole = piece.join("\n\n");
            let mut rest = whole.as_str();
            while !rest.is_empty() {
                let (part, after) = rest.split_at(rest.floor_char_boundary(budget));
                match add_to(&summary.text, part, models).await {
                    Ok(text) => (summary.text, rest) = (text, after),
                    Err(error) if may_be_too_long(&error) && part.len() > LEAST_BYTES => budget = part.len() / 2,
                    Err(error) => return Err(error),
                }
            }
            hash = hashed(hash, piece);
            (summary.covered, summary.fingerprint) = (summary.covered + piece.len(), fingerprint(&hash));
            self.keep(&summary).await;
        }
        Ok(summary)
    }
}
