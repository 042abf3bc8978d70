//! Decides which candidate, if any, is the recorded element. In doubt, none is.

use super::{
    caption::{self, Change},
    facts::{Candidate, Identity, Mark, Purpose},
    key,
    objection::{is_same_entry, objection},
    score::{Score, caption_change, is_translated, kind_similarity, score},
    words::words,
};
use crate::locate::Locator;
use kit_util::json;

/// The least score of an element that has kept its caption.
const GOOD: f32 = 0.55;
/// The least score, caption aside, of one that has kept only a mark such as its test id.
const GOOD_BY_MARK: f32 = 0.5;
/// The same for one that has kept no mark, but has gained a name or some words.
const GOOD_IF_EXTENDED: f32 = 0.55;
/// The same for one that has kept only its setting.
const GOOD_BY_SETTING: f32 = 0.75;
/// A command with new words needs this much beside them: about its classes and its container.
const ENOUGH_SUPPORT: f32 = 2.0;
const MOST_UNLIKE: usize = 3;
const LONGEST_UNLIKE: usize = 60;
const UNCHANGED: f32 = 0.97;
/// By how much an untouched element's score may move.
const NOISE: f32 = 0.02;
/// How far the best must be ahead of the next.
const LEAD: f32 = 0.07;
/// A hidden element competes, since it may be where the real control went, but loses a tie.
const HIDDEN: f32 = 0.78;

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Found {
        index: usize,
        /// Whether the locator alone would not have led to it.
        is_heal: bool,
        /// Whether its caption or its section is new, so that it may be another control after all.
        is_on_probation: bool,
        /// The evidence that decided.
        reason: String,
    },
    /// Names the nearest candidate, and why it was not taken.
    Refused(String),
}

pub struct Judge<'a> {
    pub recorded: &'a Identity,
    pub locator: &'a Locator,
    pub purpose: Purpose,
    /// Whether the step must make a write that it made in the recording, which no other control would.
    pub owes_write: bool,
}

struct Scored<'a> {
    index: usize,
    candidate: &'a Candidate,
    score: Score,
}

