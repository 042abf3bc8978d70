//! Lets steps and their evidence follow `{{unique}}` and stored values from one run to the next.

use super::evidence::StepEvidence;
use crate::secrets::{Language, Variables, edit_arguments};
use kit_browser::{is_generated, steady_words};
use kit_testfile::{placeholder, walk};
use kit_util::json;
use serde_json::{Value, json};
use tokio::time::Instant;

/// A shorter value turns up by chance.
const SHORTEST_TELLING: usize = 3;
/// Fields that hold our own words or a name, and nothing that the app said.
const FIXED_FIELDS: [&str; 6] = ["role", "tag", "type", "language", "shared", "classes"];
const FIXED_ARGUMENTS: [&str; 10] =
    ["name", "kind", "key", "button", "method", "file", "files", "image", "store", "pick"];

/// Each value that a step could have met, with its placeholder. The longest come first, as one may hold another.
pub struct Varying<'a> {
    unique: &'a str,
    stored: Vec<(String, String)>,
}

fn replace_words(text: &str, value: &str, placeholder: &str) -> String {
    placeholder::edit_outside(text, |plain| {
        let (mut replaced, mut copied) = (String::new(), 0);
        for (at, _) in plain.match_indices(value).filter(|_| !value.is_empty()) {
            let end = at + value.len();
            if !plain[..at].ends_with(char::is_alphanumeric) && !plain[end..].starts_with(char::is_alphanumeric) {
                replaced.extend([&plain[copied..at], placeholder]);
                copied = end;
            }
        }
        replaced + &plain[copied..]
    })
}

/// As the key of a row spells it.
fn as_key(text: &str) -> String {
    steady_words(text).join(" ")
}

/// Unlike an amount or a word, which an assertion spells out in order to check it.
fn is_id(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        && (is_generated(text) || text.contains(char::is_alphabetic))
}

/// Visits each text that came from the page, and tells whether it is a row's key.
fn edit_evidence(evidence: &mut StepEvidence, mut edit: impl FnMut(&str, bool) -> String) {
    evidence.surroundings.iter_mut().for_each(|text| *text = edit(text, false));
    for known in evidence.identity.iter_mut().chain(&mut evidence.to) {
        let mut identity = json!(known);
        let fields = identity.as_object_mut().into_iter().flatten();
        for (name, field) in fields.filter(|(name, _)| !FIXED_FIELDS.contains(&name.as_str())) {
            json::edit_strings(field, &mut |text| *text = edit(text, name == "key"));
        }
        if let Ok(identity) = json::decode(identity) {
            *known = identity;
        }
    }
}

/// Gives recorded evidence this run's values.
pub fn fill_evidence(evidence: &mut StepEvidence, variables: &Variables) {
    edit_evidence(evidence, |text, is_key| {
        placeholder::replace(text, |it, _| {
            variables.text_of(it).map(|value| if is_key { as_key(&value) } else { value })
        })
    });
}

/// A part of a request's path that was stored is an id, whatever it looks like. The unique value looks like one anyway.
pub fn generalise_request(request: &mut String, stored: &[String]) {
    let is_stored =
        |part: &str| stored.iter().any(|text| text.len() >= SHORTEST_TELLING && as_key(text) == as_key(part));
    let parts = request.split('/').enumerate();
    *request = parts
        .map(|(at, it)| if at > 0 && !it.is_empty() && is_stored(it) { "*" } else { it })
        .collect::<Vec<_>>()
        .join("/");
}

impl<'a> Varying<'a> {
    /// For a step that began at this time.
    pub fn at(time: Instant, variables: &'a Variables) -> Self {
        let stored = variables.as_of(time).into_iter().filter(|it| !it.holds_secret);
        let mut stored: Vec<_> = stored.map(|it| (it.text, format!("{{{{var.{}}}}}", it.name))).collect();
        stored.sort_by_key(|(text, _)| std::cmp::Reverse(text.len()));
        Self { unique: &variables.unique, stored }
    }

    fn name_unique(&self, text: &str) -> String {
        text.replace(self.unique, "{{unique}}")
    }

    /// Names the values that were copied from the page into a step. One that `acts` may be led to its element by any
    /// of them; elsewhere only an id is named.
    pub fn generalise_arguments(&self, primitive: &str, args: &mut Value, acts: bool) {
        walk(primitive, args, &mut |primitive, args| {
            let arguments = args.as_object_mut().into_iter().flatten().filter(|_| primitive != "branch");
            for (key, argument) in arguments.filter(|(key, _)| !FIXED_ARGUMENTS.contains(&key.as_str())) {
                self.generalise_argument(key, argument, acts);
            }
        });
    }

    pub fn generalise_argument(&self, key: &str, argument: &mut Value, acts: bool) {
        let leads_to_element = acts && matches!(key, "locator" | "scope" | "to");
        let mut alone = json!({ key: argument.take() });
        let own_words = own_words(&alone);
        edit_arguments(&mut alone, &mut |text, language| {
            let is_named = |value: &str| match language {
                Language::Text => is_id(value) || leads_to_element && !own_words.iter().any(|it| it == value),
                Language::Address | Language::Selector | Language::Body => is_id(value),
                _ => false,
            };
            for (value, placeholder) in
                self.stored.iter().filter(|(it, _)| it.len() >= SHORTEST_TELLING && is_named(it))
            {
                *text = replace_words(text, value, placeholder);
            }
            *text = self.name_unique(text);
        });
        *argument = alone[key].take();
    }

    /// A value that the step's arguments spell out is meant as it stands. One that they name is followed, however short.
    pub fn generalise_evidence(&self, evidence: &mut StepEvidence, args: &Value) {
        let written = args.to_string();
        let is_followed = |(value, placeholder): &&(String, String)| {
            written.contains(placeholder.as_str())
                || value.len() >= SHORTEST_TELLING && !written.contains(value.as_str())
        };
        let (followed, capitals): (Vec<_>, _) =
            (self.stored.iter().filter(is_followed).collect(), self.unique.to_uppercase());
        edit_evidence(evidence, |text, is_key| {
            let named = followed.iter().fold(text.to_owned(), |text, (value, placeholder)| {
                replace_words(&text, &if is_key { as_key(value) } else { value.clone() }, placeholder)
            });
            self.name_unique(&named.replace(&capitals, self.unique))
        });
    }
}

/// The kinds and roles in a locator or a scope.
fn own_words(argument: &Value) -> Vec<String> {
    let mut words = Vec::new();
    if let Some(by) = argument["by"].as_str() {
        words.push(by.to_owned());
        words.extend(argument["value"].as_str().filter(|_| by == "role").map(String::from));
    }
    let inner =
        argument.as_array().into_iter().flatten().chain(argument.as_object().into_iter().flat_map(|it| it.values()));
    words.extend(inner.flat_map(own_words));
    words
}
