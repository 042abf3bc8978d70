//! One case: why it ended as it did, and what each of its blocks showed.

use super::{
    listing::{Kind, Listed, filter_classes},
    picture::Figure,
    steps::Steps,
};
use crate::{Evidence, Scene, Timeline, without_terminal_codes};
use maud::{Markup, html};
use std::collections::BTreeSet;

pub fn result(listed: &Listed) -> Markup {
    let (case, id, kind) = (listed.case, listed.id(), listed.kind());
    html! {
        details id=(id) class={ "result " (filter_classes(&[listed])) } open[listed.rank() < Kind::Pending] {
            (summary(listed))
            .body id={ (id) "-body" } {
                @if let Some(message) = &case.message { pre.message.(kind.word()) { (without_terminal_codes(message.clone())) } }
                @if let Some(location) = &case.location { p.muted { "at " (location) } }
                @match (&listed.timeline, &case.details) {
                    (None, Some(details)) => pre { (format!("{details:#}")) },
                    (None, None) if case.message.is_none() => p.muted { (if case.is_pending { "No result yet." } else { "No details." }) },
                    _ => {},
                }
                (blocks(listed, &id))
            }
        }
    }
}

fn summary(listed: &Listed) -> Markup {
    let (case, word) = (listed.case, listed.kind().word());
    let facts = [
        (listed.runner() != case.name).then(|| format!("runner {}", listed.runner())),
        listed.variant.map(|variant| format!("input {variant}")),
        listed.url().map(String::from),
        case.file.clone(),
        case.attempts.map(|count| format!("{count} attempt{}", if count == 1 { "" } else { "s" })),
        (!case.is_pending).then(|| format!("{} ms", case.duration_ms)),
    ];
    html! {
        summary {
            span.badge.(word) { (word) } (listed.heal_badge()) " " strong { (case.name) }
            @if let Some(group) = &case.group { " in " (group) }
            " " span.muted.facts { (facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")) }
        }
    }
}

fn blocks(listed: &Listed, id: &str) -> Markup {
    let (no_steps, no_evidence) = (Timeline::default(), Evidence::default());
    let timeline = listed.timeline.as_ref().unwrap_or(&no_steps);
    let evidence = listed.case.evidence.as_ref().unwrap_or(&no_evidence);
    let steps = Steps::new(id, timeline, evidence.steps.as_deref().unwrap_or_default());
    let of_blocks = evidence.blocks.as_deref().unwrap_or_default();
    let not_run = timeline.not_run.iter().flatten().map(|step| step.block);
    let numbers = timeline.steps.iter().map(|step| step.block).chain(not_run).flatten();
    let numbers: BTreeSet<_> = numbers.chain(of_blocks.iter().map(|it| it.block)).collect();
    let first_failed = of_blocks.iter().find(|it| it.error.is_some()).map(|it| it.block);
    let (message, has_failed) = (listed.case.message.as_ref(), listed.rank() < Kind::Healed);
    html! {
        (steps.of_block(None, message))
        @for number in numbers {
            @let block = of_blocks.iter().find(|it| it.block == number);
            @let error = block.and_then(|it| it.error.as_ref());
            .block {
                h2 { "Block " (number + 1) }
                (steps.of_block(Some(number), error.or(message)))
                @if let Some(block) = block {
                    @let is_first = first_failed == Some(number);
                    @if let Some(error) = error.filter(|_| !is_first) { pre.message.fail { (error) } }
                    @let page = if is_first { &evidence.scene } else { &block.scene };
                    (scene(&format!("{id}-block-{number}"), error.map(|_| page), &block.scene))
                }
            }
        }
        @if listed.case.evidence.is_some() && of_blocks.is_empty() {
            (scene(id, has_failed.then_some(&evidence.scene), &evidence.scene))
        }
    }
}

/// `page` is given for a failure, which also says what it has none of.
fn scene(id: &str, page: Option<&Scene>, logs: &Scene) -> Markup {
    let lists = [("Console errors", &logs.console_errors), ("Failed requests", &logs.failed_requests)];
    let lists: Vec<_> = lists.into_iter().filter(|(_, lines)| page.is_some() || !lines.is_empty()).collect();
    if lists.is_empty() {
        return html! {};
    }
    html! {
        .evidence {
            @if let Some(page) = page {
                @if let Some(image) = &page.screenshot {
                    @let caption = "The page when the check failed";
                    (Figure { id: format!("{id}-picture"), caption, image, mark: page.element, is_close_up: false }.render())
                } @else {
                    p.muted { "No picture: the page had closed, did not answer, was too large, or showed a secret." }
                }
            }
            dl {
                @if let Some(url) = page.and_then(|it| it.page_url.as_ref()) { dt { "Page" } dd { (url) } }
                @for (title, lines) in lists {
                    dt { (title) }
                    dd { @if lines.is_empty() { span.muted { "None" } } @else { pre { (without_terminal_codes(lines.join("\n"))) } } }
                }
            }
            @if let Some(text) = page.and_then(|it| it.page_text.as_ref()) {
                details.text id={ (id) "-text" } { summary { "Page text" } pre { (text) } }
            }
        }
    }
}
