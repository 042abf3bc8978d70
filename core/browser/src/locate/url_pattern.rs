use kit_util::pattern::{GaveUp, Pattern};
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;
use std::fmt;
use ts_rs::TS;

/// What an address is expected to look like.
#[derive(Clone, Debug, JsonSchema, TS)]
#[schemars(with = "String", description = "")]
#[ts(type = "string | { contains: string } | { equals: string } | { regex: string }")]
pub struct UrlPattern {
    source: String,
    kind: Kind,
}

#[derive(Clone, Debug)]
enum Kind {
    Contains,
    ContainsBeforeQuery,
    Equals,
    Glob(Regex),
    JavaScript(Pattern),
}

impl UrlPattern {
    fn regex(source: String) -> Result<Self, String> {
        let javascript = Pattern::new(&source).map_err(|error| format!("not a regular expression: {error}"))?;
        Ok(Self { kind: Kind::JavaScript(javascript), source })
    }

    fn guess(source: String) -> Result<Self, String> {
        if source.starts_with('^') || source.ends_with('$') || source.contains(".*") {
            return Self::regex(source);
        }
        let kind = if source.contains('*') {
            let within_segment = |part: &str| part.split('*').map(regex::escape).collect::<Vec<_>>().join("[^/]*");
            let glob = source.split("**").map(within_segment).collect::<Vec<_>>().join(".*");
            Kind::Glob(Regex::new(&format!("^{glob}$")).map_err(|error| error.to_string())?)
        } else if source.contains(['?', '#']) {
            Kind::Contains
        } else {
            Kind::ContainsBeforeQuery
        };
        Ok(Self { source, kind })
    }

    pub fn matches(&self, url: &str) -> Result<bool, GaveUp> {
        Ok(match &self.kind {
            Kind::Contains => url.contains(&self.source),
            Kind::ContainsBeforeQuery => url.split(['?', '#']).next().is_some_and(|path| path.contains(&self.source)),
            Kind::Equals => url == self.source || url::Url::parse(&self.source).is_ok_and(|tidy| tidy.as_str() == url),
            Kind::Glob(regex) => regex.is_match(url),
            Kind::JavaScript(pattern) => pattern.is_match(url)?,
        })
    }
}

impl<'de> Deserialize<'de> for UrlPattern {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let (form, text) = match Value::deserialize(source)? {
            Value::Object(fields) if fields.len() == 1 => fields.into_iter().next().unwrap_or_default(),
            other => (String::new(), other),
        };
        let pattern = match (form.as_str(), text) {
            (_, Value::String(source)) if source.is_empty() => Err("is empty, and would match every address".into()),
            ("", Value::String(source)) => Self::guess(source),
            ("regex", Value::String(source)) => Self::regex(source),
            ("contains", Value::String(source)) => Ok(Self { source, kind: Kind::Contains }),
            ("equals", Value::String(source)) => Ok(Self { source, kind: Kind::Equals }),
            _ => Err("expected a string, or an object with one of `contains`, `equals` and `regex`".into()),
        };
        pattern.map_err(D::Error::custom)
    }
}

impl fmt::Display for UrlPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.source)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use serde_json::json;

    fn matches(pattern: Value, url: &str) -> bool {
        UrlPattern::deserialize(pattern).unwrap().matches(url).unwrap()
    }

    #[test]
    fn a_string_is_a_regex_a_glob_or_a_substring() {
        let url = "http://shop.test/a/cart?next=/home#top";
        for pattern in ["/cart", "?next=", "#top", "**/cart?**", "http://shop.test/*/cart**", "^http:", "top$", "a.*t"]
        {
            assert!(matches(json!(pattern), url), "{pattern}");
        }
        for pattern in ["/home", "**/cart", "http://shop.test/*", "^/cart", "^(?!.*cart)"] {
            assert!(!matches(json!(pattern), url), "{pattern}");
        }
    }

    #[test]
    fn an_object_names_its_form() {
        assert!(matches(json!({"contains": "/home"}), "http://shop.test/?next=/home"));
        assert!(matches(json!({"equals": "http://shop.test"}), "http://shop.test/"));
        assert!(!matches(json!({"equals": "http://shop.test/a"}), "http://shop.test/ab"));
        assert!(matches(json!({"regex": r"order/\d+"}), "http://shop.test/order/12"));
        assert!(UrlPattern::deserialize(json!({"regex": "("})).is_err());
    }

    proptest! {
        #[test]
        fn a_glob_takes_all_but_stars_literally(head in r"[a-z/?+()\[\]{}\\|]{1,12}", tail in "[a-z]{0,8}") {
            let (glob, deeper) = (json!(format!("{head}*")), format!("{head}{tail}/x"));
            let shallow = head + &tail;
            prop_assert!(matches(glob.clone(), &shallow));
            prop_assert!(!matches(glob, &deeper));
        }
    }
}
