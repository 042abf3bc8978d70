//! `--update`: writes a passing run's heals and new evidence back to its file.

use super::test_run::TestRun;
use crate::{primitives::CATALOG, session::Position, verdict::Filing};
use kit_testfile::Revision;
use kit_util::json;
use serde_json::{Value, json};
use std::mem;

fn words_of(action: &Value) -> Option<String> {
    json::decode(action).ok().map(|written| CATALOG.words(&written))
}

impl TestRun<'_> {
    /// Gives the number of steps that changed. The windows must still be open.
    pub(super) async fn update_file(&self) -> Result<usize, String> {
        let mut revision = Revision::open(&self.plan.path, self.plan.digest)?;
        let mut filing = Filing::new(
            mem::take(&mut revision.evidence),
            Some(&self.context.console.masking),
            &self.plan.placeholders.variables,
        );
        let (by_window, sessions) = {
            let mut progress = self.progress.lock();
            (mem::take(&mut progress.observed), progress.sessions.clone())
        };
        let mut all = Vec::new();
        for (window, mut observed) in by_window {
            let mut steps: Vec<_> = observed.iter_mut().flat_map(|(_, step)| step.leaves_mut()).collect();
            if let Some(session) = sessions.get(&window) {
                filing.file_for_test(session.observe(&mut steps).await);
            }
            all.append(&mut observed);
        }

        all.sort_by_key(|(position, _)| (position.block, position.action));
        for (Position { block, action }, observation) in all {
            let action = &mut revision.blocks[block]["actions"][action];
            let before = words_of(action);
            filing.file(action, observation);
            revision.reworded.extend(before.zip(words_of(action)));
        }
        let changed_count = filing.changed_count;
        if changed_count > 0 {
            revision.words = revision.reworded.iter().map(|(_, words)| words.clone()).collect();
            revision.evidence = filing.into_records(&json!(revision.blocks));
            revision.save(&self.plan.path)?;
        }
        Ok(changed_count)
    }
}
