//! What is known of an element.

use super::key;
use kit_util::text::clip;
use serde::{Deserialize, Serialize};
use std::fmt;
use ts_rs::TS;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// What tells an element from the others. A property that it lacks is empty, and is not written.
#[serde_with::apply(_ => #[serde(default, skip_serializing_if = "is_default")])]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, TS)]
pub struct Identity {
    pub role: String,
    pub name: String,
    pub tag: String,
    pub r#type: String,
    /// Its own text, where that is not its name.
    pub text: String,
    pub label: String,
    pub title: String,
    pub placeholder: String,
    pub id: String,
    /// A form field's `name` attribute.
    pub field_name: String,
    pub test_id: String,
    pub classes: Vec<String>,
    /// Of a link, or of the form that a button sends.
    pub destination: String,
    /// The nearest text before it, and the nearest after.
    pub beside: Vec<String>,
    /// The heading or named group that it is under.
    pub section: String,
    /// The ids, landmarks and classes of what holds it, from the inside out.
    pub within: Vec<String>,
    /// Its left, top, width and height on the page.
    pub place: Vec<i32>,
    pub language: String,
    /// How many others had its tag, role and name.
    pub twins: u32,
    /// The texts that set its row or card apart. `#` stands for a number that may move.
    pub key: Vec<String>,
    /// Whether the key lay outside the nearest row, as a card's title does for a button in one of its lines.
    pub has_far_key: bool,
    /// Whether a look-alike had the key too, as when two lists show one record.
    pub has_shared_key: bool,
    /// The properties that another element had too, and that so prove nothing.
    pub shared: Vec<Mark>,
    /// The score, in percent, of the element that was most like it and is not in `unlike`.
    pub rival: u8,
    /// The captions of those that were most like it. An element that has one of them now is one of those.
    pub unlike: Vec<String>,
    /// Whether the locator's text matched as whole words.
    pub whole_words: bool,
    /// Whether that text stood under a negation.
    pub negated: bool,
    /// All of its row's text. Files of 0.1.0 have this in place of `key`.
    pub context: String,
}

/// A property that, if no other element has it, says which element this is.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    TestId,
    Id,
    FieldName,
    Destination,
    Classes,
}

impl Mark {
    pub const ALL: [Self; 5] = [Self::TestId, Self::Id, Self::FieldName, Self::Destination, Self::Classes];

    pub fn of(self, identity: &Identity) -> String {
        match self {
            Self::TestId => identity.test_id.clone(),
            Self::Id => identity.id.clone(),
            Self::FieldName => identity.field_name.clone(),
            Self::Destination => identity.destination.clone(),
            Self::Classes => identity.classes.join(" "),
        }
    }

    pub fn is_same(self, one: &Identity, other: &Identity) -> bool {
        let value = self.of(one);
        !value.is_empty() && value == self.of(other)
    }

    /// Whether both have one, and they differ.
    pub fn is_replaced(self, one: &Identity, other: &Identity) -> bool {
        let (old, new) = (self.of(one), self.of(other));
        !old.is_empty() && !new.is_empty() && old != new
    }
}

/// An element of the page as it is now.
#[derive(Clone, Debug, Default, Deserialize, Serialize, TS)]
pub struct Candidate {
    pub identity: Identity,
    /// The texts of its row, or else those around it.
    pub row: Vec<String>,
    /// Those of all that is around it and holds no twin, if that is more. It may take in a neighbouring row.
    pub wider_row: Vec<String>,
    /// The texts of the rows beside its own, if it is in one and they were asked for.
    pub other_rows: Option<Vec<Vec<String>>>,
    /// What stands before and after the locator's text, at each place where that is found.
    pub excerpts: Vec<(String, String)>,
    /// The candidates that it lies inside.
    pub holders: Vec<usize>,
    /// Whether the step's locator matches it.
    pub is_match: bool,
    pub is_shown: bool,
    /// Drawn, but hidden from assistive technology.
    pub is_behind_dialog: bool,
    /// Whether the step could be done to it.
    pub is_fit: bool,
    pub is_control: bool,
}

impl Candidate {
    pub fn has_key_of(&self, recorded: &Identity) -> bool {
        key::is_in(&recorded.key, &self.row) || recorded.has_far_key && key::is_in(&recorded.key, &self.wider_row)
    }
}

/// What the element is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Point,
    Type,
    Choose,
    Toggle,
    Upload,
    Wait,
}

impl Identity {
    /// All that a person might call it, the most telling first.
    pub fn captions(&self) -> impl Iterator<Item = &str> {
        let all = [&self.name, &self.label, &self.text, &self.title, &self.placeholder];
        all.into_iter().map(String::as_str).filter(|text| text.contains(char::is_alphanumeric))
    }

    /// Whether `other` has a mark that only this element had.
    pub fn has_own(&self, mark: Mark, other: &Self) -> bool {
        !self.shared.contains(&mark) && mark.is_same(self, other)
    }

    /// Whether its row's key told it from every look-alike.
    pub fn has_own_key(&self) -> bool {
        !self.key.is_empty() && !self.has_shared_key
    }

    /// What the page's code calls it.
    pub fn code(&self) -> String {
        Mark::ALL.map(|mark| mark.of(self)).join(" ")
    }

    pub fn own_text(&self) -> &str {
        if self.text.is_empty() { &self.name } else { &self.text }
    }

    pub fn caption(&self) -> &str {
        self.captions().next().unwrap_or_default()
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.role.is_empty() { &self.tag } else { &self.role };
        match (self.caption(), self.id.as_str()) {
            ("", "") => write!(f, "the unnamed {kind}")?,
            ("", id) => write!(f, "the {kind} #{id}")?,
            (caption, _) => write!(f, "the {kind} {:?}", clip(caption, 80))?,
        }
        match self.key.first() {
            Some(key) => write!(f, " in the row {:?}", clip(key, 60)),
            None if self.section.is_empty() => Ok(()),
            None => write!(f, " under {:?}", clip(&self.section, 60)),
        }
    }
}
