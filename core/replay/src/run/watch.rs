//! `--watch`: runs a test again when its file changes, or a file whose steps it runs.

use super::{plan::Plan, suite::Suite};
use crate::protocol::{Envelope, Tone};
use kit_testfile::{is_test, markdown_in};
use kit_util::time::Timestamp;
use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};
use tokio::time::sleep;

/// Polling sees each way that editors save, on each kind of disk.
const INTERVAL: Duration = Duration::from_millis(200);

type Stamps = HashMap<PathBuf, SystemTime>;

pub struct Watch {
    given: Vec<PathBuf>,
    /// By each test, the files that it is made of.
    parts: HashMap<PathBuf, Vec<PathBuf>>,
    stamps: Stamps,
}

fn stamp(path: &Path) -> Option<(PathBuf, SystemTime)> {
    Some((path.into(), path.metadata().ok()?.modified().ok()?))
}

impl Watch {
    /// To be called before the files are read, so that no change is missed.
    pub fn begin(given: &[PathBuf]) -> Self {
        let mut watch = Self { given: given.into(), parts: HashMap::new(), stamps: Stamps::new() };
        watch.stamps = watch.look().1;
        watch
    }

    /// Ends when the run is interrupted.
    pub async fn rerun_changes(mut self, suite: &Suite<'_>, first: &[Plan]) {
        let console = &suite.stage.console;
        first.iter().for_each(|plan| self.learn(plan));
        console.say(Tone::Heading, "Watching for changes".into()).await;
        while console.interrupt.run_until_cancelled(sleep(INTERVAL)).await.is_some() {
            let mut plans = Vec::new();
            for path in self.take_due() {
                match (suite.load)(&path) {
                    Ok(plan) => plans.push(plan),
                    Err(error) => {
                        console.say(Tone::Problem, error.to_string()).await;
                        console.send(&Envelope::RunnerError { error }).await;
                    }
                }
            }
            if !plans.is_empty() {
                plans.iter().for_each(|plan| self.learn(plan));
                suite.stage.sign_ins.forget();
                suite.run(&plans, Timestamp::now()).await;
            }
        }
    }

    fn learn(&mut self, plan: &Plan) {
        let files = plan.files();
        for (path, modified) in files.iter().filter_map(|path| stamp(path)) {
            self.stamps.entry(path).or_insert(modified);
        }
        self.parts.insert(plan.path.clone(), files);
    }

    /// The markdown files that are there now, and when they and their parts were changed.
    fn look(&self) -> (Vec<PathBuf>, Stamps) {
        let mut found: Vec<_> = self.given.iter().flat_map(|path| markdown_in(path).unwrap_or_default()).collect();
        found.sort();
        found.dedup();
        let stamps = found.iter().chain(self.parts.values().flatten()).filter_map(|path| stamp(path)).collect();
        (found, stamps)
    }

    /// The tests that are new, or have changed since the last call.
    fn take_due(&mut self) -> Vec<PathBuf> {
        let (mut found, stamps) = self.look();
        let has_changed = |path: &PathBuf| stamps.get(path) != self.stamps.get(path);
        found.retain(|path| {
            let is_due = has_changed(path) || self.parts.get(path).is_some_and(|parts| parts.iter().any(has_changed));
            is_due && (self.parts.contains_key(path) || is_test(path))
        });
        self.stamps = stamps;
        found
    }
}
