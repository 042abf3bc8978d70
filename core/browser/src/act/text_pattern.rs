use crate::identity::is_whole;
use kit_util::{pattern::Pattern, text::clip};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;
use std::fmt;
use ts_rs::TS;

/// What a text is expected to be.
#[derive(Clone, Debug, JsonSchema, TS)]
#[schemars(with = "String", description = "")]
#[ts(type = "string | { equals: string } | { regex: string }")]
pub enum TextPattern {
    Plain(String),
    Equals(String),
    Regex(String, Pattern),
}

fn collapsed(text: &str) -> String {
    text.replace(['\u{200b}', '\u{ad}'], "").split_whitespace().collect::<Vec<_>>().join(" ")
}

impl TextPattern {
    /// For data, such as a field's value: a plain string is the whole of it.
    pub fn matches_value(&self, found: &str) -> bool {
        match self {
            Self::Plain(wanted) | Self::Equals(wanted) => wanted == found,
            Self::Regex(_, pattern) => pattern.is_match(found).unwrap_or(false),
        }
    }

    /// For what a person reads: a plain string is whole words of it, in any case.
    pub fn matches_prose(&self, found: &str) -> bool {
        match self {
            Self::Plain(wanted) => {
                let (wanted, found) = (collapsed(wanted).to_lowercase(), collapsed(found).to_lowercase());
                let stands_at = |(at, _)| {
                    let (before, rest) = found.split_at(at);
                    rest.strip_prefix(&wanted).is_some_and(|after| is_whole(before, &wanted, after))
                };
                found.char_indices().any(stands_at)
            }
            Self::Equals(wanted) => collapsed(wanted) == collapsed(found),
            Self::Regex(..) => self.matches_value(found),
        }
    }

    pub fn is_blank(&self) -> bool {
        matches!(self, Self::Plain(wanted) if collapsed(wanted).is_empty())
    }
}

impl<'de> Deserialize<'de> for TextPattern {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let (form, text) = match Value::deserialize(source)? {
            Value::Object(fields) if fields.len() == 1 => fields.into_iter().next().unwrap_or_default(),
            other => (String::new(), other),
        };
        let pattern = match (form.as_str(), text) {
            ("", Value::String(text)) => Ok(Self::Plain(text)),
            ("equals", Value::String(text)) => Ok(Self::Equals(text)),
            ("regex", Value::String(source)) if source.is_empty() => Err("is empty, and would match any text".into()),
            ("regex", Value::String(source)) => match Pattern::new(&source) {
                Ok(pattern) => Ok(Self::Regex(source, pattern)),
                Err(error) => Err(format!("not a regular expression: {error}")),
            },
            _ => Err("expected a string, or an object with one of `equals` and `regex`".into()),
        };
        pattern.map_err(D::Error::custom)
    }
}

impl fmt::Display for TextPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain(text) => write!(f, "{:?}", clip(text, 200)),
            Self::Equals(text) => write!(f, "{:?} exactly", clip(text, 200)),
            Self::Regex(source, _) => write!(f, "/{}/", clip(source, 200)),
        }
    }
}

#[test]
fn plain_prose_is_whole_words() {
    let holds = |wanted: &str, found| TextPattern::Plain(wanted.into()).matches_prose(found);
    assert!(holds("total:  42", "Total:\n42 €") && holds("1 item", "11 items, 1 item"));
    assert!(!holds("Total: 4", "Total: 42") && !holds("4", "4.50") && !holds("5", "Balance -5"));
}
