//! What a change of wording means.

use super::words::{is_number, overlap, steady_words, words};

const NEGATIONS: &str = "not no never cannot can't don't doesn't didn't isn't wasn't aren't weren't hasn't haven't won't \
    couldn't without unable failed nicht kein keine pas non nie";
const NEGATING_PREFIXES: [&str; 7] = ["un", "dis", "de", "in", "im", "non", "ir"];
/// Each line is one kind of harm. Within a line the words may stand for each other.
const DESTRUCTIVE: [&str; 8] = [
    "delete remove erase destroy purge wipe trash drop löschen entfernen supprimer eliminar borrar excluir elimina \
     verwijderen удалить 删除 削除",
    "discard cancel abort abandon abbrechen annuler cancelar annulla",
    "reset clear empty overwrite zurücksetzen réinitialiser",
    "revoke terminate deactivate disable suspend ban block kill shutdown",
    "archive archivieren archiver archivar",
    "unsubscribe leave logout",
    "pay buy purchase charge",
    "refund",
];
const OPPOSITES: [(&str, &str); 27] = [
    ("enable enabled", "disable disabled"),
    ("start resume play", "stop pause end"),
    (
        "accept approve allow agree accepted approved paid",
        "reject decline deny refuse rejected declined denied refused",
    ),
    ("ok confirm save submit apply continue yes", "cancel back close no"),
    ("success successful successfully succeeded saved done complete completed passed", "fail failed failure error"),
    ("on online", "off offline"),
    ("in login", "out logout"),
    ("in login", "up signup register"),
    ("up", "down"),
    ("next forward newer", "previous prev back older"),
    ("first", "last"),
    ("open opened", "close closed"),
    ("show", "hide"),
    ("add create keep restore recover", "remove delete"),
    ("import", "export"),
    ("upload", "download"),
    ("expand maximize", "collapse minimize"),
    ("increase plus more", "decrease minus less fewer"),
    ("public", "private"),
    ("min minimum", "max maximum"),
    ("buy deposit", "sell withdraw"),
    ("undo", "redo"),
    ("ascending", "descending"),
    ("from", "to"),
    ("old current", "new confirm"),
    ("billing", "shipping"),
    ("left", "right"),
];
/// Added to a caption, these make it another command: "Save as template", "Save and close", "Select all".
const QUALIFIERS: &str = "as and all everything everyone to for with from later draft copy template another";

/// These add nothing to a command: "Save changes", "Buy now", "Update your profile".
const FILLERS: &str = "a an the this it my your our now here please changes new selected button";
/// Commands that apps use for each other.
const SYNONYMS: [&str; 13] = [
    "log sign",
    "add create insert",
    "edit change modify",
    "save update apply",
    "submit send",
    "delete remove",
    "close dismiss",
    "search find",
    "choose select pick",
    "run execute",
    "show view open display",
    "refresh reload",
    "settings preferences options",
];

/// The first letters that two words must share to be of one stem.
const STEM: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Change {
    /// But for case, punctuation, times and counts.
    None,
    Numbers,
    Reworded,
}

pub fn change(was: &str, is: &str) -> Change {
    let lettered = |text| words(text).into_iter().filter(|word| !is_number(word)).collect::<Vec<_>>();
    let is_steady = |own: Vec<String>| own.iter().any(|word| word != "#") && own == steady_words(is);
    if words(was).concat() == words(is).concat() || is_steady(steady_words(was)) {
        Change::None
    } else if lettered(was) == lettered(is) {
        Change::Numbers
    } else {
        Change::Reworded
    }
}

