//! Keeps a stored value text, whatever the language of the argument that it is put in.

use kit_util::json;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Text,
    Script,
    Address,
    Pattern,
    AddressPattern,
    Selector,
    /// Of a request, where that is written as one text.
    Body,
    Path,
}

impl Language {
    fn of_field(self, key: &str, is_argument: bool, is_selector: bool) -> Self {
        match key {
            "js" if is_argument => Self::Script,
            "url" if is_argument => Self::Address,
            "body" if is_argument => Self::Body,
            "files" | "path" | "image" if is_argument => Self::Path,
            "value" if is_selector => Self::Selector,
            "regex" if self == Self::Address => Self::AddressPattern,
            "regex" if self != Self::Body => Self::Pattern,
            _ if self == Self::Body => Self::Text,
            _ => self,
        }
    }

    /// `value` as it must be written after `before`. The error says why it cannot be.
    pub fn escape(self, value: &str, before: &str) -> Result<String, &'static str> {
        let in_address = || utf8_percent_encode(value, RESERVED).to_string();
        let is_dots = matches!(value, "." | "..");
        Ok(match self {
            Self::Address if is_dots && !before.contains(['?', '#']) => return Err("it would lead to another path"),
            Self::Path if value.starts_with('.') || value.contains(['/', '\\']) => {
                return Err("it could lead to another folder or a hidden file");
            }
            Self::Text | Self::Path => value.into(),
            Self::Address => in_address(),
            Self::Pattern => in_pattern(value),
            Self::AddressPattern => in_pattern(&in_address()),
            Self::Selector => in_selector(value),
            Self::Script if ends_in_literal(before) => in_script(value),
            Self::Script => format!("\"{}\"", in_script(value)),
            Self::Body if before.trim_start().starts_with(['{', '[']) && !before.starts_with("{{") => {
                in_json(value, before)
            }
            Self::Body if before.contains('=') && !before.contains(char::is_whitespace) => in_address(),
            Self::Body => value.into(),
        })
    }
}

/// Visits each text of a step's arguments, with its language.
pub fn edit_arguments(args: &mut Value, visit: &mut impl FnMut(&mut String, Language)) {
    fn edit(value: &mut Value, language: Language, is_top: bool, visit: &mut impl FnMut(&mut String, Language)) {
        let is_selector = |fields: &Map<String, Value>| fields.get("by").is_some_and(|by| by == "css");
        match value {
            Value::String(text) => visit(text, language),
            Value::Array(items) => {
                let language = if language == Language::Body { Language::Text } else { language };
                items.iter_mut().for_each(|item| edit(item, language, false, visit));
            }
            Value::Object(fields) => {
                let is_selector = is_selector(fields);
                for (key, field) in fields {
                    edit(field, language.of_field(key, is_top, is_selector), false, visit);
                }
            }
            _ => {}
        }
    }
    edit(args, Language::Text, true, visit);
}

fn in_pattern(value: &str) -> String {
    value.chars().flat_map(|c| r"\^$.*+?()[]{}|/".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// Right both in a name and between quotes.
fn in_selector(value: &str) -> String {
    let escape = |(at, c): (usize, char)| match c.is_alphabetic() || at > 0 && c.is_ascii_digit() {
        true => c.to_string(),
        false => format!("\\{:06x} ", u32::from(c)),
    };
    value.chars().enumerate().map(escape).collect()
}

/// The first character is always escaped. Outside a literal the whole is then a syntax error, and never a name.
pub fn in_script(value: &str) -> String {
    let escape = |(at, unit): (usize, u16)| match u8::try_from(unit) {
        Ok(byte) if at > 0 && byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        Ok(byte) => format!("\\x{byte:02x}"),
        Err(_) => format!("\\u{unit:04x}"),
    };
    value.encode_utf16().enumerate().map(escape).collect()
}

fn in_json(value: &str, before: &str) -> String {
    let quoted = json::to_string(&value);
    if ends_in_literal(before) {
        quoted[1..quoted.len() - 1].into()
    } else if value.parse::<serde_json::Number>().is_ok() {
        value.into()
    } else {
        quoted
    }
}

/// Whether a script that is cut here is inside a string, a template or a regular expression.
fn ends_in_literal(script: &str) -> bool {
    let (mut open, mut rest, mut last_code) = (Vec::new(), script.chars().peekable(), '(');
    while let Some(c) = rest.next() {
        match (open.last().copied(), c) {
            (None | Some('{'), '/') if rest.peek() == Some(&'/') => drop(rest.find(|c| *c == '\n')),
            (None | Some('{'), '/') if rest.next_if_eq(&'*').is_some() => {
                while rest.any(|c| c == '*') && rest.next_if_eq(&'/').is_none() {}
            }
            (None | Some('{'), '/') if "(,=:[!&|?{;>".contains(last_code) => open.push(c),
            (None | Some('{'), '"' | '\'' | '`' | '{') | (Some('/'), '[') => open.push(c),
            (Some('{'), '}') | (Some('['), ']') => drop(open.pop()),
            (None | Some('{'), _) => {}
            (_, '\\') => drop(rest.next()),
            (Some('`'), '$') if rest.next_if_eq(&'{').is_some() => open.push('{'),
            (Some(quote), _) if quote == c && c != '[' => drop(open.pop()),
            _ => {}
        }
        if !c.is_whitespace() {
            last_code = c;
        }
    }
    open.last().is_some_and(|innermost| *innermost != '{')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_is_told_from_code() {
        for inside in ["f('a", r#"f("it's \" "#, "`a ${b} ", "`${'", "x.match(/a[/]", "// it's\n'", "'{{var.a}}"] {
            assert!(ends_in_literal(inside), "{inside}");
        }
        for outside in ["", "f('a', ", "`a ${", "a / ", "/'/.test(", "/* ' */", "{{var.a}} + "] {
            assert!(!ends_in_literal(outside), "{outside}");
        }
    }

    #[test]
    fn a_body_is_json_or_a_form_or_text() {
        let escaped =
            ["{\"a\":\"", "{\"a\":", "a=", "Dear "].map(|before| Language::Body.escape("\"&", before).unwrap());
        assert_eq!(escaped, [r#"\"&"#, r#""\"&""#, "%22%26", "\"&"]);
    }
}
