//! A replay as a runner's result, and as a case in a report.

use super::{
    error::RunnerError,
    results::{ActionResult, BlockReport, Replayed, Reported, Status},
};
use kit_browser::Class;
use kit_report::{Case, Evidence, Heal, Step, Timeline};
use serde_json::json;

impl Replayed {
    /// Without those that were carried over from an earlier execution.
    pub(crate) fn own_blocks(&self) -> impl Iterator<Item = &BlockReport> {
        self.blocks.iter().filter_map(|it| if let Reported::Run(block) = it { Some(block) } else { None })
    }

    pub(crate) fn case(&self, has_evidence: bool) -> Case {
        let blocks: Vec<_> = self.own_blocks().collect();
        let step = |action: &ActionResult| Step {
            title: action.title.clone(),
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
        let steps = blocks.iter().flat_map(|block| &block.actions).flat_map(with_arms).map(step).collect();
        let failed = blocks.iter().find_map(|block| Some((*block, block.error.as_ref()?)));
        let (status, message) = match failed {
            Some((_, failure)) => (verdict(failure.class), Some(failure.to_string())),
            None if self.status == Status::Passed => (kit_report::Status::Pass, None),
            None => (kit_report::Status::Fail, Some("A block before the first one that ran has not passed".into())),
        };
        Case {
            name: self.name.clone(),
            status,
            duration_ms: self.duration_ms.into(),
            message,
            details: Some(json!(Timeline { steps, healed: self.healed })),
            evidence: failed.filter(|_| has_evidence).map(|(block, _)| evidence(block)),
            ..Case::default()
        }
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

fn with_arms(action: &ActionResult) -> Vec<&ActionResult> {
    [action].into_iter().chain(action.arm.iter().flat_map(with_arms)).collect()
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

fn evidence(block: &BlockReport) -> Evidence {
    let errors = block.console_capture.iter().filter(|line| ["error", "pageerror"].contains(&line.r#type.as_str()));
    Evidence {
        screenshot: block.screenshot.clone(),
        console_errors: errors.map(|line| line.text.clone()).collect(),
        failed_requests: block
            .network_failures
            .iter()
            .map(|it| format!("{} {}: {}", it.method, it.url, it.error))
            .collect(),
    }
}
