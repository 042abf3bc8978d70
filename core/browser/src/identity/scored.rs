//! One candidate, measured against the recorded element.

use super::{
    caption::{self, Change},
    facts::{Candidate, Identity, Mark, Purpose},
    objection::{Objection, objection},
    score::{Score, caption_change, is_translated, score},
    words::words,
};
use crate::locate::Locator;

/// By how much an untouched element's score may move.
const NOISE: f32 = 0.02;
/// A hidden element competes, since it may be where the real control went, but loses a tie.
const HIDDEN: f32 = 0.78;

/// What a step looks for.
pub struct Sought<'a> {
    pub recorded: &'a Identity,
    pub locator: &'a Locator,
    pub purpose: Purpose,
    /// Whether the step must make a write that it made in the recording, which no other control would.
    pub owes_write: bool,
}

pub struct Scored<'a> {
    pub sought: &'a Sought<'a>,
    pub index: usize,
    pub candidate: &'a Candidate,
    pub score: Score,
    /// Of its caption.
    pub change: Change,
    /// Whether the locator matches it and nothing else.
    pub is_sole_match: bool,
    pub objection: Option<Objection>,
}

impl<'a> Scored<'a> {
    /// `match_count` is how many elements the locator matches.
    pub fn new(sought: &'a Sought<'a>, index: usize, candidate: &'a Candidate, match_count: usize) -> Self {
        let Sought { recorded, locator, purpose, .. } = *sought;
        let change = caption_change(recorded, &candidate.identity);
        let mut score = score(recorded, candidate, change);
        if !candidate.is_shown || candidate.is_behind_dialog {
            score.value *= HIDDEN;
            score.without_place *= HIDDEN;
        }
        let objection = objection(recorded, candidate, change, purpose, locator.text().unwrap_or_default());
        let is_sole_match = candidate.is_match && match_count == 1;
        Self { sought, index, candidate, score, change, is_sole_match, objection }
    }

    /// The recorded identity, and the candidate's.
    pub fn identities(&self) -> (&'a Identity, &'a Identity) {
        (self.sought.recorded, &self.candidate.identity)
    }

    /// The score by which candidates are compared. A new twin may have pushed the element out of its place.
    pub fn rank(&self) -> f32 {
        let (was, is) = self.identities();
        if is.twins > was.twins { self.score.without_place } else { self.score.value }
    }

    pub fn is_nested_with(&self, other: &Self) -> bool {
        other.candidate.holders.contains(&self.index) || self.candidate.holders.contains(&other.index)
    }

    pub fn may_be_recorded_rival(&self) -> bool {
        let (was, is) = self.identities();
        let is_no_better = self.score.value <= f32::from(was.rival) / 100.0 + NOISE;
        let is_in_its_place = self.is_sole_match && was.twins == is.twins && self.change == Change::None;
        is_no_better && !was.has_own_key() && !is_in_its_place && !self.is_marked()
    }

    pub fn has_lost_section(&self) -> bool {
        let (was, is) = self.identities();
        !was.section.is_empty() && !is.section.is_empty() && !self.score.agreed.contains(&"section")
    }

    /// Whether it has a caption where there was none, in words that nothing in or around the recorded element had.
    pub fn has_strange_name(&self) -> bool {
        let (was, is) = self.identities();
        let known = || words(&format!("{} {} {}", was.code(), was.beside.join(" "), was.key.join(" ")));
        was.caption().is_empty()
            && !is.caption().is_empty()
            && !words(is.caption()).iter().any(|it| known().contains(it))
    }

    /// Whether a mark says that it is the recorded element: its own, or the one that the locator goes by.
    pub fn is_marked(&self) -> bool {
        self.has_own_mark() || self.is_sole_match && self.sought.locator.goes_by_mark() && !self.has_only_the_look()
    }

    /// Whether it still has a mark that no other element had.
    pub fn has_own_mark(&self) -> bool {
        let (was, is) = self.identities();
        let is_proof = |mark: &Mark| {
            // A number in a name is most often a position, which another record can take over.
            let is_numbered = *mark != Mark::Destination && mark.of(was).contains(|c: char| c.is_ascii_digit());
            // A file of 0.1.0 has no effects to hold a reworded control to, and ids are often reused.
            let is_weak = is_numbered || *mark == Mark::Id && was.place.is_empty();
            // Links to one address do the same.
            let is_same_link = *mark == Mark::Destination && was.tag == "a" && mark.is_same(was, is);
            (was.has_own(*mark, is) || is_same_link && caption::similarity(was.caption(), is.caption()) > 0.0)
                && (!is_weak || self.change == Change::None)
        };
        [Mark::TestId, Mark::Id, Mark::FieldName, Mark::Destination].iter().any(is_proof)
    }

    /// A class is a look, which the next control of its kind gets too. It does not outweigh a new caption on a field,
    /// whose input no probation stops, nor one that comes with a new name in the code.
    fn has_only_the_look(&self) -> bool {
        let (was, is) = self.identities();
        let is_renamed = [Mark::TestId, Mark::Id, Mark::FieldName].iter().any(|mark| mark.is_replaced(was, is));
        let is_reworded = self.change == Change::Reworded && !was.caption().is_empty() && !is_translated(was, is);
        is_reworded && self.sought.locator.goes_by_class() && (is_renamed || self.sought.purpose != Purpose::Point)
    }
}
