//! Closing assertions that hold now, and did not at the flow's turning point.

use crate::{record::proof::MOST_SUGGESTIONS, session::Session};
use indexmap::IndexMap;
use kit_browser::{ShownText, is_generated};
use kit_testfile::SavedAction;
use serde_json::json;
use std::{cmp::Reverse, collections::HashSet};

const SHORTEST_TEXT: usize = 3;

/// The texts that `other` lacks, the most telling first.
fn only_in<'a>(one: &'a [ShownText], other: &[ShownText], typed: &[String]) -> Vec<&'a str> {
    let known: HashSet<_> = other.iter().map(|it| &it.text).collect();
    let latest_typed =
        |text: &str| typed.iter().rposition(|own| own.len() >= SHORTEST_TEXT && text.contains(own.as_str()));
    // What the page adds to the typed text may hold a number or a time, which another run will not have.
    let added = |text: &str| latest_typed(text).map_or_else(|| text.to_owned(), |at| text.replace(&typed[at], ""));
    let is_usable = |text: &str| {
        let is_wordy = text.chars().count() >= SHORTEST_TEXT && text.contains(char::is_alphabetic);
        is_wordy && !added(text).split(' ').any(|word| word.len() > SHORTEST_TEXT && is_generated(word))
    };
    let new = one.iter().filter(|it| !known.contains(&it.text) && is_usable(&it.text));
    let mut new: IndexMap<_, _> = new.map(|it| (it.text.as_str(), it)).collect();
    new.sort_by_cached_key(|text, it| {
        let is_steady = !added(text).contains(|c: char| c.is_ascii_digit());
        Reverse((is_steady, it.is_notice, latest_typed(text), it.is_heading))
    });
    new.into_keys().collect()
}

pub async fn suggestions(session: &Session, before: &[ShownText]) -> Vec<SavedAction> {
    let (now, typed) = (session.window.shown_texts().await, session.witness.typed.lock().clone());
    let appeared = only_in(&now, before, &typed).into_iter().map(|text| ("visible", text));
    let gone = only_in(before, &now, &typed).into_iter().map(|text| ("hidden", text));
    let all = appeared.take(MOST_SUGGESTIONS - 1).chain(gone);
    let all = all.filter(|(_, text)| !session.context.console.masking.would_hide(text));
    let mut found = Vec::new();
    for (kind, text) in all.take(MOST_SUGGESTIONS).collect::<Vec<_>>() {
        let locator = json!({ "by": "text", "value": text, "options": { "exact": true } });
        let assertion = SavedAction::new("wait_until".into(), json!({ "kind": kind, "locator": locator }));
        if let Ok(action) = session.prepare(assertion.clone())
            && Box::pin(session.holds(&action)).await
        {
            found.push(assertion);
        }
    }
    found
}

#[test]
fn a_steady_notice_comes_first_and_an_old_text_is_left_out() {
    let shown = |text: &str, is_notice| ShownText { text: text.into(), is_notice, is_heading: false };
    let now = [shown("Books", false), shown("At 10 sharp", true), shown("Dune", false), shown("Saved Dune", true)];
    assert_eq!(only_in(&now, &[shown("Books", false)], &["Dune".into()]), ["Saved Dune", "Dune", "At 10 sharp"]);
}
