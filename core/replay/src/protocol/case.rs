//! A replay as a runner's result, and as a case in a report.

use super::{
    error::RunnerError,
    results::{ActionResult, BlockReport, Replayed, Reported, Status},
};
use crate::secrets::Masking;
use kit_browser::Class;
use kit_report::{BlockEvidence, Case, Evidence, Heal, NotRun, Request, Scene, Step, StepEvidence, Timeline};
use serde_json::json;

impl Replayed {
    /// Without those that were carried over from an earlier execution.
    pub(crate) fn own_blocks(&self) -> impl Iterator<Item = &BlockReport> {
        self.blocks.iter().filter_map(|it| if let Reported::Run(block) = it { Some(block) } else { None })
    }

    /// Without evidence. `url` is where the test began.
    pub(crate) fn case(&self, url: Option<String>) -> Case {
        let blocks: Vec<_> = self.own_blocks().collect();
        let number = |block: &BlockReport| (blocks.len() > 1).then_some(block.block);
        let step = |block: &BlockReport, action: &ActionResult| Step {
            title: action.title.clone(),
            block: number(block),
            passed: action.status == Status::Passed,
            start_ms: blocks.first().map_or(0, |first| action.started_at.millis_since(first.started_at)),
            duration_ms: action.completed_at.millis_since(action.started_at),
            error: action.error.as_ref().map(ToString::to_string),
            heal: action.evidence.healed.as_ref().map(|it| Heal {
                from: it.was.clone(),
                to: it.now.clone(),
                reason: Some(it.reason.clone()),
            }),
        };
        let (mut steps, mut not_run) = (Vec::new(), Vec::new());
        for block in &blocks {
            let ran: Vec<_> = block.steps().collect();
            steps.extend(ran.iter().map(|action| step(block, action)));
            let titles = ran.iter().rev().flat_map(|action| &action.seen.not_run).chain(&block.seen.not_run);
            not_run.extend(titles.map(|title| NotRun { title: title.clone(), block: number(block) }));
        }
        let not_run = (!not_run.is_empty()).then_some(not_run);
        let (status, message) = match blocks.iter().find_map(|block| block.error.as_ref()) {
            Some(failure) => (verdict(failure.class), Some(failure.to_string())),
            None if self.status == Status::Passed => (kit_report::Status::Pass, None),
            None => (kit_report::Status::Fail, Some("A block before the first one that ran has not passed".into())),
        };
        Case {
            name: self.name.clone(),
            status,
            duration_ms: self.duration_ms.into(),
            message,
            attempts: self.attempts,
            details: Some(json!(Timeline { steps, healed: self.healed, not_run, url })),
            ..Case::default()
        }
    }

    /// None for a plain pass. Its texts are still to be masked.
    pub(crate) fn evidence(&self, masking: &Masking) -> Option<Evidence> {
        let steps = self.step_evidence(masking);
        if steps.is_empty() && self.own_blocks().all(|block| block.error.is_none()) {
            return None;
        }
        let mut blocks: Vec<_> = self.own_blocks().map(|block| block_evidence(block, masking)).collect();
        let mut scene = Scene {
            console_errors: blocks.iter().flat_map(|it| it.scene.console_errors.clone()).collect(),
            failed_requests: blocks.iter().flat_map(|it| it.scene.failed_requests.clone()).collect(),
            ..Scene::default()
        };
        if let Some(BlockEvidence { scene: first, .. }) = blocks.iter_mut().find(|block| block.error.is_some()) {
            (scene.screenshot, scene.element) = (first.screenshot.take(), first.element.take());
            (scene.page_url, scene.page_text) = (first.page_url.take(), first.page_text.take());
        }
        let (blocks, steps) = ((blocks.len() > 1).then_some(blocks), (!steps.is_empty()).then_some(steps));
        let mut evidence = Evidence { scene, blocks, steps };
        evidence.bound();
        Some(evidence)
    }

    fn step_evidence(&self, masking: &Masking) -> Vec<StepEvidence> {
        let began = self.own_blocks().next().map(|first| first.started_at);
        let steps = self.own_blocks().flat_map(|block| block.steps().map(move |action| (block, &action.seen)));
        let evidence = steps.enumerate().map(|(step, (block, seen))| {
            let offset_ms = began.map_or(0, |began| block.started_at.millis_since(began));
            let in_test = |it: &Request| Request { start_ms: it.start_ms.saturating_add(offset_ms), ..it.clone() };
            StepEvidence {
                step,
                healed: seen.healed.as_ref().and_then(|photo| photo.unless_secret(masking)),
                screenshot: seen.after.upgrade().and_then(|photo| photo.unless_secret(masking)?.screenshot),
                requests: seen.requests.iter().map(in_test).collect(),
            }
        });
        evidence.filter(|it| it.healed.is_some() || it.screenshot.is_some() || !it.requests.is_empty()).collect()
    }
}

impl RunnerError {
    pub(crate) fn case(&self) -> Case {
        Case {
            name: json!(self)["class"].as_str().unwrap_or_default().into(),
            status: kit_report::Status::Error,
            message: Some(self.to_string()),
            ..Case::default()
        }
    }
}

/// An error is a fault of the test or of this machine, and says nothing of the app.
fn verdict(class: Class) -> kit_report::Status {
    match class {
        Class::ElementNotFound
        | Class::ElementAmbiguous
        | Class::ElementNotActionable
        | Class::Timeout
        | Class::CheckFailed
        | Class::EffectFailed
        | Class::ExtractValidationFailed
        | Class::EvaluateFailed
        | Class::NavigationFailed => kit_report::Status::Fail,
        _ => kit_report::Status::Error,
    }
}

fn block_evidence(block: &BlockReport, masking: &Masking) -> BlockEvidence {
    let errors = block.console_capture.iter().filter(|line| ["error", "pageerror"].contains(&line.r#type.as_str()));
    let requests = block.network_failures.iter().map(|it| format!("{} {}: {}", it.method, it.url, it.error));
    let picture = block.seen.photo.as_ref().and_then(|photo| photo.unless_secret(masking));
    let scene = Scene {
        element: picture.as_ref().and_then(|it| it.element),
        screenshot: picture.and_then(|it| it.screenshot),
        page_url: block.seen.page_url.clone(),
        page_text: block.seen.page_text.clone(),
        console_errors: errors.map(|line| line.text.clone()).collect(),
        failed_requests: requests.collect(),
    };
    BlockEvidence { block: block.block, error: block.error.as_ref().map(ToString::to_string), scene }
}
