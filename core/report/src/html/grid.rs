//! A row for each runner and input, and a column for each region.

use super::listing::{Kind, Listed, filter_classes};
use indexmap::{IndexMap, IndexSet};
use maud::{Markup, html};

pub fn grid(cases: &[Listed]) -> Markup {
    let regions: IndexSet<_> = cases.iter().map(|listed| &listed.case.group).collect();
    let mut rows = IndexMap::<_, Vec<_>>::new();
    cases.iter().for_each(|listed| rows.entry(listed.row).or_default().push(listed));
    rows.sort_by_cached_key(|_, row| row.iter().map(|listed| listed.rank()).min());
    html! {
        .grid #grid role="region" aria-label="Results by region" tabindex="0" {
            table {
                thead {
                    tr {
                        th scope="col" { "Runner" }
                        @for region in &regions { th scope="col" { (region.as_deref().unwrap_or("here")) } }
                    }
                }
                tbody {
                    @for row in rows.values() {
                        tr class=(filter_classes(row)) {
                            th scope="row" {
                                (row[0].runner())
                                @if let Some(variant) = row[0].variant { span.muted { " input " (variant) } }
                                @if let Some(url) = row.iter().find_map(|listed| listed.url()) { " " span.address { (url) } }
                            }
                            @for region in &regions {
                                td { @for listed in row.iter().filter(|it| it.case.group == **region) { (cell(listed)) } }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn cell(listed: &Listed) -> Markup {
    let word = listed.kind().word();
    html! {
        div {
            // A browser opens the result that holds a link's target.
            a.badge.(word) href={ "#" (listed.id()) "-body" } { (word) }
            (listed.heal_badge())
            @if listed.kind() != Kind::Pending { " " span.muted.time { (listed.case.duration_ms) " ms" } }
        }
    }
}
