//! Steps on a timeline, with their heals, pictures and requests.

use super::picture::Figure;
use crate::{Heal, Request, Step, StepEvidence, Timeline, without_terminal_codes};
use maud::{Markup, html};
use std::collections::HashMap;

pub struct Steps<'a> {
    id: &'a str,
    timeline: &'a Timeline,
    evidence: HashMap<usize, &'a StepEvidence>,
    whole_ms: f64,
}

impl<'a> Steps<'a> {
    pub fn new(id: &'a str, timeline: &'a Timeline, evidence: &'a [StepEvidence]) -> Self {
        let requests = evidence.iter().flat_map(|step| &step.requests).map(|it| (it.start_ms, it.duration_ms));
        let spans = timeline.steps.iter().map(|step| (step.start_ms, step.duration_ms)).chain(requests);
        let whole_ms = spans.map(|(start, duration)| f64::from(start) + f64::from(duration)).fold(1.0, f64::max);
        Self { id, timeline, evidence: evidence.iter().map(|it| (it.step, it)).collect(), whole_ms }
    }

    /// An error that is `told` elsewhere is not repeated.
    pub fn of_block(&self, block: Option<usize>, told: Option<&String>) -> Markup {
        let ran: Vec<_> = self.timeline.steps.iter().enumerate().filter(|(_, step)| step.block == block).collect();
        let not_run: Vec<_> = self.timeline.not_run.iter().flatten().filter(|step| step.block == block).collect();
        html! {
            @if !ran.is_empty() || !not_run.is_empty() {
                ol.steps {
                    @for (index, step) in ran { (self.step(index, step, told)) }
                    @for step in not_run { li.muted { .line { span { "○ " (step.title) } span.time.last { "did not run" } } } }
                }
            }
        }
    }

    fn step(&self, index: usize, step: &Step, told: Option<&String>) -> Markup {
        let evidence = self.evidence.get(&index).copied();
        let tone = match step {
            Step { passed: false, .. } => "fail",
            Step { heal: Some(_), .. } => "healed",
            _ => "pass",
        };
        html! {
            li.(tone) {
                .line {
                    span.step { span.sign { (if step.passed { "✓ " } else { "✗ " }) } (step.title) }
                    (self.span(step.start_ms, step.duration_ms))
                }
                @if let Some(error) = step.error.as_ref().filter(|it| Some(*it) != told) {
                    pre { (without_terminal_codes(error.clone())) }
                }
                @if let Some(it) = &step.heal { (heal(it)) }
                @if let Some(evidence) = evidence {
                    @for request in &evidence.requests { (self.request(request)) }
                    (self.pictures(evidence))
                }
            }
        }
    }

    fn span(&self, start_ms: u32, duration_ms: u32) -> Markup {
        let share = |ms: u32| format!("{:.1}%", f64::from(ms) * 100.0 / self.whole_ms);
        html! {
            span.track { span style={ "left:" (share(start_ms)) ";width:" (share(duration_ms)) } {} }
            span.muted.time.last { (duration_ms) " ms" }
        }
    }

    fn request(&self, request: &Request) -> Markup {
        let has_failed = request.status.map_or(request.error.is_some(), |status| status >= 400);
        html! {
            .line.request.fail[has_failed] {
                span.title {
                    (request.method) " " (request.url)
                    @if let Some(status) = request.status { " " b { (status) } }
                    @if let Some(error) = &request.error { " " b { (error) } }
                }
                (self.span(request.start_ms, request.duration_ms))
            }
        }
    }

    fn pictures(&self, evidence: &StepEvidence) -> Markup {
        let figure = |name: &str, caption, image, mark| {
            let id = format!("{}-step-{}-{name}", self.id, evidence.step);
            Figure { id, caption, image, mark, is_close_up: true }.render()
        };
        let taken = evidence.healed.as_ref().and_then(|it| Some((it.screenshot.as_deref()?, it.element)));
        html! {
            @if taken.is_some() || evidence.screenshot.is_some() {
                .pictures.large[taken.is_some()] {
                    @if let Some((image, mark)) = taken { (figure("heal", "The element that was taken, before the step", image, mark)) }
                    @if let Some(image) = evidence.screenshot.as_deref() { (figure("page", "The page after the step", image, None)) }
                }
            }
        }
    }
}

fn heal(heal: &Heal) -> Markup {
    html! {
        p.heal {
            "Before: " del { (heal.from) } br; "After: " ins { (heal.to) }
            @if let Some(reason) = &heal.reason { br; span.muted { "Taken since " (reason) } }
        }
    }
}
