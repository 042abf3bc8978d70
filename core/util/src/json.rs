use crate::whole_numbers::WholeNumbers;
use regex::{Captures, Regex};
use serde::{Deserialize, Deserializer, Serialize, de::DeserializeOwned};
use serde_json::Value;
use std::{borrow::Cow, sync::LazyLock};

const MAX_NESTING: usize = 128;
/// A `Value` takes some 80 bytes, even for `0,`. A text may have this many, and one more for each `BYTES_PER_VALUE`.
const FREE_VALUES: usize = 250_000;
const BYTES_PER_VALUE: usize = 16;

/// Replaces the escape of half a surrogate pair, which JavaScript allows and Rust does not, with U+FFFD.
pub fn mend_surrogates(json: &str) -> Cow<'_, str> {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})")
            .expect("a fixed pattern")
    });
    if !json.contains(r"\ud") && !json.contains(r"\uD") {
        return json.into();
    }
    ESCAPES.replace_all(json, |escape: &Captures| escape.get(1).map_or(&escape[0], |_| "\u{fffd}").to_owned())
}

/// Parses JSON that JavaScript wrote, whose strings may hold half a surrogate pair.
pub fn from_javascript<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    serde_json::from_str(json).or_else(|_| serde_json::from_str(&mend_surrogates(json)))
}

/// As [`from_javascript`], for users' values: the error names the field at fault.
pub fn read_javascript<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    from_javascript(json).or_else(|error| {
        // Finding the field takes a tree of the whole text.
        check_shape(json).map_err(|_| error.to_string())?;
        decode(from_javascript::<Value>(json).map_err(|error| error.to_string())?)
    })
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

/// Parses users' JSON. A text that is nested too deep, or would take many times its size, is refused first.
pub fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, SyntaxError> {
    check_shape(json)?;
    let mut source = serde_json::Deserializer::from_str(json);
    source.disable_recursion_limit();
    T::deserialize(WholeNumbers(&mut source)).and_then(|value| source.end().map(|()| value)).map_err(|error| {
        SyntaxError {
            line: error.line().max(1),
            problem: format!("the JSON is not valid: {}", without_position(&error)),
        }
    })
}

/// The error's message without its line and column.
pub fn without_position(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(message.as_str(), |(problem, _)| problem).into()
}

/// What a JSON text holds, counted without building it.
#[derive(Debug, Default, PartialEq)]
pub struct Census {
    /// Items of arrays and fields of objects. An empty array or object counts as holding one.
    pub values: usize,
    /// Objects, arrays, strings and keys: each is an allocation of its own, in Rust and in JavaScript.
    pub allocations: usize,
}

/// Fails for nesting past the limit. Other faults of syntax are for the parser to find.
pub fn census(json: &str) -> Result<Census, SyntaxError> {
    let mut census = Census::default();
    let (mut depth, mut line, mut in_string, mut is_escaped) = (0_usize, 1, false, false);
    for byte in json.bytes() {
        match byte {
            b'\n' => line += 1,
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = in_string,
            b'"' => {
                in_string = !in_string;
                census.allocations += usize::from(in_string);
            }
            _ if in_string => {}
            b',' => census.values += 1,
            b'[' | b'{' => {
                depth += 1;
                census.values += 1;
                census.allocations += 1;
            }
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_NESTING {
            return Err(SyntaxError {
                line,
                problem: format!("the JSON is nested more than {MAX_NESTING} levels deep"),
            });
        }
    }
    Ok(census)
}

fn check_shape(json: &str) -> Result<(), SyntaxError> {
    let (values, limit) = (census(json)?.values, FREE_VALUES + json.len() / BYTES_PER_VALUE);
    if values > limit {
        let problem = format!("the JSON holds {values} values, over the limit of {limit} for a text of its size");
        return Err(SyntaxError { line: 1, problem });
    }
    Ok(())
}

/// A whole number that is not negative, however it is written.
pub fn whole_number(value: &Value) -> Option<u64> {
    // Most fields that are asked for are absent, and an error is costly to word.
    value.is_number().then(|| u64::deserialize(WholeNumbers(value)).ok())?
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

    #[test]
    fn a_census_skips_the_inside_of_strings() {
        assert_eq!(census(r#"{"a":[0,1,"[,\"{"]}"#), Ok(Census { values: 4, allocations: 4 }));
    }

    #[test]
    fn a_long_list_of_tiny_values_is_refused() {
        let list = |item: &str| format!("[{}]", [item].repeat(300_000).join(","));
        assert!(parse::<Value>(&list("0")).unwrap_err().problem.contains("300000 values"));
        assert!(parse::<Value>(&list(r#""of ordinary size""#)).is_ok());
    }

    proptest! {
        #[test]
        fn only_brackets_outside_strings_count_as_nesting(depth in 120..136_usize, text in r#"[\[\]{}"\\]{0,200}"#) {
            let json = format!("{}{}{}", "[".repeat(depth), to_string(&text), "]".repeat(depth));
            prop_assert_eq!(parse::<Value>(&json).is_ok(), depth <= MAX_NESTING);
        }
    }
}
