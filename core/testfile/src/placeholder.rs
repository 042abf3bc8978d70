//! The `{{…}}` in a step's arguments.

use regex::{Captures, Regex};
use std::{ops::Range, sync::LazyLock};

static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{\{(?:base_url|(?<unique>unique)|var\.(?<variable>[A-Za-z0-9_]+)|profile\.(?<profile>email|password|id|display)|secret\.(?<secret>[A-Za-z0-9_]+))\}\}")
        .expect("a fixed pattern")
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placeholder<'a> {
    BaseUrl,
    /// A field of the test account.
    Profile(&'a str),
    Secret(&'a str),
    Unique,
    /// What a step has stored.
    Variable(&'a str),
}

impl<'a> Placeholder<'a> {
    fn of(found: &Captures<'a>) -> Self {
        let part = |name| found.name(name).map(|part| part.as_str());
        let named = part("secret").map(Self::Secret).or(part("profile").map(Self::Profile));
        named.or(part("variable").map(Self::Variable)).or(part("unique").map(|_| Self::Unique)).unwrap_or(Self::BaseUrl)
    }

    pub fn is_secret(self) -> bool {
        matches!(self, Self::Secret(_) | Self::Profile("password"))
    }
}

/// Each placeholder in a text, with its place.
pub fn find(text: &str) -> impl Iterator<Item = (Placeholder<'_>, Range<usize>)> {
    let holder = text.contains("{{").then_some(text);
    let found = holder.into_iter().flat_map(|text| PATTERN.captures_iter(text));
    found.map(|found| (Placeholder::of(&found), found.get_match().range()))
}

pub fn has_secret(text: &str) -> bool {
    find(text).any(|(placeholder, _)| placeholder.is_secret())
}

/// Whether a text holds something that differs from run to run.
pub fn varies(text: &str) -> bool {
    find(text).any(|(placeholder, _)| matches!(placeholder, Placeholder::Unique | Placeholder::Variable(_)))
}

pub fn for_secret(name: &str) -> String {
    format!("{{{{secret.{name}}}}}")
}

/// Substitutes once. A placeholder with no value stays as it is.
pub fn replace(text: &str, mut value_of: impl FnMut(Placeholder, &Range<usize>) -> Option<String>) -> String {
    let (mut filled, mut copied) = (String::new(), 0);
    for (placeholder, place) in find(text) {
        if let Some(value) = value_of(placeholder, &place) {
            filled.extend([&text[copied..place.start], &value]);
            copied = place.end;
        }
    }
    filled + &text[copied..]
}

/// Calls `edit` on each stretch of a text that lies outside placeholders.
pub fn edit_outside(text: &str, mut edit: impl FnMut(&str) -> String) -> String {
    let (mut edited, mut copied) = (String::new(), 0);
    for (_, place) in find(text) {
        edited.extend([&edit(&text[copied..place.start]), &text[place.clone()]]);
        copied = place.end;
    }
    edited + &edit(&text[copied..])
}

#[test]
fn other_braces_are_plain_text() {
    let text = "a {{secret.B}} {{c}} {{base_url}}";
    assert_eq!(edit_outside(text, str::to_uppercase), "A {{secret.B}} {{C}} {{base_url}}");
    assert_eq!(
        replace(text, |it, _| it.is_secret().then(|| "{{base_url}}".into())),
        "a {{base_url}} {{c}} {{base_url}}"
    );
}