/// From 0 to 1.
pub fn similarity(was: &str, is: &str) -> f32 {
    match change(was, is) {
        Change::None => 1.0,
        Change::Numbers => 0.7,
        Change::Reworded if means_the_same(was, is) => 0.8,
        Change::Reworded => 0.8 * overlap(&words(was), &words(is)),
    }
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// The words that each caption has and the other lacks.
struct Difference {
    lost: Vec<String>,
    gained: Vec<String>,
}

impl Difference {
    fn between(was: &str, is: &str) -> Self {
        let only = |one: &str, other: &str| {
            let others = words(other);
            words(one).into_iter().filter(|word| !others.contains(word)).collect()
        };
        Self { lost: only(was, is), gained: only(is, was) }
    }

    /// The same without synonyms and plurals, and with "login" read as "log in".
    fn in_meaning(was: &str, is: &str) -> Self {
        let apart = |word: &String| {
            let halves = ["log", "sign"].into_iter().find_map(|verb| Some((verb, word.strip_prefix(verb)?)));
            halves
                .filter(|(_, rest)| is_in("in out", rest))
                .map_or(word.clone(), |(verb, rest)| format!("{verb} {rest}"))
        };
        let spelled = |text: &str| words(text).iter().map(apart).collect::<Vec<_>>().join(" ");
        let Self { lost, gained } = Self::between(&spelled(was), &spelled(is));
        let stands_for = |word: &str, other: &str| {
            let is_plural = word.trim_end_matches('s') == other.trim_end_matches('s');
            is_plural || SYNONYMS.iter().any(|list| is_in(list, word) && is_in(list, other))
        };
        let unreplaced = |some: &[String], others: &[String]| {
            some.iter().filter(|word| !others.iter().any(|other| stands_for(word, other))).cloned().collect()
        };
        Self { lost: unreplaced(&lost, &gained), gained: unreplaced(&gained, &lost) }
    }
}

pub fn is_negated_or_opposite(was: &str, is: &str) -> bool {
    let Difference { lost, gained } = Difference::between(was, is);
    let has = |some: &[String], list: &str| some.iter().any(|word| is_in(list, word));
    let negates = |word: &str, stem: &str| {
        stem.len() > 2 && NEGATING_PREFIXES.iter().any(|prefix| word.strip_prefix(prefix) == Some(stem))
    };
    let is_prefixed = lost.iter().any(|old| gained.iter().any(|new| negates(new, old) || negates(old, new)));
    let is_opposite =
        |(one, other): &(&str, &str)| has(&lost, one) && has(&gained, other) || has(&lost, other) && has(&gained, one);
    is_prefixed || has(&lost, NEGATIONS) != has(&gained, NEGATIONS) || OPPOSITES.iter().any(is_opposite)
}

/// "Remove" may become "Delete", but "Remove from cart" may not become "Delete account".
pub fn gained_destructive_word(was: &str, is: &str, is_translated: bool) -> Option<String> {
    let Difference { lost, gained } = Difference::between(was, is);
    let only_swaps = |kind: &str| lost.iter().any(|word| is_in(kind, word)) && (is_translated || gained.len() == 1);
    let is_new_harm = |word: &&String| DESTRUCTIVE.iter().any(|kind| is_in(kind, word) && !only_swaps(kind));
    gained.iter().find(is_new_harm).cloned()
}

/// Whether one caption is the other with words that narrow or widen the command.
pub fn is_qualified(was: &str, is: &str) -> bool {
    let Difference { lost, gained } = Difference::in_meaning(&was.replace('&', " and "), &is.replace('&', " and "));
    let qualifies = |extra: &[String], none: &[String]| none.is_empty() && extra.iter().any(|it| is_in(QUALIFIERS, it));
    !was.is_empty() && !is.is_empty() && (qualifies(&gained, &lost) || qualifies(&lost, &gained))
}

/// Whether one caption has all the words of the other.
pub fn is_extended(was: &str, is: &str) -> bool {
    let Difference { lost, gained } = Difference::between(was, is);
    lost.is_empty() || gained.is_empty()
}

/// Whether they differ only by idle words, synonyms and plurals.
pub fn means_the_same(was: &str, is: &str) -> bool {
    let Difference { lost, gained } = Difference::in_meaning(was, is);
    // Idle words alone say nothing: "New" is not "Changes".
    let says_something = |text| words(text).iter().any(|word| !is_in(FILLERS, word));
    lost.iter().chain(&gained).all(|word| is_in(FILLERS, word)) && says_something(was)
}

/// Whether their words start alike, as "Configure" and "Configuration" do.
pub fn shares_stem(was: &str, is: &str) -> bool {
    let stems = |text| words(text).iter().map(|word| word.chars().take(STEM).collect()).collect::<Vec<String>>();
    stems(was) == stems(is)
}

/// Whether `code` has every word of a caption.
pub fn is_named_in(caption: &str, code: &str) -> bool {
    Difference::between(caption, code).lost.is_empty()
}

/// Whether a text that was found between `before` and `after` stands there as whole words.
pub fn is_whole(before: &str, text: &str, after: &str) -> bool {
    // Scripts without spaces have no edge to find.
    let joins = |c: char| c.is_alphanumeric() && u32::from(c) < 0x2E80;
    let runs_on = |edge: Option<char>, mut outside: Box<dyn Iterator<Item = char> + '_>| match (edge, outside.next()) {
        (Some(edge), Some('.' | ',')) if edge.is_ascii_digit() => outside.next().is_some_and(|c| c.is_ascii_digit()),
        (Some(edge), Some(next)) => joins(edge) && joins(next),
        _ => false,
    };
    let text = text.trim();
    let is_negative = text.starts_with(|c: char| c.is_ascii_digit()) && (before == "-" || before.ends_with(" -"));
    !is_negative
        && !runs_on(text.chars().next(), Box::new(before.chars().rev()))
        && !runs_on(text.chars().last(), Box::new(after.chars()))
}