impl Judge<'_> {
    /// Whether the locator's only match is so plainly right that no other element needs a look.
    pub fn is_beyond_doubt(&self, candidate: &Candidate) -> bool {
        let (was, is) = (self.recorded, &candidate.identity);
        if self.objection(candidate).is_some() {
            return false;
        }
        // A wait proves what its locator says, and the rest of the text may be data.
        if self.purpose == Purpose::Wait || was.place.is_empty() && !self.locator.is_positional() {
            return true;
        }
        if !candidate.is_shown {
            return false;
        }
        let is_named_apart = was.role == is.role
            && was.twins == 0
            && is.twins == 0
            && !was.caption().is_empty()
            && was.section == is.section;
        let value = score(was, candidate).value;
        let is_unchanged = was.twins == is.twins && value >= UNCHANGED && value > f32::from(was.rival) / 100.0;
        caption_change(was, is) == Change::None
            && (is_named_apart || !was.key.is_empty() && is.twins == 0 || is_unchanged)
    }

    /// `match_count` is how many elements the locator matches.
    pub fn choose(&self, candidates: &[Candidate], match_count: usize) -> Verdict {
        let mut all: Vec<_> = candidates.iter().enumerate().map(|(index, it)| self.scored(index, it)).collect();
        all.sort_by(|one, other| other.score.value.total_cmp(&one.score.value));
        for nearest in all.iter().take(4) {
            let Scored { candidate, score, .. } = nearest;
            let objection = || self.objection(candidate).or(self.doubt(nearest, match_count).map(String::from));
            tracing::trace!(score.value, score.without_caption, objection = objection(), identity = %json::to_string(&candidate.identity), "candidate");
        }
        let allowed: Vec<_> = all.iter().filter(|it| self.objection(it.candidate).is_none()).collect();
        let Some(best) = allowed.iter().find(|it| self.doubt(it, match_count).is_none()) else {
            return self.refusal(&all, match_count);
        };
        let is_nested = |other: &Scored| {
            other.candidate.holders.contains(&best.index) || best.candidate.holders.contains(&other.index)
        };
        let is_sole_match = best.candidate.is_match && match_count == 1;
        // For a wait, any match that reads rightly proves as much as another.
        let is_settled = self.purpose == Purpose::Wait && best.candidate.is_match;
        // A position says which twin is meant only while they are as many as they were.
        let has_new_twins = self.locator.is_positional() && self.recorded.twins != best.candidate.identity.twins;
        let lead = if is_sole_match && !has_new_twins { 0.0 } else { LEAD };
        let change = caption_change(self.recorded, &best.candidate.identity);
        // One that was there in the recording too is no rival to one that has the recorded marks, nor is a hidden one
        // to one that is shown.
        let is_marked = self.has_own_mark(&best.candidate.identity, change);
        let is_explained = |other: &Scored| {
            is_marked && self.may_be_recorded_rival(other, match_count)
                || best.candidate.is_shown && !other.candidate.is_shown
        };
        let rival = allowed.iter().find(|other| other.index != best.index && !is_nested(other) && !is_explained(other));
        if let Some(rival) = rival.filter(|rival| !is_settled && best.score.value - rival.score.value < lead) {
            let (one, other) = (&best.candidate.identity, &rival.candidate.identity);
            return Verdict::Refused(format!("{one} and {other} are about equally like it"));
        }
        let fitting_matches = allowed.iter().filter(|it| it.candidate.is_match).count();
        let is_heal = !(is_sole_match || is_settled && fitting_matches == 1);
        let is_changed = change != Change::None || is_heal && self.has_lost_section(best);
        Verdict::Found {
            index: best.index,
            is_heal,
            is_on_probation: self.purpose != Purpose::Wait && is_changed,
            reason: reason(best, rival.copied()),
        }
    }

    fn objection(&self, candidate: &Candidate) -> Option<String> {
        objection(self.recorded, candidate, self.purpose, self.locator.text().unwrap_or_default())
            .map(|it| it.to_string())
    }

    fn scored<'a>(&self, index: usize, candidate: &'a Candidate) -> Scored<'a> {
        let mut score = score(self.recorded, candidate);
        if !candidate.is_shown || candidate.is_behind_dialog {
            score.value *= HIDDEN;
        }
        Scored { index, candidate, score }
    }

    /// Why a candidate is not good enough, if it is not.
    fn doubt(&self, scored: &Scored, match_count: usize) -> Option<&'static str> {
        let Scored { candidate, score, .. } = scored;
        let (was, is) = (self.recorded, &candidate.identity);
        let change = caption_change(was, is);
        if self.purpose == Purpose::Wait {
            let is_same =
                change == Change::None && words(was.own_text()) == words(is.own_text()) && was.role == is.role;
            let may_stand_in =
                is_same && !self.locator.is_assertion() && !was.caption().is_empty() && score.value >= GOOD;
            return (!candidate.is_match && !may_stand_in).then_some("is not what the step waits for");
        }
        if candidate.is_behind_dialog {
            return Some("is out of reach");
        }
        let is_sole_match = candidate.is_match && match_count == 1;
        if self.may_be_recorded_rival(scored, match_count) {
            return Some("may be another element that was there in the recording");
        }
        let is_marked = self.is_marked(candidate, match_count);
        let has_lost_section = self.has_lost_section(scored);
        let is_good = match change {
            // A file of 0.1.0 knows too little to tell a renamed section from another one.
            Change::None if was.place.is_empty() && has_lost_section && !is_marked && !is_sole_match => false,
            Change::None if !was.caption().is_empty() => {
                score.value >= GOOD || is_sole_match && was.twins == 0 && (candidate.is_control || was.role == is.role)
            }
            _ if is_same_entry(was, is, self.locator.text().unwrap_or_default()) => true,
            _ if is_marked => score.without_caption >= GOOD_BY_MARK,
            Change::Numbers => is_sole_match && self.locator.text().is_some() && !self.locator.is_positional(),
            _ => self.least_score_by_setting(scored, is_sole_match).is_some_and(|least| score.without_caption >= least),
        };
        (!is_good).then_some("has too little in common with it")
    }

    fn is_marked(&self, candidate: &Candidate, match_count: usize) -> bool {
        let is_sole_match = candidate.is_match && match_count == 1;
        let change = caption_change(self.recorded, &candidate.identity);
        self.has_own_mark(&candidate.identity, change) || is_sole_match && self.locator.goes_by_mark()
    }

    fn may_be_recorded_rival(&self, Scored { candidate, score, .. }: &Scored, match_count: usize) -> bool {
        let (was, is) = (self.recorded, &candidate.identity);
        let is_no_better = score.value <= f32::from(was.rival) / 100.0 + NOISE;
        let is_in_its_place =
            candidate.is_match && match_count == 1 && was.twins == is.twins && caption_change(was, is) == Change::None;
        is_no_better && was.key.is_empty() && !is_in_its_place && !self.is_marked(candidate, match_count)
    }

    fn has_lost_section(&self, Scored { candidate, score, .. }: &Scored) -> bool {
        let are_both_named = !self.recorded.section.is_empty() && !candidate.identity.section.is_empty();
        are_both_named && !score.agreed.contains(&"section")
    }

    /// Whether it still has a mark that no other element had.
    fn has_own_mark(&self, is: &Identity, change: Change) -> bool {
        let was = self.recorded;
        let is_proof = |mark: &Mark| {
            // A number in a name is most often a position, which another record can take over.
            let is_numbered = *mark != Mark::Destination && mark.of(was).contains(|c: char| c.is_ascii_digit());
            // A file of 0.1.0 has no effects to hold a reworded control to, and ids are often reused.
            let is_weak = is_numbered || *mark == Mark::Id && was.place.is_empty();
            // Links to one address do the same.
            let is_same_link = *mark == Mark::Destination && was.tag == "a" && mark.is_same(was, is);
            (was.has_own(*mark, is) || is_same_link && caption::similarity(was.caption(), is.caption()) > 0.0)
                && (!is_weak || change == Change::None)
        };
        [Mark::TestId, Mark::Id, Mark::FieldName, Mark::Destination].iter().any(is_proof)
    }

    /// With neither a mark nor its caption, a candidate needs another reason to be the same control. None if it has none.
    fn least_score_by_setting(&self, Scored { candidate, score, .. }: &Scored, is_sole_match: bool) -> Option<f32> {
        let (was, is) = (self.recorded, &candidate.identity);
        let (old, new) = (was.caption(), is.caption());
        // A file of 0.1.0 has no setting to go by.
        if was.place.is_empty() {
            return None;
        }
        let is_supported = score.support >= ENOUGH_SUPPORT;
        if old.is_empty() {
            if kind_similarity(was, is) == 0.0 {
                return None;
            }
            let is_backed = is_sole_match || is_supported || !new.is_empty() && self.purpose != Purpose::Point;
            return Some(if is_backed { GOOD_IF_EXTENDED } else { GOOD_BY_SETTING });
        }
        if was.beside.iter().any(|text| caption::change(text, new) == Change::None) {
            return None;
        }
        if new.is_empty() {
            // The buttons of a toolbar share their setting and most classes, so an icon may be any of them.
            let is_told_apart = self.owes_write || Mark::Classes.is_same(was, is);
            return (is_supported && is_told_apart).then_some(GOOD_BY_SETTING);
        }
        let may_differ = is_supported || self.owes_write || self.purpose != Purpose::Point;
        if caption::means_the_same(old, new) || may_differ && caption::is_extended(old, new) {
            // The only field that the step's own words lead to may be in a page that is wholly new.
            // So may a command whose write will show whether it is the same.
            let is_named =
                self.locator.text().is_some() && (is_sole_match && self.purpose != Purpose::Point || self.owes_write);
            return Some(if is_named { 0.0 } else { GOOD_IF_EXTENDED });
        }
        let stood_apart = was.unlike.is_empty() || was.has_own(Mark::Classes, is);
        let is_alike = may_differ && caption::similarity(old, new) >= 0.4;
        (is_alike || self.owes_write && is_supported || is_translated(was, is) && stood_apart)
            .then_some(GOOD_BY_SETTING)
    }

    fn refusal(&self, all: &[Scored], match_count: usize) -> Verdict {
        let nearest = all.iter().find(|it| it.candidate.is_match).or(all.first());
        Verdict::Refused(nearest.map_or("nothing on the page is like it".into(), |nearest| {
            let Scored { candidate, .. } = nearest;
            let why = self.objection(candidate).or(self.doubt(nearest, match_count).map(String::from));
            let row = candidate.row.first().filter(|_| !self.recorded.key.is_empty());
            let shown = Identity { key: row.cloned().into_iter().collect(), ..candidate.identity.clone() };
            format!("the nearest, {shown}, {}", why.unwrap_or_default())
        }))
    }
}

