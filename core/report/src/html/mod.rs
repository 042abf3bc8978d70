//! One file that needs no network and no script. The dashboard shows its `style` and `main` in a shadow root.

mod grid;
mod listing;
mod picture;
mod result;
mod steps;

use crate::Report;
use listing::{Kind, Listed};
use maud::{DOCTYPE, Markup, PreEscaped, html};

const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

fn page(title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="content-security-policy" content=(POLICY);
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body { (body) }
        }
    };
    page.into_string()
}

impl Report {
    pub fn html(&self) -> String {
        let mut cases = listing::list(&self.cases);
        let grid = self.cases.iter().any(|case| case.group.is_some()).then(|| grid::grid(&cases));
        cases.sort_by_key(Listed::rank);
        let body = html! {
            main {
                (self.heading(&cases))
                @if cases.len() > 1 { (filter(&cases)) }
                @if let Some(grid) = grid { (grid) }
                @for listed in &cases { (result::result(listed)) }
            }
        };
        page(&self.title, body)
    }

    fn heading(&self, cases: &[Listed]) -> Markup {
        let healed: u64 = cases.iter().map(|it| u64::from(it.healed())).sum();
        let pending = count(cases, Kind::Pending);
        html! {
            h1 { (self.title) }
            p.muted {
                (count(cases, Kind::Pass)) " passed, " (count(cases, Kind::Fail)) " failed, "
                (count(cases, Kind::Error)) " errored"
                @if healed > 0 { ", " (healed) (if healed == 1 { " step healed" } else { " steps healed" }) }
                @if pending > 0 { ", " (pending) " pending" }
                @if let Some(date) = self.date.map(|date| date.to_string()) {
                    " · " time datetime=(date) { (date.split('.').next().unwrap_or_default().replace('T', " ")) " UTC" }
                }
            }
            .tally aria-hidden="true" {
                @for kind in [Kind::Fail, Kind::Error, Kind::Pending, Kind::Pass] {
                    @let share = count(cases, kind);
                    @if share > 0 { span.(kind.word()) style={ "flex:" (share) } {} }
                }
            }
        }
    }
}

fn count(cases: &[Listed], kind: Kind) -> usize {
    cases.iter().filter(|listed| listed.is(kind)).count()
}

fn filter(cases: &[Listed]) -> Markup {
    html! {
        fieldset.filter {
            legend.unseen { "Show" }
            label { input #show-all type="radio" name="show" checked; "All " b { (cases.len()) } }
            @for kind in Kind::ALL.into_iter().filter(|kind| count(cases, *kind) > 0) {
                label { input id={ "show-" (kind.word()) } type="radio" name="show"; (kind.label()) " " b { (count(cases, kind)) } }
            }
        }
    }
}