/// Whether a negation stands shortly before a text, in the same clause.
pub fn is_negated_by(before: &str) -> bool {
    let clause = before.rsplit(['.', '!', '?', ';', ',', ':']).next().unwrap_or_default();
    words(clause).iter().rev().take(4).any(|word| is_in(NEGATIONS, word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn punctuation_and_counts_are_no_change() {
        assert_eq!(change("left-pad@^2.0.0", "left-pad: ^2.0.0"), Change::None);
        assert_eq!(change("Quantity (3 left)", "Quantity (12 left)"), Change::None);
        assert_eq!(change("Log in", "Login"), Change::None);
        assert_eq!(change("Page 2", "Page 3"), Change::Numbers);
        assert_eq!(change("Log in", "Sign in"), Change::Reworded);
    }

    #[test]
    fn some_rewordings_are_other_commands() {
        for (was, is) in
            [("Subscribe", "Unsubscribe"), ("Save", "Don't save"), ("Sign in", "Sign up"), ("Next", "Back")]
        {
            assert!(is_negated_or_opposite(was, is) && is_negated_or_opposite(is, was), "{was}");
        }
        assert!(!is_negated_or_opposite("Log in", "Sign in"));
        assert!(is_qualified("Save", "Save as template") && !is_qualified("Save", "Save changes"));
        assert_eq!(gained_destructive_word("Remove", "Delete", false), None);
        assert_eq!(gained_destructive_word("Remove from cart", "Delete account", false), Some("delete".into()));
    }

    #[test]
    fn synonyms_stand_for_each_other() {
        assert!(means_the_same("Login", "Sign in") && !means_the_same("Login", "Sign out"));
        assert!(!means_the_same("New", "Changes"));
        assert!(is_qualified("Edit", "Modify all") && !is_qualified("Edit", "Modify"));
    }

    #[test]
    fn a_text_is_whole_between_words_only() {
        assert!(is_whole("cart: ", "1 item", ".") && is_whole("", "\"id\": 3", ", next"));
        assert!(!is_whole("1", "1 item", "s") && !is_whole("", "42", ".5") && !is_whole("1,", "001", ""));
        assert!(is_negated_by("it could not be ") && !is_negated_by("no errors. it was "));
    }
}
