//! The `## Evidence` section: what each step touched, caused and waited for when it was recorded.

use crate::{action::SavedAction, flaw::Flaw};
use kit_util::json;
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};
use std::collections::BTreeMap;

/// The arguments that say what a step is about. Evidence is void once one of them has been edited.
const DEFINING: [&str; 7] = ["locator", "scope", "url", "key", "js", "kind", "checked"];

#[derive(Deserialize)]
struct Label {
    id: u32,
    r#for: Option<String>,
}

#[derive(Debug)]
struct Record {
    fingerprint: Option<String>,
    line: usize,
    text: Box<RawValue>,
}

/// What a record holds beside its `id` and `for` is the reader's to make sense of.
#[derive(Debug, Default)]
pub struct Records(BTreeMap<u32, Record>);

impl Records {
    /// The `id` of the record that is about the test as a whole.
    pub const OF_TEST: u32 = 0;

    pub(crate) fn parse(text: &str, first_line: usize) -> Result<Self, Flaw> {
        let pieces: Vec<&RawValue> = json::parse(text).map_err(|error| Flaw::at(first_line + error.line - 1, error))?;
        let (mut records, mut lines) = (BTreeMap::new(), crate::blocks::Lines::new(text, first_line));
        for piece in pieces {
            let line = lines.advance_to(piece);
            let Label { id, r#for } = json::parse(piece.get()).map_err(|error| Flaw::at(line, error))?;
            if records.insert(id, Record { fingerprint: r#for, line, text: piece.to_owned() }).is_some() {
                return Err(Flaw::at(line, format!("two records of evidence have the id {id}")));
            }
        }
        Ok(Self(records))
    }

    /// None if the action has none, or has been edited since.
    pub fn of(&self, action: &SavedAction) -> Option<&str> {
        let record = self.0.get(&action.evidence?)?;
        (record.fingerprint.as_ref() == Some(&fingerprint(action))).then(|| record.text.get())
    }

    pub fn of_test(&self) -> Option<&str> {
        self.0.get(&Self::OF_TEST).map(|record| record.text.get())
    }

    /// Each record's id, line and text.
    pub fn iter(&self) -> impl Iterator<Item = (u32, usize, &str)> {
        self.0.iter().map(|(id, record)| (*id, record.line, record.text.get()))
    }
}

/// The same however the action is laid out, and in every release.
pub fn fingerprint(action: &SavedAction) -> String {
    let mut defining = json!([action.primitive, DEFINING.map(|key| &action.args[key])]);
    if action.primitive == "request" {
        defining = json!([defining, action.args["method"]]);
    }
    tidy(&mut defining);
    // FNV-1a.
    let hash = defining
        .to_string()
        .bytes()
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("{hash:08x}")
}

fn tidy(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(tidy),
        Value::Object(fields) => {
            fields.values_mut().for_each(tidy);
            fields.retain(|_, field| !field.is_null() && *field != json!({}));
            fields.sort_keys();
        }
        _ => {}
    }
}

#[test]
fn a_fingerprint_follows_the_locator_alone() {
    let of = |args| fingerprint(&SavedAction::new("fill".into(), args));
    let recorded = of(json!({ "locator": { "by": "label", "value": "Town" }, "value": "Oslo" }));
    assert_eq!(recorded, of(json!({ "value": "Ely", "locator": { "value": "Town", "by": "label", "index": null } })));
    assert_ne!(recorded, of(json!({ "locator": { "by": "label", "value": "City" }, "value": "Oslo" })));
}
