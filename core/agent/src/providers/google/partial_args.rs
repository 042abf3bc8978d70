//! Builds a call's arguments from the values that Gemini streams, each with its JSON path.

use crate::providers::draft::extend;
use serde_json::{Value, json};

const MAX_DEPTH: usize = 100;

/// Follows the first step of a path, making what is missing, and gives the rest of the path.
fn step<'v, 'p>(value: &'v mut Value, path: &'p str) -> Option<(&'v mut Value, &'p str)> {
    let (key, rest) = if let Some(path) = path.strip_prefix('.') {
        path.split_at(path.find(['.', '[']).unwrap_or(path.len()))
    } else if let Some(path) = path.strip_prefix("['") {
        path.split_once("']")?
    } else if let Some(path) = path.strip_prefix("[\"") {
        path.split_once("\"]")?
    } else {
        let (index, rest) = path.strip_prefix('[')?.split_once(']')?;
        if value.is_null() {
            *value = json!([]);
        }
        let (items, index) = (value.as_array_mut()?, index.parse::<usize>().ok()?);
        if index == items.len() {
            items.push(Value::Null);
        }
        return Some((items.get_mut(index)?, rest));
    };
    (value.is_null() || value.is_object()).then(|| (&mut value[key], rest))
}

/// None if the path does not fit what came before.
pub fn add(args: &mut Value, piece: &Value) -> Option<()> {
    let (mut field, mut path) = (args, piece["jsonPath"].as_str()?.strip_prefix('$')?);
    for _ in 0..MAX_DEPTH {
        if path.is_empty() {
            if let Some(more) = piece["stringValue"].as_str() {
                extend(field, more);
            } else if let Some(value) = piece.get("numberValue").or(piece.get("boolValue")) {
                *field = value.clone();
            }
            return Some(());
        }
        (field, path) = step(field, path)?;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn a_value_lands_at_its_path(keys in prop::collection::vec("[a-zé]{1,4}|0", 1..6), text: String) {
            let spell = |key: &String| if key == "0" { "[0]".into() } else { format!(".{key}") };
            let path = format!("${}", keys.iter().map(spell).collect::<String>());
            let mut args = Value::Null;
            for more in [&*text, "!"] {
                add(&mut args, &json!({ "jsonPath": path, "stringValue": more })).unwrap();
            }
            prop_assert_eq!(args.pointer(&format!("/{}", keys.join("/"))), Some(&json!(text + "!")));
        }

        #[test]
        fn any_path_is_followed_or_refused(path in r#"\$[.\[\]'"aé09]{0,12}"#) {
            let mut args = json!({ "a": [1] });
            let is_added = add(&mut args, &json!({ "jsonPath": path, "boolValue": true })).is_some();
            prop_assert_eq!(is_added, args.to_string().contains("true"));
        }
    }
}
