//! Replays one test: its blocks in order, and adjacent parallel ones together.

mod block;
mod check;
mod suite;

pub use check::run_check;
pub use suite::run_files;

use crate::{
    console::{Console, Tone},
    file::{Block, Rewrite},
    hosted::Platform,
    keystrokes::Keystrokes,
    options::Settings,
    perform::Performer,
    placeholders::Profile,
    plan::Plan,
    protocol::{BlockReport, Replayed, Reported, Status},
};
use futures::future::join_all;
use indexmap::IndexMap;
use kit_browser::{Class, Failure, Pool, Window};
use kit_common::time::Timestamp;
use parking_lot::Mutex;
use std::{collections::HashMap, path::Path, sync::Arc};

pub struct Replay<'a> {
    pub plan: &'a Plan,
    pub pool: &'a Pool,
    pub settings: &'a Settings,
    pub console: &'a Console,
    pub platform: Option<&'a Platform<'a>>,
    /// Set in a suite.
    pub file: Option<&'a str>,
    /// Blocks before this one are left out.
    pub first_block: Option<usize>,
    pub progress: Mutex<Progress>,
    pub keystrokes: Keystrokes,
}

#[derive(Default)]
pub struct Progress {
    windows: HashMap<u32, Arc<Window>>,
    /// The account that each window last used.
    profiles: HashMap<u32, Profile>,
    /// Blocks after this one are skipped.
    last_block: Option<usize>,
    heal_count: u32,
    pub rewrites: Vec<Rewrite>,
}

impl Replay<'_> {
    fn performer(&self, block_index: usize) -> Performer<'_> {
        Performer {
            console: self.console,
            placeholders: &self.plan.placeholders,
            profile: None,
            timeout: self.settings.timeout,
            deadline: self.settings.deadline,
            guard: self.settings.guard.as_ref(),
            sign_in_origins: if self.platform.is_some() { &self.settings.allowed_origins } else { &[] },
            keystrokes: &self.keystrokes,
            is_quiet: false,
            test_folder: self.plan.path.parent().unwrap_or(Path::new("")),
            is_recording: false,
            may_heal: self.settings.may_heal,
            has_parent: false,
            file: self.file,
            block_index,
            action_index: 0,
        }
    }

    pub async fn run(&self, started_at: Timestamp) -> Replayed {
        let numbered: Vec<_> = self.plan.blocks.iter().enumerate().collect();
        let mut reports = Vec::new();
        for group in numbered.chunk_by(|(_, one), (_, next)| one.is_parallel && next.is_parallel) {
            let mut by_window = IndexMap::<_, Vec<_>>::new();
            group.iter().for_each(|(index, block)| by_window.entry(block.window).or_default().push((*index, *block)));
            reports.extend(
                join_all(by_window.into_values().map(|blocks| self.run_in_order(blocks))).await.into_iter().flatten(),
            );
        }
        reports.sort_by_key(|report| report.block);

        let has_passed = reports[self.first_block.unwrap_or(0)..].iter().all(|report| report.status == Status::Passed);
        let (name, duration_ms, healed) =
            (self.plan.name.clone(), Timestamp::now().millis_since(started_at), self.progress.lock().heal_count);
        let steps = reports.iter().flat_map(|report| &report.actions).filter(|it| it.error.is_none()).count();
        match reports.iter().find_map(|report| report.error.as_ref()) {
            None => {
                self.console.say(Tone::Heading, format!("{name} passed: {steps} step(s) in {duration_ms} ms")).await
            }
            Some(error) => {
                self.console.say(Tone::Problem, format!("{name} failed after {steps} step(s): {error}")).await
            }
        }
        let blocks = reports.into_iter().map(Reported::Run).collect();
        Replayed {
            status: Status::of(has_passed),
            name,
            test_case_id: None,
            execution_id: None,
            duration_ms,
            healed,
            blocks,
        }
    }

    /// For reports, once the verdict is final.
    pub async fn report(&self, replayed: &Replayed) {
        if self.settings.keeps_evidence || self.settings.proxy.is_some() {
            let case = replayed.case(self.settings.keeps_evidence);
            self.console.report(&kit_report::Case { file: self.file.map(Into::into), ..case }).await;
        }
    }

    async fn run_in_order(&self, blocks: Vec<(usize, &Block)>) -> Vec<BlockReport> {
        let mut reports = Vec::new();
        for (index, block) in blocks {
            let mut report = BlockReport::skipped(index, block);
            if index >= self.first_block.unwrap_or(0)
                && self.progress.lock().last_block.is_none_or(|last| index <= last)
            {
                self.run_block(block, &mut report).await;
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

    /// For a browser that goes on to other tests. A page that hangs ends here.
    pub fn close_windows(&self) {
        self.progress.lock().windows.drain().for_each(|(_, window)| window.close());
    }
}
