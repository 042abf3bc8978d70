//! A runner's input. The engine only passes it on, so it stays text: a tree would take up to 70 times the memory.

use kit_util::json;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{Error, MapAccess, Visitor},
};
use serde_json::{Map, Value, value::RawValue};
use std::{
    borrow::Cow,
    fmt,
    sync::{Arc, LazyLock},
};

pub const MOST_ADDRESSES: usize = 32;

/// A JSON object. Of two fields with one key the later counts, as it does for `JSON.parse`.
#[derive(Clone, Debug)]
pub struct Input {
    object: Arc<RawValue>,
    addresses: Arc<Addresses>,
}

#[derive(Debug, Default)]
struct Addresses {
    url: Option<String>,
    with_credentials: Vec<String>,
}

impl Input {
    pub fn of_url(url: &str) -> Self {
        Self::of_fields(&[r#""url":"#, &json::to_string(&url)])
    }

    /// The fields of all, where those of later ones win.
    pub fn merged(inputs: &[&Self]) -> Self {
        let filled: Vec<_> = inputs.iter().filter(|input| !input.fields().is_empty()).collect();
        match filled[..] {
            [] => return Self::default(),
            [only] => return (*only).clone(),
            _ => {}
        }
        let pieces: Vec<_> = filled.iter().flat_map(|input| [",", input.fields()]).skip(1).collect();
        Self::of_fields(&pieces)
    }

    pub fn text(&self) -> &str {
        self.object.get()
    }

    /// The `url` field, if it is a string.
    pub fn url(&self) -> Option<&str> {
        self.addresses.url.as_deref()
    }

    /// The fields that look like an address with credentials.
    pub fn addresses_with_credentials(&self) -> &[String] {
        &self.addresses.with_credentials
    }

    fn fields(&self) -> &str {
        let text = self.text();
        text[1..text.len() - 1].trim()
    }

    fn of_fields(pieces: &[&str]) -> Self {
        let text = [&["{"][..], pieces, &["}"]].concat().concat();
        serde_json::from_str(&text).expect("the fields of valid objects")
    }
}

impl Default for Input {
    fn default() -> Self {
        static EMPTY: LazyLock<Input> = LazyLock::new(|| Input::of_fields(&[]));
        EMPTY.clone()
    }
}

impl Serialize for Input {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.object.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Input {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let object = Box::<RawValue>::deserialize(source)?;
        let addresses = serde_json::Deserializer::from_str(object.get()).deserialize_map(Addresses::default());
        let addresses = addresses.map_err(|error| D::Error::custom(json::without_position(&error)))?;
        Ok(Self { object: object.into(), addresses: addresses.into() })
    }
}

/// Reads an object's addresses, and skips the rest.
impl<'de> Visitor<'de> for Addresses {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = fields.next_entry::<String, &RawValue>()? {
            let text = || json::from_javascript::<String>(value.get()).ok();
            if key == "url" {
                self.url = text();
            }
            let may_hold_credentials = value.get().starts_with('"') && value.get().contains('@');
            if may_hold_credentials && self.with_credentials.len() < MOST_ADDRESSES {
                self.with_credentials.extend(text().filter(|text| text.contains("://")));
            }
        }
        Ok(self)
    }
}

impl JsonSchema for Input {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Input".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Map::<String, Value>::json_schema(generator)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use serde_json::json;

    #[test]
    fn the_url_is_the_one_that_a_runner_would_see() {
        for (text, url) in [
            (r#"{"url":"first","\u0075rl":"last"}"#, Some("last")),
            (r#"{"url":"first","url":7}"#, None),
            (r#"{"inner":{"url":"deep"}}"#, None),
            (r#"{"url":"half \ud83d"}"#, Some("half \u{fffd}")),
        ] {
            assert_eq!(serde_json::from_str::<Input>(text).unwrap().url(), url);
        }
        assert!(serde_json::from_str::<Input>("[]").is_err());
    }

    proptest! {
        #[test]
        fn merging_texts_is_merging_maps(maps in prop::collection::vec(prop::collection::btree_map("[ab,}]", ".{0,3}", 0..3), 0..4)) {
            let read = |map| serde_json::from_str(&serde_json::to_string_pretty(map).unwrap()).unwrap();
            let inputs: Vec<Input> = maps.iter().map(read).collect();
            let merged = Input::merged(&inputs.iter().collect::<Vec<_>>());
            let expected: Value = maps.into_iter().flatten().map(|(key, text)| (key, json!(text))).collect();
            prop_assert_eq!(serde_json::from_str::<Value>(merged.text()).unwrap(), expected);
        }
    }
}
