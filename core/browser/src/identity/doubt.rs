//! Whether a candidate, taken by itself, is good enough.

use super::{
    caption::{self, Change},
    facts::{Mark, Purpose},
    objection::is_same_entry,
    score::{is_translated, kind_similarity},
    scored::{Scored, Sought},
    words::words,
};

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

/// Why a candidate is not good enough, if it is not.
pub fn doubt(scored: &Scored) -> Option<&'static str> {
    let Scored { sought: Sought { locator, purpose, .. }, candidate, ref score, change, is_sole_match, .. } = *scored;
    let (was, is) = scored.identities();
    if *purpose == Purpose::Wait {
        let is_same = change == Change::None && words(was.own_text()) == words(is.own_text()) && was.role == is.role;
        let may_stand_in = is_same && !locator.is_assertion() && !was.caption().is_empty() && score.value >= GOOD;
        return (!candidate.is_match && !may_stand_in).then_some("is not what the step waits for");
    }
    if candidate.is_behind_dialog {
        return Some("is out of reach");
    }
    if scored.may_be_recorded_rival() {
        return Some("may be another element that was there in the recording");
    }
    let is_marked = scored.is_marked();
    let is_good = match change {
        // A file of 0.1.0 knows too little to tell a renamed section from another one.
        Change::None if was.place.is_empty() && scored.has_lost_section() && !is_marked && !is_sole_match => false,
        Change::None if !was.caption().is_empty() => {
            score.value >= GOOD || is_sole_match && was.twins == 0 && (candidate.is_control || was.role == is.role)
        }
        _ if is_same_entry(was, is, locator.text().unwrap_or_default()) => true,
        _ if is_marked => score.without_caption >= GOOD_BY_MARK,
        Change::Numbers => {
            // In a row that is known by its name, a link that is only a number gives the id of a new record.
            let is_record_id = was.has_own_key() && was.tag == "a" && !was.caption().contains(char::is_alphabetic);
            is_sole_match && !locator.is_positional() && (locator.text().is_some() || is_record_id)
        }
        _ => least_score_by_setting(scored).is_some_and(|least| score.without_caption >= least),
    };
    (!is_good).then_some("has too little in common with it")
}

/// With neither a mark nor its caption, a candidate needs another reason to be the same control. None if it has none.
fn least_score_by_setting(scored: &Scored) -> Option<f32> {
    let Sought { locator, purpose, owes_write, .. } = *scored.sought;
    let (was, is) = scored.identities();
    let (old, new) = (was.caption(), is.caption());
    // A file of 0.1.0 has no setting to go by.
    if was.place.is_empty() {
        return None;
    }
    let is_supported = scored.score.support >= ENOUGH_SUPPORT;
    if old.is_empty() {
        if kind_similarity(was, is) == 0.0 {
            return None;
        }
        let is_backed = scored.is_sole_match || is_supported || !new.is_empty() && purpose != Purpose::Point;
        return Some(if is_backed { GOOD_IF_EXTENDED } else { GOOD_BY_SETTING });
    }
    if was.beside.iter().any(|text| caption::change(text, new) == Change::None) {
        return None;
    }
    if new.is_empty() {
        // The buttons of a toolbar share their setting and most classes, so an icon may be any of them.
        let is_told_apart = owes_write || Mark::Classes.is_same(was, is);
        return (is_supported && is_told_apart).then_some(GOOD_BY_SETTING);
    }
    let may_differ = is_supported || owes_write || purpose != Purpose::Point;
    if caption::means_the_same(old, new) || may_differ && caption::is_extended(old, new) {
        // The only field that the step's own words lead to may be in a page that is wholly new.
        // So may a command whose write will show whether it is the same.
        let is_named = locator.text().is_some() && (scored.is_sole_match && purpose != Purpose::Point || owes_write);
        return Some(if is_named { 0.0 } else { GOOD_IF_EXTENDED });
    }
    let has_own_classes = was.has_own(Mark::Classes, is);
    let is_alike = may_differ && caption::similarity(old, new) >= 0.4;
    // Its code still calls it what its caption did.
    let is_respelled = has_own_classes && caption::is_named_in(old, &is.code()) && caption::shares_stem(old, new);
    let is_translation = is_translated(was, is) && (was.unlike.is_empty() || has_own_classes);
    (is_alike || is_respelled || owes_write && is_supported || is_translation).then_some(GOOD_BY_SETTING)
}
