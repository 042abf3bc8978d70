//! What the grid and the results both need to know of a case: its kind, its row and its address.

use crate::{Case, Status, Subject, Timeline};
use indexmap::IndexSet;
use maud::{Markup, html};
use serde::Deserialize;
use std::collections::HashMap;

/// In the order in which they are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Fail,
    Error,
    Healed,
    Pending,
    Pass,
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::Fail, Self::Error, Self::Healed, Self::Pending, Self::Pass];

    pub fn word(self) -> &'static str {
        ["fail", "error", "healed", "pending", "pass"][self as usize]
    }

    pub fn label(self) -> &'static str {
        ["Failed", "Errored", "Healed", "Pending", "Passed"][self as usize]
    }
}

pub struct Listed<'a> {
    /// Its place in the run, which stays the same as results come in.
    pub index: usize,
    pub case: &'a Case,
    pub timeline: Option<Timeline>,
    pub row: usize,
    /// From 1, where only their inputs tell rows apart.
    pub variant: Option<usize>,
}

pub fn list(cases: &[Case]) -> Vec<Listed<'_>> {
    let subject_of = |case: &Case| {
        case.subject.clone().unwrap_or_else(|| Subject { runner: case.name.clone(), ..Subject::default() })
    };
    let rows: IndexSet<_> = cases.iter().map(subject_of).collect();
    let mut alike = HashMap::<_, Vec<_>>::new();
    rows.iter().enumerate().for_each(|(row, it)| alike.entry((&it.runner, &it.url)).or_default().push(row));
    let listed = cases.iter().enumerate().map(|(index, case)| {
        let subject = subject_of(case);
        let row = rows.get_index_of(&subject).unwrap_or_default();
        let twins = alike.get(&(&rows[row].runner, &rows[row].url)).filter(|twins| twins.len() > 1);
        let variant = twins.and_then(|twins| twins.binary_search(&row).ok()).map(|at| at + 1);
        let timeline = case.details.as_ref().and_then(|details| Timeline::deserialize(details).ok());
        Listed { index, case, timeline, row, variant }
    });
    listed.collect()
}

/// The classes by which the filter knows what holds these cases.
pub fn filter_classes(cases: &[&Listed]) -> String {
    let kinds = Kind::ALL.into_iter().filter(|kind| cases.iter().any(|listed| listed.is(*kind)));
    kinds.fold("filtered".into(), |classes, kind| format!("{classes} has-{}", kind.word()))
}

impl Listed<'_> {
    pub fn kind(&self) -> Kind {
        match self.case.status {
            _ if self.case.is_pending => Kind::Pending,
            Status::Pass => Kind::Pass,
            Status::Fail => Kind::Fail,
            Status::Error => Kind::Error,
        }
    }

    pub fn healed(&self) -> u32 {
        self.timeline.as_ref().map_or(0, |timeline| timeline.healed)
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.kind() == kind || (kind == Kind::Healed && self.healed() > 0)
    }

    pub fn rank(&self) -> Kind {
        if self.healed() > 0 { self.kind().min(Kind::Healed) } else { self.kind() }
    }

    pub fn id(&self) -> String {
        format!("case-{}", self.index)
    }

    pub fn runner(&self) -> &str {
        self.case.subject.as_ref().map_or(&self.case.name, |subject| &subject.runner)
    }

    pub fn url(&self) -> Option<&str> {
        let asked = self.case.subject.as_ref().and_then(|subject| subject.url.as_deref());
        asked.or_else(|| self.timeline.as_ref()?.url.as_deref())
    }

    pub fn heal_badge(&self) -> Markup {
        html! { @if self.healed() > 0 { " " span.badge.healed { "healed" } } }
    }
}
