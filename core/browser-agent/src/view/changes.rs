//! Shows a model what it has not seen yet.

use super::{
    find::find,
    fold::fitted,
    lines::{Line, flatten, lines_of, render},
};
use kit_browser::Sight;
use kit_util::text::clip;
use regex::Regex;
use std::{
    collections::{HashMap, HashSet},
    mem,
    sync::LazyLock,
};

const MOST_GONE: usize = 5;
/// Fewer lines that come back are news, as a repeated message is. More are the page behind a dialog.
const LEAST_RETURNING: usize = 15;
const LEAST_LINES_OF_REGION: usize = 3;
const FURNITURE: [&str; 4] = ["banner", "complementary", "contentinfo", "navigation"];

static REF: LazyLock<Regex> = LazyLock::new(|| Regex::new(r" \[ref=[ef0-9]+\]").expect("a fixed pattern"));

#[derive(Default)]
pub struct View {
    url: String,
    lines: Vec<Line>,
    /// The lines that have gone since this page was opened.
    gone: HashSet<String>,
    /// Menus and the like that earlier pages had, without their refs.
    furniture: HashSet<String>,
}

fn without_refs(text: &str) -> String {
    REF.replace_all(text, "").into()
}

fn counts(lines: &[Line]) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    flatten(lines).into_iter().for_each(|line| *counts.entry(line.text.as_str()).or_default() += 1);
    counts
}

/// The lines for which `is_wanted` holds, with those that they lie under.
fn pruned(lines: &[Line], is_wanted: &mut impl FnMut(&Line) -> bool) -> Vec<Line> {
    let prune = |line: &Line| {
        let (is_own, children) = (is_wanted(line), pruned(&line.children, is_wanted));
        let (text, kind, r#ref) = (line.text.clone(), line.kind.clone(), line.r#ref.clone());
        (is_own || !children.is_empty()).then(|| Line { text, kind, r#ref, children, words: String::new() })
    };
    lines.iter().filter_map(prune).collect()
}

/// Tells of each line whether it is beyond those of its text in `others`.
fn absent_from(others: &[Line]) -> impl FnMut(&Line) -> bool {
    let mut left = counts(others);
    move |line| left.get_mut(line.text.as_str()).filter(|count| **count > 0).map(|count| *count -= 1).is_none()
}

impl View {
    /// The whole page if it is another one, and else what has changed on it.
    pub fn update(&mut self, url: String, sights: &[Sight]) -> String {
        let (old, old_url) = (mem::replace(&mut self.lines, lines_of(sights)), mem::replace(&mut self.url, url));
        let refs: HashSet<_> = flatten(&self.lines).into_iter().filter_map(|line| line.r#ref.as_deref()).collect();
        let has_kept_ref = flatten(&old).iter().any(|line| line.r#ref.as_deref().is_some_and(|it| refs.contains(it)));
        let had_refs = flatten(&old).iter().any(|line| line.r#ref.is_some());
        if !has_kept_ref && (had_refs || old_url != self.url) {
            self.gone.clear();
            let lines = self.without_known_furniture(self.lines.clone());
            return format!("Page: {}\n{}", self.url, fitted(&lines));
        }

        let mut is_gone = absent_from(&self.lines);
        let is_restated = |line: &Line| line.r#ref.as_deref().is_some_and(|it| refs.contains(it));
        let gone: Vec<_> = flatten(&old).into_iter().filter(|line| is_gone(line) && !is_restated(line)).collect();
        let mut is_new = absent_from(&old);
        let returning =
            flatten(&self.lines).into_iter().filter(|line| is_new(line) && self.gone.contains(&line.text)).count();
        let is_uncovered = returning >= LEAST_RETURNING;
        let mut is_new = absent_from(&old);
        let added = pruned(&self.lines, &mut |line| is_new(line) && !(is_uncovered && self.gone.contains(&line.text)));
        drop((is_new, is_gone));

        let mut parts = Vec::new();
        parts.extend((old_url != self.url).then(|| format!("Page: {}\n", self.url)));
        parts.extend(
            (!added.is_empty()).then(|| format!("New or changed:\n{}", fitted(&self.without_known_furniture(added)))),
        );
        parts.extend(is_uncovered.then(|| format!("Back as they were: {returning} lines\n")));
        parts.extend((!gone.is_empty()).then(|| summary_of_gone(&gone)));
        self.gone.extend(gone.into_iter().map(|line| line.text.clone()));
        if parts.is_empty() { "The page has not changed.".into() } else { parts.concat() }
    }

    /// The whole page, or the part of it that has this ref.
    pub fn whole(&mut self, url: String, sights: &[Sight], part: Option<&str>) -> Option<String> {
        (self.url, self.lines) = (url, lines_of(sights));
        let Some(part) = part else { return Some(format!("Page: {}\n{}", self.url, fitted(&self.lines))) };
        let line = flatten(&self.lines).into_iter().find(|line| line.r#ref.as_deref() == Some(part))?;
        Some(fitted(std::slice::from_ref(line)))
    }

    pub fn find(sights: &[Sight], query: &str, limit: usize) -> Vec<String> {
        find(&lines_of(sights), query, limit)
    }

    fn without_known_furniture(&mut self, mut lines: Vec<Line>) -> Vec<Line> {
        for line in &mut lines {
            let is_furniture =
                FURNITURE.contains(&line.kind.as_str()) && flatten(&line.children).len() >= LEAST_LINES_OF_REGION;
            if is_furniture && !self.furniture.insert(without_refs(&render(&line.children))) {
                line.text = format!("{} as before [ref={}]", line.text, line.r#ref.as_deref().unwrap_or_default());
                line.children.clear();
            }
            line.children = self.without_known_furniture(mem::take(&mut line.children));
        }
        lines
    }
}

fn summary_of_gone(gone: &[&Line]) -> String {
    let first: Vec<_> =
        gone.iter().take(MOST_GONE).map(|line| clip(&without_refs(&line.text), 60).into_owned()).collect();
    let more =
        if gone.len() > MOST_GONE { format!("; and {} more lines", gone.len() - MOST_GONE) } else { String::new() };
    format!("Gone: {}{more}\n", first.join("; "))
}
