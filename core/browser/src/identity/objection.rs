//! The differences that make a candidate another element, whatever its score.

use super::{
    caption::{self, Change},
    facts::{Candidate, Identity, Mark, Purpose},
    score::{destination_pattern, is_translated, kind_similarity},
    words::{is_number, steady_words, words},
};

/// A command such as "Delete this book: Emma" has fewer beside its key.
const LEAST_WORDS_OF_DATA: usize = 4;

/// Each reads on from the candidate's description.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Objection {
    #[error("is in another row")]
    OtherRow,
    #[error("was another element in the recording")]
    KnownOther,
    #[error("says the opposite")]
    Opposite,
    #[error("says {0:?}, which the recorded one did not")]
    Destructive(String),
    #[error("is another command")]
    OtherCommand,
    #[error("leads elsewhere")]
    OtherDestination,
    #[error("has the text only as part of a longer word or number")]
    PartOfWord,
    #[error("has the text under a negation")]
    Negated,
    #[error("is of a kind that this step cannot use")]
    Unfit,
}

/// `text` is the part of a name or a text that the locator goes by.
pub fn objection(
    was: &Identity,
    candidate: &Candidate,
    change: Change,
    purpose: Purpose,
    text: &str,
) -> Option<Objection> {
    let is = &candidate.identity;
    let is_changed = change != Change::None;
    let (old, new) = (was.caption(), is.caption());
    if is_in_other_row(was, candidate) {
        return Some(Objection::OtherRow);
    }
    if purpose == Purpose::Wait {
        // A long text may gain any word. It is judged only around the part that was asked for.
        let is_short = old.len().max(new.len()) <= 80;
        let is_opposite = is_changed && is_short && caption::is_negated_or_opposite(old, new);
        return wording_objection(was, candidate, text).or(is_opposite.then_some(Objection::Opposite));
    }
    if is_changed && was.unlike.iter().any(|other| caption::change(other, new) == Change::None) {
        return Some(Objection::KnownOther);
    }
    if candidate.is_fit && is_same_entry(was, is, text) {
        return None;
    }
    // What an icon meant shows only in its code.
    let all_old = if old.is_empty() { was.code() } else { was.captions().collect::<Vec<_>>().join(" ") };
    // A field's label names data and no command.
    let harm =
        caption::gained_destructive_word(&all_old, new, is_translated(was, is)).filter(|_| purpose != Purpose::Type);
    let has_moved = !was.destination.is_empty()
        && !is.destination.is_empty()
        && destination_pattern(&was.destination) != destination_pattern(&is.destination);
    // Ids in an address may change from run to run, but not together with the name of what it leads to.
    let is_other_record = change == Change::Reworded
        && was.tag == "a"
        && Mark::Destination.is_replaced(was, is)
        && !(is_translated(was, is) || caption::is_extended(old, new) || caption::means_the_same(old, new));
    match harm {
        Some(word) => Some(Objection::Destructive(word)),
        _ if is_changed && caption::is_negated_or_opposite(old, new) => Some(Objection::Opposite),
        _ if is_changed && purpose == Purpose::Point && caption::is_qualified(old, new) => {
            Some(Objection::OtherCommand)
        }
        _ if is_other_record || has_moved && (is_changed || !candidate.is_match) => Some(Objection::OtherDestination),
        _ if !candidate.is_match && !candidate.is_fit => Some(Objection::Unfit),
        // A heading or a cell may have the words of a link that is gone.
        _ if !candidate.is_control && is_command(was) && kind_similarity(was, is) == 0.0 => Some(Objection::Unfit),
        // A field and the button that sends it often have one name.
        _ if is_command(was) && is_text_field(is) || is_text_field(was) && is_command(is) => Some(Objection::Unfit),
        _ => None,
    }
}

fn is_command(identity: &Identity) -> bool {
    matches!(&*identity.role, "link" | "button")
}

fn is_text_field(identity: &Identity) -> bool {
    matches!((&*identity.role, &*identity.tag), ("textbox" | "searchbox" | "spinbutton", _) | ("combobox", "input"))
}

/// For an entry of a list that is itself the control, such as a message in an inbox. If the step named it by its key,
/// the rest of its caption is data.
pub fn is_same_entry(was: &Identity, is: &Identity, text: &str) -> bool {
    let [key] = &was.key[..] else { return false };
    let key_length = key.split(' ').count();
    let is_entry = |caption| {
        let all = steady_words(caption);
        all.len() >= key_length + LEAST_WORDS_OF_DATA && all.windows(key_length).any(|run| run.join(" ") == *key)
    };
    steady_words(text).join(" ") == *key && is_entry(was.caption()) && is_entry(is.caption())
}

/// An entry of a menu, such as "Import Ctrl+I", has its key in its own caption, whatever holds it now.
fn carries_key(was: &Identity, is: &Identity) -> bool {
    let caption = format!(" {} ", steady_words(was.caption()).join(" "));
    was.twins == 0
        && is.twins == 0
        && was.key.iter().all(|piece| caption.contains(&format!(" {piece} ")))
        && words(was.caption()).concat() == words(is.caption()).concat()
}

fn is_in_other_row(was: &Identity, candidate: &Candidate) -> bool {
    let is = &candidate.identity;
    // A control that is the only one of its kind keeps its id when the words around it are translated.
    let is_translation = was.twins == 0 && Mark::Id.is_same(was, is) && is_translated(was, is);
    // Among twins, a name of its own outlasts the words around it. A numbered one may be a position.
    let is_named_apart = |mark: Mark| was.has_own(mark, is) && !mark.of(was).contains(|c: char| c.is_ascii_digit());
    let is_waived =
        is_translation || was.twins > 0 && [Mark::TestId, Mark::Id, Mark::FieldName].into_iter().any(is_named_apart);
    if !was.key.is_empty() {
        return !is_waived && !candidate.has_key_of(was) && !carries_key(was, is);
    }
    // All that 0.1.0 kept was the row's whole text. A match is held to its first word, and a heal to every word.
    let around = steady_words(&[&candidate.row[..], std::slice::from_ref(&is.section)].concat().join(" "));
    let recorded = steady_words(was.context.split('…').next().unwrap_or_default());
    let mut needed = recorded.iter().filter(|word| *word != "#" && !(candidate.is_match && is_number(word)));
    let is_missing = |word: &String| !around.contains(word);
    if candidate.is_match { needed.next().is_some_and(is_missing) } else { needed.any(is_missing) }
}

fn wording_objection(was: &Identity, candidate: &Candidate, text: &str) -> Option<Objection> {
    let objections = candidate.excerpts.iter().map(|(before, after)| {
        if was.whole_words && !caption::is_whole(before, text, after) {
            Some(Objection::PartOfWord)
        } else {
            (!was.negated && caption::is_negated_by(before)).then_some(Objection::Negated)
        }
    });
    // One place where the text stands rightly is enough.
    objections.collect::<Option<Vec<_>>>()?.into_iter().next()
}
