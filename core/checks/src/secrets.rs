//! Keeps the secrets that a run is known to hold out of its result and its log.

use crate::input::{Input, MOST_ADDRESSES};
use base64::{Engine, engine::general_purpose::STANDARD};
use kit_util::{json, mask::Mask};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;
use std::{env, mem::take, sync::Arc};
use ts_rs::TS;
use url::{Url, form_urlencoded};

pub(crate) const VARIABLE_PREFIX: &str = "ST4CK_SECRET_";
/// A stranger may choose the addresses, and each secret costs a pattern.
const LONGEST_CREDENTIALS: usize = 4096;

/// What only the runner's own process knows.
#[derive(Default, Deserialize, TS)]
#[serde(default)]
pub struct SeenSecrets {
    /// The values of its secret variables, which a runner's file may have set.
    variables: Vec<String>,
    /// Typed into password fields, or given to a browser context.
    passwords: Vec<String>,
    /// These may hold credentials.
    addresses: Vec<String>,
}

/// The values of this process's `ST4CK_SECRET_*` variables.
pub fn variables() -> Vec<String> {
    let secret = env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(VARIABLE_PREFIX.as_bytes()));
    secret.filter_map(|(_, value)| value.into_string().ok()).collect()
}

/// Masks that apply in turn, the operator's secrets first. In one mask, a caller could choose a password that overlaps
/// a real secret, and so leave the rest of that one bare.
pub struct Secrets(Vec<Arc<Mask>>);

impl Secrets {
    pub fn of_run(input: &Input, seen: SeenSecrets) -> Self {
        let addresses = seen.addresses.iter().chain(input.addresses_with_credentials()).map(String::as_str);
        let credentials: Vec<_> = addresses.filter_map(credentials_of).take(MOST_ADDRESSES).flatten().collect();
        let variables = [variables(), seen.variables].concat();
        let standing = (!variables.is_empty()).then(|| cached_mask(variables));
        let passing = [seen.passwords, credentials].into_iter().filter(|secrets| !secrets.is_empty());
        Self(standing.into_iter().chain(passing.map(|secrets| mask_of(&secrets))).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn hidden(&self, text: String) -> String {
        self.0.iter().fold(text, |text, mask| mask.hidden(text))
    }

    /// For evidence alone, which no stranger gets: one who saw the start of a guess masked could go letter by letter.
    pub(crate) fn hide_though_cut(&self, line: &mut String) {
        *line = self.0.iter().fold(take(line), |line, mask| mask.hidden_though_cut(line));
    }

    /// JSON that holds no secret stays as it was written.
    pub fn hidden_in_json(&self, text: String) -> String {
        // With no escapes, a secret reads in the text as it does in the value.
        if self.0.is_empty() || (!text.contains('\\') && self.hidden(text.clone()) == text) {
            return text;
        }
        // Too deep to parse, so it goes on as a string.
        let mut value = serde_json::from_str(&text).unwrap_or(Value::String(text));
        self.0.iter().for_each(|mask| mask.hide_in(&mut value));
        json::to_string(&value)
    }
}

fn mask_of(secrets: &[String]) -> Arc<Mask> {
    let mut mask = Mask::default();
    secrets.iter().for_each(|secret| mask.add(secret));
    Arc::new(mask)
}

/// The variables seldom change, and compiling their patterns takes longer than a quick runner does.
fn cached_mask(secrets: Vec<String>) -> Arc<Mask> {
    static LATEST: Mutex<Option<(Vec<String>, Arc<Mask>)>> = Mutex::new(None);
    let mut latest = LATEST.lock();
    latest.take_if(|(known, _)| *known != secrets);
    latest.get_or_insert_with(|| (secrets.clone(), mask_of(&secrets))).1.clone()
}

/// An address's password, or the token that stands in place of its user, and the `Authorization` value that they make.
fn credentials_of(address: &str) -> Option<[String; 2]> {
    let url = address.contains('@').then(|| Url::parse(address).ok())??;
    let (user, password) = (decoded(url.username()), decoded(url.password().unwrap_or_default()));
    let header = STANDARD.encode(format!("{user}:{password}"));
    let secret = if password.is_empty() && crate::values::is_web(&url) { user } else { password };
    (!secret.is_empty() && header.len() <= LONGEST_CREDENTIALS).then_some([secret, header])
}

fn decoded(part: &str) -> String {
    // Only in a form do these have a meaning.
    let escaped = part.replace('+', "%2B").replace('&', "%26").replace('=', "%3D");
    form_urlencoded::parse(escaped.as_bytes()).map(|(text, _)| text).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn secrets(seen: Value) -> Secrets {
        Secrets::of_run(&Input::default(), serde_json::from_value(seen).unwrap())
    }

    #[test]
    fn credentials_are_hidden_in_an_address_alone_and_as_a_header() {
        let secrets = secrets(serde_json::json!({ "addresses": ["http://ann:a+b%40c&d@shop.test/", "ann@shop.test"] }));
        let text = format!("//ann:a+b%40c&d@shop a+b@c&d Basic {}", STANDARD.encode("ann:a+b@c&d"));
        assert_eq!(secrets.hidden(text), "//ann:********@shop ******** Basic ********");
    }

    #[test]
    fn a_chosen_password_does_not_uncover_a_variable() {
        let seen = serde_json::json!({ "variables": ["tulip"], "addresses": ["http://a:the-pin-is-t@shop.test/"] });
        assert_eq!(secrets(seen).hidden("the-pin-is-tulip".into()), "the-pin-is-********");
    }

    #[test]
    fn the_start_of_a_secret_is_not_confirmed() {
        assert_eq!(secrets(serde_json::json!({ "variables": ["tulip-8213"] })).hidden("tulip…".into()), "tulip…");
    }

    #[test]
    fn json_stays_json() {
        let secrets = secrets(serde_json::json!({ "passwords": ["a\"b\nc", "4711"] }));
        assert_eq!(secrets.hidden_in_json(r#"["a\"b\nc",4711,1]"#.into()), r#"["********","********",1]"#);
    }
}
