//! Keeps secrets out of what is printed, however a page echoes them.

use crate::json;
use parking_lot::Mutex;
use regex::Regex;
use serde_json::Value;
use std::{
    mem,
    sync::{LazyLock, OnceLock},
};

pub const MASK: &str = "********";
/// Anything shorter turns up inside ordinary words, so it is masked only where it stands alone.
pub const SHORTEST_EMBEDDED: usize = 4;

static CREDENTIALS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?<user>://[^\s/:]*):[^\s/]*@").expect("a fixed pattern"));

/// The secrets that any mask of this process has been given, oldest first. Kept only for the log.
static FOR_LOG: OnceLock<Mutex<Vec<Secret>>> = OnceLock::new();
/// Callers of a server bring new passwords without end.
const MOST_FOR_LOG: usize = 1024;

/// Its text, and the pattern of its spellings.
type Secret = (String, Option<Regex>);

/// From now on, [`hide_for_log`] knows each secret that any mask is given.
pub fn collect_for_log() {
    FOR_LOG.get_or_init(Mutex::default);
}

fn note_for_log(secret: &Secret) {
    let Some(mut known) = FOR_LOG.get().map(Mutex::lock) else { return };
    known.retain(|(text, _)| *text != secret.0);
    if known.len() == MOST_FOR_LOG {
        known.remove(0);
    }
    known.push(secret.clone());
}

pub fn hide_for_log(line: String) -> String {
    let known = FOR_LOG.get().map(Mutex::lock);
    let secrets = known.iter().flat_map(|known| known.iter());
    // Cloning a pattern is costly, and few lines hold any secret.
    let present = secrets.filter(|(_, pattern)| pattern.as_ref().is_none_or(|pattern| pattern.is_match(&line)));
    let mut mask = Mask { secrets: present.cloned().collect(), hides_credentials: true };
    mask.sort();
    mask.hidden(line)
}

#[derive(Default)]
pub struct Mask {
    /// The longest first, as one may hold another.
    secrets: Vec<Secret>,
    /// Of addresses. They go by their place, since a caller who chooses the address must not choose what is masked.
    pub hides_credentials: bool,
}

/// A character as it is, or as an address, JSON, YAML or collapsed text has it.
fn spellings(character: char) -> String {
    let plain = regex::escape(&character.to_string());
    let encoded: String = character.to_string().bytes().map(|byte| format!("%{byte:02x}")).collect();
    match character {
        _ if character.is_ascii_alphanumeric() => plain,
        '\'' => r"(?:\\?''?|%27)".into(),
        _ if character.is_whitespace() => format!(r"(?:\s|\+|(?i:{encoded}))?"),
        _ => format!(r"(?:\\?{plain}|(?i:{encoded}))"),
    }
}

/// Matches a secret in any of its spellings. None for one that is too long for a pattern.
pub fn pattern_of(secret: &str, as_whole_word: bool) -> Option<Regex> {
    let edge = |end: Option<char>| match end {
        Some(end) if as_whole_word && end.is_ascii_alphanumeric() => r"(?-u:\b)",
        _ => "",
    };
    let body: String = secret.chars().map(spellings).collect();
    Regex::new(&format!("{}{body}{}", edge(secret.chars().next()), edge(secret.chars().last()))).ok()
}

/// Masks the start of a secret in a text that was cut short in the middle of it.
fn hide_cut(text: &str, secret: &str) -> String {
    let hide = |piece: &str| {
        let kept = piece.strip_suffix('…')?;
        let mut starts = (SHORTEST_EMBEDDED..=secret.len().min(kept.len())).rev().filter_map(|end| secret.get(..end));
        starts.find_map(|start| kept.strip_suffix(start)).map(|before| format!("{before}{MASK}…"))
    };
    text.split_inclusive('…').map(|piece| hide(piece).unwrap_or_else(|| piece.into())).collect()
}

impl Mask {
    pub fn add(&mut self, secret: &str) {
        if secret.trim().is_empty() || self.has(secret) {
            return;
        }
        let secret = (secret.into(), pattern_of(secret, secret.len() < SHORTEST_EMBEDDED));
        note_for_log(&secret);
        self.secrets.push(secret);
        self.sort();
    }

    fn sort(&mut self) {
        self.secrets.sort_by_key(|(secret, _)| std::cmp::Reverse(secret.len()));
    }

    pub fn has(&self, secret: &str) -> bool {
        self.secrets.iter().any(|(known, _)| known == secret)
    }

    pub fn remove(&mut self, secret: &str) {
        self.secrets.retain(|(known, _)| known != secret);
    }

    pub fn has_secrets(&self) -> bool {
        !self.secrets.is_empty()
    }

    pub fn hide(&self, text: &mut String) {
        for (secret, pattern) in &self.secrets {
            *text = match pattern {
                Some(pattern) => pattern.replace_all(text, MASK).into_owned(),
                // Too long for a pattern.
                None => text.replace(secret, MASK),
            };
        }
        if self.hides_credentials && text.contains('@') {
            *text = CREDENTIALS.replace_all(text, format!("$user:{MASK}@")).into_owned();
        }
    }

    pub fn hidden_though_cut(&self, text: String) -> String {
        if !text.contains('…') {
            return self.hidden(text);
        }
        self.secrets.iter().fold(self.hidden(text), |text, (secret, _)| hide_cut(&text, secret))
    }

    pub fn hidden(&self, mut text: String) -> String {
        self.hide(&mut text);
        text
    }

    pub fn hide_in(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.hide(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_in(item)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|field| self.hide_in(field));
                *fields = mem::take(fields).into_iter().map(|(key, field)| (self.hidden(key), field)).collect();
            }
            Value::Number(number) if self.secrets.iter().any(|(secret, _)| *secret == json::to_string(number)) => {
                *value = MASK.into()
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn a_short_secret_spares_the_words_that_hold_it() {
        let mut mask = Mask::default();
        mask.add("x");
        assert_eq!(mask.hidden("/next?p=x".into()), "/next?p=********");
    }

    #[test]
    fn the_log_hides_what_any_mask_was_given() {
        collect_for_log();
        Mask::default().add("tulip");
        Mask::default().add("tulip-8213");
        assert_eq!(hide_for_log("tulip-8213 db://ann:rose@host".into()), "******** db://ann:********@host");
    }

    proptest! {
        #[test]
        fn a_secret_is_hidden_in_each_spelling(secret in r#"Q[a-z &+%'"\\é/(]{3,12}Z"#) {
            let mut mask = Mask::default();
            mask.add(&secret);
            let in_form: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
            let in_json = json::to_string(&secret);
            prop_assert_eq!(mask.hidden(secret.replace('\'', "''")), MASK);
            prop_assert_eq!(mask.hidden_though_cut(format!("a {}… b", secret.trim_end_matches('Z'))), format!("a {MASK}… b"));
            prop_assert_eq!(mask.hidden(format!("{secret} {in_form} {in_json}")), format!("{MASK} {MASK} \"{MASK}\""));
        }
    }
}
