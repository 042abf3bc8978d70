//! Fills a step's placeholders.

use super::{
    escaping::{Language, edit_arguments, in_script},
    masking::Masking,
    store::Secrets,
    variables::Variables,
};
use kit_browser::{Class, Failure, origin_of, take_credentials};
use kit_testfile::placeholder::{self, Placeholder};
use parking_lot::Mutex;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{ops::Range, sync::Arc};
use ts_rs::TS;
use url::Url;

/// The value as an address needs it, if its placeholder is the password in `scheme://user:password@host`.
fn as_credentials(value: &str, text: &str, place: &Range<usize>) -> Option<String> {
    let (_, user) = text[..place.start].strip_suffix(':')?.rsplit_once("://")?;
    let is_password = text[place.end..].starts_with('@') && !user.contains(['/', ' ']);
    is_password.then(|| utf8_percent_encode(value, NON_ALPHANUMERIC).to_string())
}

/// For the base address, which can hold secrets but no other placeholder.
pub fn fill_secrets(text: &str, secrets: &mut Secrets) -> String {
    placeholder::replace(text, |placeholder, place| {
        let Placeholder::Secret(name) = placeholder else { return None };
        secrets.value_of(name).map(|value| as_credentials(&value, text, place).unwrap_or(value))
    })
}

/// A test account.
#[derive(Clone, Default, Deserialize, Serialize, TS)]
pub struct Profile {
    pub id: String,
    pub email: String,
    pub role: Option<String>,
    #[serde(skip)]
    pub password: String,
    #[serde(skip)]
    pub display: String,
}

impl Profile {
    fn field(&self, name: &str) -> &str {
        match name {
            "email" => &self.email,
            "password" => &self.password,
            "id" => &self.id,
            _ => &self.display,
        }
    }
}

/// What one test's placeholders stand for.
pub struct Placeholders {
    /// Without credentials.
    pub base_url: Url,
    /// The same with them, for opening a window.
    pub start_url: Url,
    pub secrets: Mutex<Secrets>,
    /// Shared with the files that the test uses.
    pub variables: Arc<Variables>,
}

/// What went into a step's arguments.
#[derive(Default)]
pub struct Filled {
    pub has_secret: bool,
    /// Why a stand-in took a stored value's place. An earlier step may yet store one that fits.
    pub unready: Option<Failure>,
}

impl Placeholders {
    pub fn new(start_url: Url, secrets: Secrets) -> Self {
        let mut base_url = start_url.clone();
        take_credentials(&mut base_url);
        Self { base_url, start_url, secrets: secrets.into(), variables: Arc::default() }
    }

    pub fn base_origin(&self) -> String {
        origin_of(&self.base_url)
    }

    /// Fails for the secrets that had no value since the last call.
    pub fn ensure_filled(&self) -> Result<(), Failure> {
        self.secrets.lock().ensure_found().map_err(|why| Class::InvalidCommand.because(why))
    }

    /// A text that holds a secret is bound to its origin as the secret is, and its escaped spelling is masked too.
    pub(crate) fn store(&self, name: &str, text: String, masking: &Masking) {
        let holds_secret = masking.would_hide(&text);
        if holds_secret {
            masking.add(&in_script(&text));
        }
        self.variables.store(name, text, holds_secret);
    }

    /// Substitutes once, inside strings, with each value but a stored one passed through `escape`. Tells whether a
    /// secret went in. A secret with no value stays as it is, for [`Secrets::ensure_found`] to report.
    pub fn fill(
        &self,
        args: &mut Value,
        profile: Option<&Profile>,
        escape: fn(&str) -> String,
    ) -> Result<bool, Failure> {
        let filled = self.fill_so_far(args, profile, escape)?;
        filled.unready.map_or(Ok(filled.has_secret), Err)
    }

    /// As [`Self::fill`], for a step whose turn may not have come.
    pub(crate) fn fill_so_far(
        &self,
        args: &mut Value,
        profile: Option<&Profile>,
        escape: fn(&str) -> String,
    ) -> Result<Filled, Failure> {
        let (mut filled, mut lacking) = (Filled::default(), None);
        edit_arguments(args, &mut |text, language| {
            if !text.contains("{{") {
                return;
            }
            *text = placeholder::replace(text, |placeholder, place| {
                filled.has_secret |= placeholder.is_secret();
                let before = &text[..place.start];
                let value = match (placeholder, profile) {
                    (Placeholder::Variable(name), _) => return Some(self.stored(name, language, before, &mut filled)),
                    (Placeholder::Unique, _) => return language.escape(&self.variables.unique, before).ok(),
                    (Placeholder::Secret(name), _) => self.secrets.lock().value_of(name)?,
                    (Placeholder::BaseUrl, _) => self.base_url.as_str().trim_end_matches('/').into(),
                    (Placeholder::Profile(field), Some(profile)) => profile.field(field).into(),
                    (Placeholder::Profile(_), None) => lacking.insert(text[place.clone()].to_owned()).clone(),
                };
                Some(as_credentials(&value, text, place).unwrap_or_else(|| escape(&value)))
            });
        });
        let no_value =
            |field| format!("{field} has no value: only a block with a role, in an integrated run, has a profile");
        lacking.map_or(Ok(filled), |field| Err(Class::InvalidCommand.because(no_value(field))))
    }

    fn stored(&self, name: &str, language: Language, before: &str, filled: &mut Filled) -> String {
        /// Passes for a text, a key and a number alike.
        const STAND_IN: &str = "1";
        let escaped = self.variables.get(name).and_then(|stored| {
            filled.has_secret |= stored.holds_secret;
            let unfit = |why| format!("{{{{var.{name}}}}} is {:?}, and here {why}. Store another text", stored.text);
            language.escape(&stored.text, before).map_err(|why| Class::InvalidCommand.because(unfit(why)))
        });
        escaped.unwrap_or_else(|failure| {
            filled.unready.get_or_insert(failure);
            STAND_IN.into()
        })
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
