use crate::whole_numbers::WholeNumbers;
use regex::{Captures, Regex};
use serde::{Deserialize, Deserializer, Serialize, de::DeserializeOwned};
use serde_json::Value;
use std::sync::LazyLock;

const MAX_NESTING: usize = 128;

/// Parses JSON that JavaScript wrote, whose strings may hold half a surrogate pair.
pub fn from_javascript<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})")
            .expect("a fixed pattern")
    });
    serde_json::from_str(json).or_else(|_| {
        let mend = |escape: &Captures| escape.get(1).map_or(&escape[0], |_| "\u{fffd}").to_owned();
        serde_json::from_str(&ESCAPES.replace_all(json, mend))
    })
}

/// As [`from_javascript`], for users' values: the error names the field at fault.
pub fn read_javascript<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    from_javascript(json).or_else(|_| decode(from_javascript::<Value>(json).map_err(|error| error.to_string())?))
}

/// JSON text of one of the engine's own types, all of which have string keys.
pub fn to_string(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a type with string keys")
}

/// Deserialises users' data. The error names the field at fault.
pub fn decode<'de, T: Deserialize<'de>>(source: impl Deserializer<'de>) -> Result<T, String> {
    serde_path_to_error::deserialize(WholeNumbers(source)).map_err(|error| match error.path().iter().next() {
        Some(_) => format!("`{}`: {}", error.path(), error.inner()),
        None => error.inner().to_string(),
    })
}

/// What is wrong with a JSON text, and on which of its lines.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{problem}")]
pub struct SyntaxError {
    pub line: usize,
    pub problem: String,
}

/// Parses users' JSON. Nesting past the limit is refused before anything is built.
pub fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, SyntaxError> {
    check_nesting(json)?;
    let mut source = serde_json::Deserializer::from_str(json);
    source.disable_recursion_limit();
    T::deserialize(WholeNumbers(&mut source)).and_then(|value| source.end().map(|()| value)).map_err(|error| {
        let problem = error.to_string().rsplit_once(" at line ").map_or(error.to_string(), |(it, _)| it.into());
        SyntaxError { line: error.line().max(1), problem: format!("the JSON is not valid: {problem}") }
    })
}

fn check_nesting(json: &str) -> Result<(), SyntaxError> {
    let (mut depth, mut line, mut in_string, mut is_escaped) = (0_usize, 1, false, false);
    for byte in json.bytes() {
        match byte {
            b'\n' => line += 1,
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = in_string,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_NESTING {
            return Err(SyntaxError {
                line,
                problem: format!("the JSON is nested more than {MAX_NESTING} levels deep"),
            });
        }
    }
    Ok(())
}

/// A whole number that is not negative, however it is written.
pub fn whole_number(value: &Value) -> Option<u64> {
    u64::deserialize(WholeNumbers(value)).ok()
}

pub fn is_deeper_than(value: &Value, levels: usize) -> bool {
    let is_deeper = |inner| is_deeper_than(inner, levels - 1);
    match value {
        Value::Array(items) => levels == 0 || items.iter().any(is_deeper),
        Value::Object(fields) => levels == 0 || fields.values().any(is_deeper),
        _ => false,
    }
}

/// Calls `visit` on each string value, at any depth. Keys are left alone.
pub fn edit_strings(value: &mut Value, visit: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| edit_strings(item, visit)),
        Value::Object(fields) => fields.values_mut().for_each(|field| edit_strings(field, visit)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn lone_surrogates_become_replacement_characters() {
        let text: String = from_javascript(r#""\ud83d \ud83d\ude00 \\ud83d \ude00""#).unwrap();
        assert_eq!(text, "\u{fffd} 😀 \\ud83d \u{fffd}");
    }

    proptest! {
        #[test]
        fn only_brackets_outside_strings_count_as_nesting(depth in 120..136_usize, text in r#"[\[\]{}"\\]{0,200}"#) {
            let json = format!("{}{}{}", "[".repeat(depth), to_string(&text), "]".repeat(depth));
            prop_assert_eq!(parse::<Value>(&json).is_ok(), depth <= MAX_NESTING);
        }
    }
}
