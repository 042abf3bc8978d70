//! Replays one test: its blocks in order, and adjacent parallel ones together.

use super::{block::BlockRun, test_run::TestRun};
use crate::{
    primitives::CATALOG,
    protocol::{BlockReport, Replayed, Reported, Status, Tone},
};
use futures::future::join_all;
use indexmap::IndexMap;
use kit_browser::{Class, Failure};
use kit_report::Case;
use kit_testfile::{Block, Entry};
use kit_util::{text::clip, time::Timestamp};
use tracing::Instrument;

impl TestRun<'_> {
    pub async fn replay(&self, started_at: Timestamp) -> Replayed {
        let run = async {
            match &self.plan.sign_in {
                Some(sign_in) => self.run_signed_in(sign_in).await,
                None => self.run_blocks().await,
            }
        };
        let mut reports = run.instrument(tracing::info_span!("test", file = self.context.file)).await;
        for report in reports.iter_mut().skip(self.first_block.unwrap_or(0)) {
            let entries = self.plan.blocks.get(report.block).into_iter().flat_map(|block| &block.entries);
            report.seen.not_run = entries.skip(report.seen.begun).map(|(_, entry)| title_of(entry)).collect();
        }
        let has_passed = reports[self.first_block.unwrap_or(0)..].iter().all(|report| report.status == Status::Passed);
        let (name, duration_ms) = (self.plan.name.clone(), Timestamp::now().millis_since(started_at));
        let steps = reports.iter().flat_map(|report| &report.actions).filter(|it| it.error.is_none()).count();
        let (tone, summary) = match reports.iter().find_map(|report| report.error.as_ref()) {
            None => (Tone::Heading, format!("{name} passed: {steps} step(s) in {duration_ms} ms")),
            Some(error) => (Tone::Problem, format!("{name} failed after {steps} step(s): {error}")),
        };
        self.context.console.say(tone, summary).await;
        Replayed {
            status: Status::of(has_passed),
            name,
            test_case_id: None,
            execution_id: None,
            duration_ms,
            healed: self.progress.lock().heal_count,
            attempts: None,
            blocks: reports.into_iter().map(Reported::Run).collect(),
        }
    }

    /// Not yet masked.
    pub(super) fn case(&self, replayed: &Replayed) -> Case {
        let keeps_evidence = self.stage.settings.keeps_evidence;
        let evidence = keeps_evidence.then(|| replayed.evidence(&self.context.console.masking)).flatten();
        // A stranger is not told where the test goes.
        let url = keeps_evidence.then(|| self.plan.placeholders.start_url.to_string());
        Case { evidence, ..replayed.case(url) }
    }

    /// For reports, once the verdict is final.
    pub async fn report(&self, replayed: &Replayed) {
        if self.stage.settings.keeps_evidence {
            self.context.console.report(&Case { file: self.context.file.clone(), ..self.case(replayed) }).await;
        }
    }

    pub(super) async fn run_blocks(&self) -> Vec<BlockReport> {
        let numbered: Vec<_> = self.plan.blocks.iter().enumerate().collect();
        let mut reports = Vec::new();
        for group in numbered.chunk_by(|(_, one), (_, next)| one.is_parallel && next.is_parallel) {
            let mut by_window = IndexMap::<_, Vec<_>>::new();
            for (index, block) in group {
                by_window.entry(block.window).or_default().push((*index, *block));
            }
            let windows = by_window.into_values().map(|blocks| self.run_in_order(blocks));
            reports.extend(join_all(windows).await.into_iter().flatten());
        }
        reports.sort_by_key(|report| report.block);
        reports
    }

    async fn run_in_order(&self, blocks: Vec<(usize, &Block)>) -> Vec<BlockReport> {
        let mut reports = Vec::new();
        for (index, block) in blocks {
            let mut report = BlockReport::skipped(index, block);
            let cleans_up = block.always_runs && !self.context.console.interrupt.is_cancelled();
            let is_cut_off = !cleans_up && self.progress.lock().last_block.is_some_and(|last| index > last);
            if index >= self.first_block.unwrap_or(0) && !is_cut_off {
                BlockRun::new(self, block, &mut report).run().await;
            }
            let is_fatal =
                |error: &Failure| block.is_critical || matches!(error.class, Class::PauseAborted | Class::Interrupted);
            if report.error.as_ref().is_some_and(is_fatal) {
                let last_block = &mut self.progress.lock().last_block;
                *last_block = Some(last_block.map_or(index, |last| last.min(index)));
            }
            reports.push(report);
        }
        reports
    }
}

fn title_of(entry: &Entry) -> String {
    let words = match entry {
        Entry::Saved(stored) => CATALOG.title(&stored.read()),
        Entry::Component(it) => format!("{}.{}", it.component, it.method),
        Entry::Pause { brief, .. } => format!("pause: {brief}"),
    };
    clip(&words, 100).into()
}
