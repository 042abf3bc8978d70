use crate::secrets::Secrets;
use kit_browser::{Class, Failure, origin_of, take_credentials};
use kit_common::json;
use parking_lot::Mutex;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use regex::{Captures, Regex};
use serde::Serialize;
use serde_json::Value;
use std::sync::LazyLock;
use ts_rs::TS;
use url::Url;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{\{(?:base_url|profile\.(?<profile>email|password|id|display)|secret\.(?<secret>[A-Za-z0-9_]+))\}\}")
        .expect("a fixed pattern")
});

/// The placeholders in a text that stand for a secret or a password.
pub fn secrets_in(text: &str) -> impl Iterator<Item = &str> {
    let is_secret = |found: &Captures| found.name("secret").is_some() || &found[0] == "{{profile.password}}";
    PLACEHOLDER.captures_iter(text).filter(is_secret).map(|found| found.get_match().as_str())
}

/// Calls `edit` on each stretch of a text that lies outside placeholders.
pub fn edit_outside(text: &str, mut edit: impl FnMut(&str) -> String) -> String {
    let mut placeholders = PLACEHOLDER.find_iter(text).map(|found| found.as_str());
    PLACEHOLDER.split(text).map(|plain| edit(plain) + placeholders.next().unwrap_or_default()).collect()
}

/// The value as an address needs it, if its placeholder is the password in `scheme://user:password@host`.
fn as_credentials(value: &str, text: &str, placeholder: &Captures) -> Option<String> {
    let place = placeholder.get_match();
    let (_, user) = text[..place.start()].strip_suffix(':')?.rsplit_once("://")?;
    let is_password = text[place.end()..].starts_with('@') && !user.contains(['/', ' ']);
    is_password.then(|| utf8_percent_encode(value, NON_ALPHANUMERIC).to_string())
}

/// For the base address, which can hold secrets but no other placeholder.
pub fn fill_secrets(text: &str, secrets: &mut Secrets) -> String {
    let filled = PLACEHOLDER.replace_all(text, |found: &Captures| {
        let value = found.name("secret").and_then(|name| secrets.value_of(name.as_str()));
        value.map_or_else(|| found[0].into(), |value| as_credentials(&value, text, found).unwrap_or(value))
    });
    filled.into_owned()
}

/// A test account.
#[derive(Clone, Default, Serialize, TS)]
pub struct Profile {
    pub id: String,
    pub email: String,
    pub role: Option<String>,
    #[serde(skip)]
    pub password: String,
    #[serde(skip)]
    pub display: String,
}

/// What one test's placeholders stand for.
pub struct Placeholders {
    /// Without credentials.
    pub base_url: Url,
    /// The same with them, for opening a window.
    pub start_url: Url,
    pub secrets: Mutex<Secrets>,
}

impl Placeholders {
    pub fn new(start_url: Url, secrets: Secrets) -> Self {
        let mut base_url = start_url.clone();
        take_credentials(&mut base_url);
        Self { base_url, start_url, secrets: secrets.into() }
    }

    pub fn base_origin(&self) -> String {
        origin_of(&self.base_url)
    }

    /// Fails for the secrets that had no value since the last call.
    pub fn ensure_filled(&self) -> Result<(), Failure> {
        self.secrets.lock().ensure_found().map_err(|why| Class::InvalidCommand.because(why))
    }

    /// Substitutes once, inside strings, with each value passed through `escape`. Tells whether a secret went in.
    /// A secret with no value stays as it is, for [`Secrets::ensure_found`] to report.
    pub fn fill(
        &self,
        args: &mut Value,
        profile: Option<&Profile>,
        escape: fn(&str) -> String,
    ) -> Result<bool, Failure> {
        let (mut has_secret, mut lacking) = (false, None);
        json::edit_strings(args, &mut |text| {
            if !text.contains("{{") {
                return;
            }
            let filled = PLACEHOLDER.replace_all(text, |found: &Captures| {
                let value = match (found.name("secret"), found.name("profile").map(|it| it.as_str()), profile) {
                    (Some(name), ..) => {
                        has_secret = true;
                        self.secrets.lock().value_of(name.as_str()).unwrap_or_else(|| found[0].into())
                    }
                    (_, None, _) => self.base_url.as_str().trim_end_matches('/').into(),
                    (_, Some(_), None) => lacking.insert(found[0].to_owned()).clone(),
                    (_, Some("email"), Some(profile)) => profile.email.clone(),
                    (_, Some("password"), Some(profile)) => {
                        has_secret = true;
                        profile.password.clone()
                    }
                    (_, Some("id"), Some(profile)) => profile.id.clone(),
                    (_, Some(_), Some(profile)) => profile.display.clone(),
                };
                as_credentials(&value, text, found).unwrap_or_else(|| escape(&value))
            });
            *text = filled.into_owned();
        });
        let no_value =
            |field| format!("{field} has no value: only a block with a role, in an integrated run, has a profile");
        lacking.map_or(Ok(has_secret), |field| Err(Class::InvalidCommand.because(no_value(field))))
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
            let placeholders = Placeholders::new("http://a.test/".parse().unwrap(), secrets);
            prop_assert!(placeholders.fill(&mut args, None, str::to_owned).unwrap());
            prop_assert_eq!(&args["value"], &format!("{before}{secret} {{{{other}}}} http://a.test/x"));
        }
    }
}
