//! How an element stands among the others of its page, which a recording keeps with its own facts.

use super::{
    caption::{self, Change},
    facts::{Candidate, Identity, Mark, Purpose},
    key,
    objection::objection,
    score::{caption_change, score},
};
use crate::locate::Locator;

const MOST_UNLIKE: usize = 3;
const LONGEST_UNLIKE: usize = 60;

/// Another element of the page, against which there is no objection.
struct Rival<'a> {
    caption: &'a str,
    change: Change,
    score: f32,
}

/// The identity that a recording keeps of the first candidate: its own facts, and how it stands among the others.
pub fn complete(candidates: &[Candidate], locator: &Locator, purpose: Purpose, typed: &[String]) -> Identity {
    let chosen = &candidates[0];
    let is_apart = |(at, other): &(usize, &Candidate)| !other.holders.contains(&0) && !chosen.holders.contains(at);
    let others: Vec<_> = candidates.iter().enumerate().skip(1).filter(is_apart).map(|(_, other)| other).collect();
    let mut identity = chosen.identity.clone();
    (identity.key, identity.has_far_key) = key_of(chosen, purpose, typed);
    let is_shared = |mark: &Mark| others.iter().any(|other| mark.is_same(&identity, &other.identity));
    identity.shared = Mark::ALL.into_iter().filter(is_shared).collect();

    let text = locator.text().unwrap_or_default();
    if purpose == Purpose::Wait {
        identity.whole_words = chosen.excerpts.iter().any(|(before, after)| caption::is_whole(before, text, after));
        identity.negated = chosen.excerpts.iter().any(|(before, _)| caption::is_negated_by(before));
    }
    let rivals = others.iter().filter_map(|other| {
        let (caption, change) = (other.identity.caption(), caption_change(&identity, &other.identity));
        let is_allowed = objection(&identity, other, change, purpose, text).is_none();
        is_allowed.then(|| Rival { caption, change, score: score(&identity, other, change).value })
    });
    let mut rivals: Vec<_> = rivals.collect();
    rivals.sort_by(|one, other| other.score.total_cmp(&one.score));
    identity.has_shared_key = !identity.key.is_empty() && rivals.iter().any(|it| it.change == Change::None);
    let is_named_otherwise = |it: &Rival| it.change != Change::None && (1..=LONGEST_UNLIKE).contains(&it.caption.len());
    let (mut named, mut rest): (Vec<_>, Vec<_>) = rivals.into_iter().partition(is_named_otherwise);
    rest.extend(named.drain(named.len().min(MOST_UNLIKE)..));
    identity.rival = (rest.iter().map(|it| it.score).fold(0.0, f32::max) * 100.0).ceil() as u8;
    if purpose != Purpose::Wait {
        identity.unlike = named.iter().map(|it| it.caption.into()).collect();
    }
    identity
}

/// The key of its row, and whether that lies outside the nearest row.
fn key_of(chosen: &Candidate, purpose: Purpose, typed: &[String]) -> (Vec<String>, bool) {
    let own = &chosen.identity;
    let is_labelled_field = matches!(purpose, Purpose::Type | Purpose::Choose) && !own.caption().is_empty();
    // A row of a form is no record.
    let Some(other_rows) = chosen.other_rows.as_ref().filter(|_| own.twins > 0 || !is_labelled_field) else {
        return (Vec::new(), false);
    };
    let captions = [own.caption(), &own.text].map(String::from);
    let [near, far] = [&chosen.row, &chosen.wider_row].map(|row| key::choose(row, other_rows, &captions, typed));
    let is_far = far.is_full && (!near.is_full || near.pieces.is_empty()) && !far.pieces.is_empty();
    (if is_far { far.pieces } else { near.pieces }, is_far)
}
