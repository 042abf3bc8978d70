//! `--update`: writes a passing run's heals and new evidence back to its file.

use super::test_run::TestRun;
use crate::{primitives::CATALOG, verdict::Filing};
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
        let (mut by_window, sessions, mut repairs) = {
            let mut progress = self.progress.lock();
            (mem::take(&mut progress.observed), progress.sessions.clone(), mem::take(&mut progress.repairs))
        };
        for (position, steps) in &mut repairs {
            if steps.iter().any(|step| self.context.console.masking.would_hide(&step.written.args.to_string())) {
                return Err("a step of its repair spells out a secret".into());
            }
            let observed = by_window.entry(self.plan.blocks[position.block].window).or_default();
            observed.extend(steps.iter_mut().filter_map(|step| Some((*position, step.outcome.observation.take()?))));
            observed.sort_by_key(|(_, observation)| observation.began);
        }
        let mut all = Vec::new();
        for (window, mut observed) in by_window {
            let mut steps: Vec<_> = observed.iter_mut().flat_map(|(_, step)| step.leaves_mut()).collect();
            if let Some(session) = sessions.get(&window) {
                filing.file_for_test(session.observe(&mut steps).await);
            }
            all.append(&mut observed);
        }

        // From the last, since a repair moves the actions behind it.
        all.sort_by_key(|(position, _)| *position);
        for observed in all.chunk_by(|one, next| one.0 == next.0).rev() {
            let position = observed[0].0;
            let Some(actions) = revision.blocks[position.block]["actions"].as_array_mut() else { continue };
            let (old, repair) = (actions[position.action].clone(), repairs.iter().find(|(at, _)| *at == position));
            let mut new =
                repair.map_or(vec![old.clone()], |(_, steps)| steps.iter().map(|it| json!(it.written)).collect());
            for (action, (_, observation)) in new.iter_mut().zip(observed) {
                filing.file(action, observation.clone());
            }
            let words = new.iter().filter_map(words_of).collect::<Vec<_>>().join(". ");
            revision.reworded.extend(words_of(&old).map(|before| (before, words)));
            actions.splice(position.action..=position.action, new);
        }
        revision.reworded.reverse();
        let changed_count = filing.changed_count;
        if changed_count > 0 {
            revision.words = revision.reworded.iter().map(|(_, words)| words.clone()).collect();
            revision.evidence = filing.into_records(&json!(revision.blocks));
            revision.save(&self.plan.path)?;
        }
        Ok(changed_count)
    }
}
