//! One file that needs no network and no script.

use crate::{Case, Evidence, Report, Status, Timeline};
use indexmap::{IndexMap, IndexSet};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde::Deserialize;

const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

fn page(title: &str, policy: Option<&str>, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                @if let Some(policy) = policy { meta http-equiv="content-security-policy" content=(policy); }
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body { (body) }
        }
    };
    page.into_string()
}

/// A page in the report's style, around markup of our own.
pub fn shell(title: &str, markup: &'static str) -> String {
    page(title, None, PreEscaped(markup.into()))
}

impl Status {
    fn word(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Error => "error",
        }
    }
}

impl Report {
    pub fn html(&self) -> String {
        let count = |status| self.cases.iter().filter(|case| case.status == status).count();
        let timelines: Vec<_> = self.cases.iter().map(|it| Timeline::deserialize(it.details.as_ref()?).ok()).collect();
        let healed: u64 = timelines.iter().flatten().map(|timeline| u64::from(timeline.healed)).sum();
        let body = html! {
            main {
                h1 { (self.title) }
                p.muted {
                    (count(Status::Pass)) " passed, " (count(Status::Fail)) " failed, " (count(Status::Error)) " errored"
                    @if healed > 0 { ", " (healed) (if healed == 1 { " step healed" } else { " steps healed" }) }
                }
                @if self.cases.iter().any(|case| case.group.is_some()) { (self.grid(&timelines)) }
                @for (index, (it, timeline)) in self.cases.iter().zip(&timelines).enumerate() { (case(index, it, timeline.as_ref())) }
            }
        };
        page(&self.title, Some(POLICY), body)
    }

    fn grid(&self, timelines: &[Option<Timeline>]) -> Markup {
        let groups: IndexSet<_> = self.cases.iter().map(|case| &case.group).collect();
        let mut rows = IndexMap::<_, Vec<_>>::new();
        self.cases.iter().enumerate().for_each(|(index, case)| rows.entry(&case.name).or_default().push((index, case)));
        html! {
            table {
                tr { th { "Runner" } @for group in &groups { th { (group.as_deref().unwrap_or("here")) } } }
                @for (name, cases) in &rows {
                    tr {
                        th scope="row" { (name) }
                        @for group in &groups {
                            td {
                                @for (index, case) in cases.iter().filter(|(_, case)| case.group == **group) {
                                    a.badge.(case.status.word()) href={ "#case-" (index) } { (case.status.word()) }
                                    @if timelines[*index].as_ref().is_some_and(|it| it.healed > 0) { " " span.badge.healed { "healed" } }
                                    span.muted { " " (case.duration_ms) " ms " }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn case(index: usize, case: &Case, timeline: Option<&Timeline>) -> Markup {
    let has_healed = timeline.is_some_and(|it| it.healed > 0);
    html! {
        details id={ "case-" (index) } open[case.status != Status::Pass || has_healed] {
            summary {
                span.badge.(case.status.word()) { (case.status.word()) }
                @if has_healed { " " span.badge.healed { "healed" } }
                " " strong { (case.name) }
                span.muted { @if let Some(group) = &case.group { " in " (group) } @if let Some(file) = &case.file { " · " (file) } " · " (case.duration_ms) " ms" }
            }
            @if let Some(message) = &case.message { pre.message { (message) } }
            @if let Some(location) = &case.location { p.muted { "at " (location) } }
            @if let Some(timeline) = timeline { (steps(timeline, case.message.as_ref())) }
            @else if let Some(details) = &case.details { pre { (format!("{details:#}")) } }
            @if let Some(it) = &case.evidence { (evidence(it)) }
        }
    }
}

fn steps(timeline: &Timeline, shown_above: Option<&String>) -> Markup {
    let ends = timeline.steps.iter().map(|step| f64::from(step.start_ms) + f64::from(step.duration_ms));
    let whole = ends.fold(1.0, f64::max);
    let share = |ms: u32| format!("{:.1}%", f64::from(ms) * 100.0 / whole);
    html! {
        ol.steps {
            @for step in &timeline.steps {
                li.fail[!step.passed].healed[step.passed && step.heal.is_some()] {
                    span {
                        (if step.passed { "✓ " } else { "✗ " }) (step.title)
                        @if let Some(error) = step.error.as_ref().filter(|it| Some(*it) != shown_above) { pre { (error) } }
                        @if let Some(heal) = &step.heal { span.heal { "Before: " del { (heal.from) } br; "After: " ins { (heal.to) } @if let Some(reason) = &heal.reason { br; "Taken since " (reason) } } }
                    }
                    span.track { span style={ "left:" (share(step.start_ms)) ";width:" (share(step.duration_ms)) } {} }
                    span.muted { (step.duration_ms) " ms" }
                }
            }
        }
    }
}

fn evidence(evidence: &Evidence) -> Markup {
    let lists = [("Console errors", &evidence.console_errors), ("Failed requests", &evidence.failed_requests)];
    html! {
        .evidence {
            @if let Some(image) = &evidence.screenshot {
                img alt="The page when the check failed" src={ "data:image/jpeg;base64," (image) };
            } @else {
                p.muted { "No picture: the page had closed, did not answer, or showed a secret." }
            }
            div {
                @for (title, lines) in lists {
                    h2 { (title) }
                    @if lines.is_empty() { p.muted { "None" } } @else { pre { (lines.join("\n")) } }
                }
            }
        }
    }
}
