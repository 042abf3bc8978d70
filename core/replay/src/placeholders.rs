use crate::{rebase::origin_of, secrets::Secrets};
use kit_browser::{Class, Failure};
use kit_common::json;
use regex::{Captures, Regex};
use serde_json::Value;
use std::sync::LazyLock;
use url::Url;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"\{\{(?:base_url|(?<profile>profile\.(?:email|password|id|display))|secret\.(?<secret>[A-Za-z0-9_]+))\}\}",
    )
    .expect("a fixed pattern")
});

pub struct Placeholders {
    pub base_url: Url,
    pub secrets: Secrets,
}

impl Placeholders {
    pub fn base_origin(&self) -> String {
        origin_of(&self.base_url)
    }

    /// Substitutes once, inside strings, and tells whether a secret went in.
    /// A secret with no value stays as it is, for [`Secrets::ensure_found`] to report.
    pub fn fill(&mut self, args: &mut Value) -> Result<bool, Failure> {
        let (mut has_secret, mut profile_field) = (false, None);
        json::edit_strings(args, &mut |text| {
            if !text.contains("{{") {
                return;
            }
            let filled = PLACEHOLDER.replace_all(text, |found: &Captures| {
                if let Some(name) = found.name("secret") {
                    has_secret = true;
                    return self.secrets.value_of(name.as_str()).unwrap_or_else(|| found[0].into());
                }
                if found.name("profile").is_some() {
                    profile_field = Some(found[0].to_owned());
                }
                self.base_url.as_str().trim_end_matches('/').into()
            });
            *text = filled.into_owned();
        });
        match profile_field {
            Some(field) => {
                Err(Class::InvalidCommand.because(format!("{field} has no value: a local run has no profile")))
            }
            None => Ok(has_secret),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use serde_json::json;

    proptest! {
        #[test]
        fn a_value_goes_in_once_and_other_braces_stay(before in r#"[{}"\\$ a]{0,9}"#, secret in r#"(\{\{base_url\}\}|[$1"\\])+"#) {
            let mut secrets = Secrets::default();
            let name = secrets.keep("test", &secret);
            let mut args = json!({"value": format!("{before}{{{{secret.{name}}}}} {{{{other}}}} {{{{base_url}}}}/x")});
            let mut placeholders = Placeholders { base_url: "http://a.test/".parse().unwrap(), secrets };
            prop_assert!(placeholders.fill(&mut args).unwrap());
            prop_assert_eq!(&args["value"], &format!("{before}{secret} {{{{other}}}} http://a.test/x"));
        }
    }
}