fn reason(best: &Scored, rival: Option<&Scored>) -> String {
    let percent = |scored: &Scored| (scored.score.value * 100.0).round();
    let agreed = if best.score.agreed.is_empty() { "nothing exactly".into() } else { best.score.agreed.join(", ") };
    let next = rival.map(|rival| format!(", and the next best {}%", percent(rival))).unwrap_or_default();
    format!("it has the same {agreed}; it is {}% alike{next}", percent(best))
}

/// The identity that a recording keeps of `chosen`: its own facts, and how it stands among the `others`.
pub fn complete(
    chosen: &Candidate,
    others: &[&Candidate],
    locator: &Locator,
    purpose: Purpose,
    typed: &[String],
) -> Identity {
    let mut identity = chosen.identity.clone();
    let is_labelled_field = matches!(purpose, Purpose::Type | Purpose::Choose) && !identity.caption().is_empty();
    // A row of a form is no record.
    if let Some(other_rows) = chosen.other_rows.as_ref().filter(|_| identity.twins > 0 || !is_labelled_field) {
        identity.key = key::choose(&chosen.row, other_rows, identity.caption(), typed);
        if identity.key.is_empty() {
            identity.key = key::choose(&chosen.wider_row, other_rows, identity.caption(), typed);
            identity.has_far_key = !identity.key.is_empty();
        }
    }
    let is_shared = |mark: &Mark| others.iter().any(|other| mark.is_same(&identity, &other.identity));
    identity.shared = Mark::ALL.into_iter().filter(is_shared).collect();

    let text = locator.text().unwrap_or_default();
    if purpose == Purpose::Wait {
        identity.whole_words = chosen.excerpts.iter().any(|(before, after)| caption::is_whole(before, text, after));
        identity.negated = chosen.excerpts.iter().any(|(before, _)| caption::is_negated_by(before));
    }
    let mut scored: Vec<_> = others.iter().map(|other| (score(&identity, other).value, *other)).collect();
    scored.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    let rivals = scored.into_iter().filter(|(_, other)| objection(&identity, other, purpose, text).is_none());
    let is_named_otherwise = |other: &Identity| {
        caption_change(&identity, other) != Change::None && (1..=LONGEST_UNLIKE).contains(&other.caption().len())
    };
    let (mut named, mut rest): (Vec<_>, Vec<_>) = rivals.partition(|(_, other)| is_named_otherwise(&other.identity));
    rest.extend(named.drain(named.len().min(MOST_UNLIKE)..));
    identity.rival = (rest.iter().map(|(value, _)| *value).fold(0.0, f32::max) * 100.0).ceil() as u8;
    if purpose != Purpose::Wait {
        identity.unlike = named.iter().map(|(_, other)| other.identity.caption().into()).collect();
    }
    identity
}
