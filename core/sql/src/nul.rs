//! Postgres holds no NUL in text or JSONB. It is stored as two noncharacters, which real text does not use.

use regex::{Captures, Regex};
use std::sync::LazyLock;

const ESCAPE: char = '\u{fdd0}';
const NUL: &str = "\u{fdd0}\u{fdd1}";
const ESCAPED_ESCAPE: &str = "\u{fdd0}\u{fdd2}";

pub fn hide(text: &str) -> String {
    text.replace(ESCAPE, ESCAPED_ESCAPE).replace('\0', NUL)
}

pub fn hide_in_json(json: &str) -> String {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\\\\|(\\u0000)").expect("a fixed pattern"));
    ESCAPES.replace_all(&hide(json), |found: &Captures| found.get(1).map_or(r"\\", |_| NUL)).into()
}

/// `nul` is how the text spells that character.
pub fn restore(text: &str, nul: &str) -> String {
    text.replace(NUL, nul).replace(ESCAPED_ESCAPE, "\u{fdd0}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use kit_util::json;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn any_text_comes_back(text in r"(\x00|\\|u0000|[\x{fdd0}-\x{fdd2}]|a){0,12}") {
            prop_assert!(!hide(&text).contains('\0'));
            prop_assert_eq!(&restore(&hide(&text), "\0"), &text);
            let stored = hide_in_json(&json::to_string(&text));
            prop_assert!(!serde_json::from_str::<String>(&stored).unwrap().contains('\0'));
            prop_assert_eq!(restore(&stored, r"\u0000"), json::to_string(&text));
        }
    }
}
