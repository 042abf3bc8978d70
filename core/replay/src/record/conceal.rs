//! Keeps known secrets out of a recording's file, by putting placeholders where they stand.

use crate::{
    primitives::CATALOG,
    secrets::{Secrets, in_environment},
};
use kit_testfile::{
    SavedAction,
    placeholder::{edit_outside, for_secret},
    walk,
};
use kit_util::{
    json,
    mask::{SHORTEST_EMBEDDED, pattern_of},
};
use regex::{Captures, Regex};
use serde_json::Value;
use std::sync::LazyLock;

/// As long as "password".
const LONGEST_WORD: usize = 8;
/// Passwords of test systems that pages and selectors also use as plain words.
const COMMON_WORDS: [&str; 10] =
    ["admin", "demo", "guest", "login", "pass", "password", "root", "secret", "test", "user"];
/// Arguments that hold the protocol's own words.
const KEYWORDS: [&str; 8] = ["button", "by", "file", "method", "key", "kind", "modifiers", "primitive"];

static SECRET_FIELD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("(?i)pass|pw|secret|token|key").expect("a fixed pattern"));
static PLAIN_FIELD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("(?i)mail|user|name|search|title|note|comment|address|city|town|phone").expect("a fixed pattern")
});

/// A field in an arm that did not run is never seen. It may take a password, unless its locator says otherwise.
pub fn in_arms(action: &SavedAction, typed: &[String]) -> Vec<String> {
    let mut found = Vec::new();
    if action.primitive == "branch" {
        walk(&action.primitive, &mut action.args.clone(), &mut |primitive, args| {
            let locator = &args["locator"];
            let words = format!("{} {} {}", locator["value"], locator["name"], locator["options"]["name"]);
            let may_be_password = SECRET_FIELD.is_match(&words) || !PLAIN_FIELD.is_match(&words);
            let text = CATALOG.entered(primitive, args).filter(|text| !text.is_empty() && !text.contains("{{"));
            found.extend(text.filter(|text| may_be_password && !typed.contains(text)).cloned());
        });
    }
    found
}

struct Known {
    value: String,
    /// Set for a secret from the environment.
    name: Option<String>,
    /// Its place among the passwords that the recording saw.
    rank: usize,
    /// None for one that may stand in a longer text by chance.
    pattern: Option<Regex>,
}

pub struct Concealer<'a> {
    known: Vec<Known>,
    secrets: &'a mut Secrets,
    test_name: &'a str,
    has_named: bool,
}

impl<'a> Concealer<'a> {
    /// `plain_texts` went into ordinary fields, as a user's name does that is also the password.
    pub fn new(secrets: &'a mut Secrets, test_name: &'a str, plain_texts: &[String]) -> Self {
        let captured = secrets.captured().into_iter().enumerate().map(|(rank, value)| (value, None, rank));
        let given = in_environment().into_iter().map(|(name, value)| (value, Some(name), 0));
        let mut known: Vec<_> = captured
            .chain(given)
            .map(|(value, name, rank)| {
                let is_short = value.len() <= LONGEST_WORD;
                let is_word = is_short && value.chars().all(char::is_lowercase);
                let is_ordinary = is_word && (COMMON_WORDS.contains(&&*value) || plain_texts.contains(&value));
                let is_telling = value.len() >= SHORTEST_EMBEDDED && !is_ordinary;
                Known { pattern: is_telling.then(|| pattern_of(&value, is_short)).flatten(), value, name, rank }
            })
            .collect();
        known.sort_by_key(|known| std::cmp::Reverse(known.value.len()));
        Self { known, secrets, test_name, has_named: false }
    }

    /// Tells whether it named any secret. `seen_count` passwords had been seen by the action's end.
    pub fn conceal_action(&mut self, action: &mut SavedAction, seen_count: usize) -> bool {
        self.has_named = false;
        // By value rather than by field, since a "show password" switch turns the field into a plain one.
        walk(&action.primitive, &mut action.args, &mut |primitive, args| {
            let Some(text) = CATALOG.entered(primitive, args) else { return };
            let is_whole = |known: &Known| known.value == *text && (known.name.is_some() || known.rank < seen_count);
            if let Some(at) = self.known.iter().position(is_whole) {
                *text = self.placeholder(at, text);
            }
        });
        self.conceal_arguments(&mut action.args);
        self.has_named
    }

    fn conceal_arguments(&mut self, value: &mut Value) {
        match value {
            Value::String(text) => self.conceal(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.conceal_arguments(item)),
            Value::Object(fields) => {
                let arguments = fields.iter_mut().filter(|(key, _)| !KEYWORDS.contains(&key.as_str()));
                arguments.for_each(|(_, argument)| self.conceal_arguments(argument));
            }
            _ => {}
        }
    }

    pub fn conceal(&mut self, text: &mut String) {
        static CREDENTIALS: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(://[^\s/:]*:)([^\s/]+)@").expect("a fixed pattern"));
        *text = edit_outside(text, |plain| {
            let named = CREDENTIALS.replace_all(plain, |found: &Captures| {
                let password = percent_encoding::percent_decode_str(&found[2]).decode_utf8_lossy();
                format!("{}{}@", &found[1], self.capture(&password))
            });
            named.into_owned()
        });
        for at in 0..self.known.len() {
            let Some(pattern) = self.known[at].pattern.clone() else { continue };
            *text = edit_outside(text, |plain| {
                pattern.replace_all(plain, |found: &Captures| self.placeholder(at, &found[0])).into_owned()
            });
        }
    }

    /// A placeholder's value goes in as it is, so a spelling with escapes is a secret of its own.
    fn placeholder(&mut self, at: usize, spelling: &str) -> String {
        let Known { value, name, .. } = &self.known[at];
        let Some(name) = name.as_ref().filter(|_| value == spelling) else { return self.capture(spelling) };
        self.secrets.value_of(name);
        self.has_named = true;
        for_secret(name)
    }

    fn capture(&mut self, value: &str) -> String {
        self.has_named = true;
        for_secret(&self.secrets.keep(self.test_name, value))
    }
}

/// Follows secrets to their new names.
pub fn rename(action: &mut SavedAction, renames: &[(String, String)]) {
    json::edit_strings(&mut action.args, &mut |text| {
        for (old, new) in renames {
            *text = text.replace(&for_secret(old), &for_secret(new));
        }
    });
}
