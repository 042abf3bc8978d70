//! Text as words, without what changes by itself.

use regex::Regex;
use std::sync::LazyLock;

const MONTH: &str = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?";
const UNIT: &str = "(?:ms|s|m|h|d|w|y|secs?|seconds?|mins?|minutes?|hrs?|hours?|days?|weeks?|months?|years?|moments?)";

static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        format!(r"(?:about |over |almost |less than )?(?:\d+ ?|an? |a few ){UNIT}(?:,? \d+ ?{UNIT})? ago"),
        format!(r"in (?:\d+|an?) {UNIT}|just now|yesterday|today|tomorrow|last (?:week|month|year)"),
        r"\d{4}-\d\d-\d\d(?:t[\d:.]+z?)?|\d{1,4}[./]\d\d?[./]\d{2,4}".into(),
        r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m)?|\d\d? ?[ap]\.?m".into(),
        format!(r"{MONTH} \d\d?(?:st|nd|rd|th)?(?:,? \d{{4}})?|\d\d?(?:st|nd|rd|th)? {MONTH}(?:,? \d{{4}})?"),
    ];
    Regex::new(&format!(r"(?-u:\b)(?:{})(?-u:\b)", forms.join("|")).replace(r"\d", "[0-9]")).expect("a fixed pattern")
});
/// A number in brackets, or one that counts the word after it.
static COUNT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\([0-9][0-9.,]*\+?|(?:^| )[0-9][0-9.,]* [a-z]").expect("a fixed pattern"));

/// In lower case, without punctuation and icon glyphs.
pub fn words(text: &str) -> Vec<String> {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '\'' || c == '’';
    let found =
        text.split(|c| !is_in_word(c)).map(|word| word.trim_matches(['\'', '’']).replace('’', "'").to_lowercase());
    found.filter(|word| !word.is_empty()).collect()
}

pub fn is_number(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_digit())
}

pub fn without_times(text: &str) -> String {
    TIME.replace_all(&text.to_lowercase(), " ").into_owned()
}

/// The words of a text, with no times, and with `#` for each count.
pub fn steady_words(text: &str) -> Vec<String> {
    const STAND_IN: &str = "0count0";
    let timeless = without_times(text);
    let counted = COUNT.replace_all(timeless.trim(), |found: &regex::Captures| {
        format!(
            " {STAND_IN} {}",
            found[0].rsplit(' ').next().filter(|last| last.starts_with(char::is_alphabetic)).unwrap_or("")
        )
    });
    words(&counted).into_iter().map(|word| if word == STAND_IN { "#".into() } else { word }).collect()
}

/// The share of their words that two texts have in common, from 0 to 1.
pub fn overlap(one: &[String], other: &[String]) -> f32 {
    let shared = one.iter().filter(|word| other.contains(word)).count().min(other.len());
    if shared == 0 { 0.0 } else { (2 * shared) as f32 / (one.len() + other.len()) as f32 }
}

/// Whether a part of an address or a name is an id or a token, and so differs from run to run.
pub fn is_generated(part: &str) -> bool {
    let digits = part.chars().filter(char::is_ascii_digit).count();
    let is_opaque =
        part.len() >= 16 && !part.contains(['-', '_', '.']) && part.contains(char::is_uppercase) && digits > 0;
    digits > 0 && digits == part.len() || digits >= 3 || digits == 2 && part.len() >= 7 || is_opaque
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn times_and_counts_are_not_steady() {
        for (text, steady) in [
            ("Ann, 3 minutes ago", "ann"),
            ("Inbox (12)", "inbox #"),
            ("Tea 3 items", "tea # items"),
            ("Order 1041 on March 1, 1969 at 09:12 PM", "order # on at"),
            ("Order 1041", "order 1041"),
        ] {
            assert_eq!(steady_words(text).join(" "), steady);
        }
    }

    #[test]
    fn versions_are_not_ids() {
        assert_eq!(
            ["v2", "oauth2", "i18n", "7", "a3f9c2e", "u-1041"].map(is_generated),
            [false, false, false, true, true, true]
        );
    }

    proptest! {
        #[test]
        fn any_text_overlaps_itself_wholly(text in r"\PC{0,40}") {
            let own = steady_words(&text);
            prop_assert!(own.is_empty() || overlap(&own, &own) == 1.0);
        }
    }
}
