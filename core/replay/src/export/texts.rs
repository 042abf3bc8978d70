//! A step's arguments as expressions, with their placeholders filled when the test runs.

use super::{
    js::{self, Piece},
    needs::Needs,
};
use crate::secrets::Language;
use kit_testfile::placeholder::{self, Placeholder};
use serde_json::Value;
use url::Url;

#[derive(Clone, Copy)]
pub struct Texts<'a> {
    pub needs: &'a Needs,
    /// Of the file that the step is in, with no credentials.
    pub base_url: &'a Url,
    /// The recorded one, for which the output has a constant.
    pub origin: Option<&'a str>,
}

/// The form of a pattern, such as `regex`, and its text. A plain string has the empty form.
pub fn form_of(pattern: &Value) -> (&str, &str) {
    let named = pattern.as_object().and_then(|fields| fields.iter().next());
    let (form, text) = named.map_or(("", pattern), |(form, text)| (form.as_str(), text));
    (form, text.as_str().unwrap_or_default())
}

impl Texts<'_> {
    pub fn text(&self, written: &str, language: Language) -> String {
        let (mut pieces, mut plain, mut copied) = (Vec::new(), String::new(), 0);
        for (found, place) in placeholder::find(written) {
            let before = &written[..place.start];
            plain += &written[copied..place.start];
            copied = place.end;
            let code = match found {
                Placeholder::BaseUrl => {
                    plain += self.base_url.as_str().trim_end_matches('/');
                    continue;
                }
                Placeholder::Unique if language != Language::Script && language != Language::Body => {
                    self.needs.name("unique")
                }
                Placeholder::Unique => self.escaped(&self.needs.name("unique"), language, before),
                Placeholder::Variable(name) => {
                    let value = format!("{}.get({})", self.needs.name("stored"), js::string(name));
                    self.escaped(&value, language, before)
                }
                Placeholder::Secret(name) | Placeholder::Profile(name) => {
                    let value = self.needs.call("secret", &[&js::string(&format!("ST4CK_SECRET_{name}"))]);
                    let is_password =
                        before.contains("://") && before.ends_with(':') && written[copied..].starts_with('@');
                    if is_password { format!("encodeURIComponent({value})") } else { value }
                }
            };
            pieces.extend(self.with_origin(&std::mem::take(&mut plain), language));
            pieces.push(Piece::Code(code));
        }
        pieces.extend(self.with_origin(&(plain + &written[copied..]), language));
        js::joined(pieces)
    }

    pub fn of(&self, value: &Value, language: Language) -> Option<String> {
        value.as_str().map(|text| self.text(text, language))
    }

    /// Escapes as a replay does. What a replay makes of a sample tells which escaping this place needs.
    fn escaped(&self, value: &str, language: Language, before: &str) -> String {
        let call = |helper| self.needs.call(helper, &[value]);
        match (language, language.escape("\"", before).as_deref()) {
            (Language::Path, _) => call("inPath"),
            (Language::Selector, _) => call("inSelector"),
            (Language::Pattern, _) => call("inPattern"),
            (Language::AddressPattern, _) => self.needs.call("inPattern", &[&call("inAddress")]),
            (Language::Script, Ok("\\x22")) => call("inScript"),
            (Language::Script, _) => format!("JSON.stringify({value})"),
            (_, Ok("%22")) => call("inAddress"),
            (_, Ok("\\\"")) => format!("JSON.stringify({value}).slice(1, -1)"),
            (_, Ok("\"\\\"\"")) => call("inJson"),
            _ => value.into(),
        }
    }

    fn with_origin(&self, text: &str, language: Language) -> Vec<Piece> {
        let Some(origin) = self.origin else { return vec![Piece::Text(text.into())] };
        let is_pattern = matches!(language, Language::Pattern | Language::AddressPattern);
        let spellings = [origin.replace('.', "\\."), origin.replace('.', "\\.").replace('/', "\\/")];
        let spelt = spellings.iter().find(|it| is_pattern && text.contains(*it)).map_or(origin, String::as_str);
        let (mut pieces, mut copied) = (Vec::new(), 0);
        for (at, _) in text.match_indices(spelt) {
            let is_longer = text[at + spelt.len()..].starts_with(|c: char| c.is_alphanumeric() || ".:-".contains(c));
            if !is_longer {
                let name = self.needs.name("origin");
                let code = if is_pattern { self.needs.call("inPattern", &[&name]) } else { name };
                pieces.extend([Piece::Text(text[copied..at].into()), Piece::Code(code)]);
                copied = at + spelt.len();
            }
        }
        pieces.push(Piece::Text(text[copied..].into()));
        pieces
    }

    pub fn json(&self, value: &Value) -> String {
        match value {
            Value::String(text) => self.text(text, Language::Text),
            Value::Array(items) => format!("[{}]", items.iter().map(|it| self.json(it)).collect::<Vec<_>>().join(", ")),
            Value::Object(fields) if !fields.is_empty() => {
                let keys: Vec<_> = fields.keys().map(|name| js::key(name)).collect();
                js::options(keys.iter().map(String::as_str).zip(fields.values().map(|it| Some(self.json(it)))))
            }
            other => other.to_string(),
        }
    }

    /// None for an argument that was left out.
    pub fn given(&self, value: &Value) -> Option<String> {
        (!value.is_null()).then(|| self.json(value))
    }

    /// The text of a request or a mock.
    pub fn body(&self, body: &Value) -> Option<String> {
        self.of(body, Language::Body).or_else(|| Some(format!("JSON.stringify({})", self.given(body)?)))
    }

    /// For data: a plain string is the whole of it.
    pub fn value_pattern(&self, pattern: &Value) -> Option<String> {
        (!pattern.is_null()).then(|| match form_of(pattern) {
            ("regex", source) => format!("new RegExp({})", self.text(source, Language::Pattern)),
            (_, text) => self.text(text, Language::Text),
        })
    }

    /// For what a person reads: a plain string is whole words of it.
    pub fn prose_pattern(&self, pattern: &Value) -> Option<String> {
        let code = self.value_pattern(pattern)?;
        Some(if pattern.is_string() { self.needs.call("wholeWords", &[&code]) } else { code })
    }

    /// A regular expression, or a function of a `URL`. Playwright reads a plain string in other ways.
    pub fn url_pattern(&self, pattern: &Value) -> String {
        let (form, source) = form_of(pattern);
        let looks_like_regex = source.starts_with('^') || source.ends_with('$') || source.contains(".*");
        if form == "regex" || form.is_empty() && looks_like_regex {
            return format!("new RegExp({})", self.text(source, Language::AddressPattern));
        }
        let text = self.text(source, Language::Address);
        match form {
            "equals" => format!("(url) => url.href === new URL({text}).href"),
            "" if source.contains('*') => self.needs.call("addressGlob", &[&text]),
            "" if !source.contains(['?', '#']) => format!("(url) => (url.origin + url.pathname).includes({text})"),
            _ => format!("(url) => url.href.includes({text})"),
        }
    }
}
