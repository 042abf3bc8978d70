//! What a model may not do with the browser, whatever a page tells it.

use crate::{
    action::{Action, SavedAction},
    perform::Performer,
    placeholders::secrets_in,
    primitive::{Op, Wait},
    uploads,
};
use kit_browser::{Class, Failure, Window, off_limits, origin_of};
use kit_common::json;
use std::{env, path::Path};
use url::Url;

/// None of these changes a field's text, and a secret that has been changed is no longer masked.
const KEYS_BESIDE_SECRETS: [&str; 6] = ["Enter", "Tab", "Shift+Tab", "Escape", "ArrowUp", "ArrowDown"];

pub struct Guard {
    /// Beside the one that the model starts on.
    pub origins: Vec<String>,
}

fn refuse<T>(why: impl Into<String>) -> Result<T, Failure> {
    Err(Class::InvalidCommand.because(why))
}

/// Hidden files are where keys are kept.
fn is_shareable(file: &Path) -> bool {
    let (Ok(real), Ok(folder)) = (file.canonicalize(), env::current_dir().and_then(|it| it.canonicalize())) else {
        return false;
    };
    real.strip_prefix(folder).is_ok_and(|inside| inside.iter().all(|part| !part.to_string_lossy().starts_with('.')))
}

impl Performer<'_> {
    /// Raises the fence, if a model is to drive. Gives the names of the secrets that it may use.
    pub async fn hand_over(&self, window: &Window) -> Option<Vec<String>> {
        let mut origins = self.guard?.origins.clone();
        let current = window.url().ok().and_then(|url| Url::parse(&url).ok());
        origins.extend([self.placeholders.base_origin()].into_iter().chain(current.as_ref().map(origin_of)));
        window.confine(Some(origins)).await;
        Some(self.placeholders.secrets.lock().offer())
    }

    pub fn vet(&self, window: &Window, written: &SavedAction, action: &Action) -> Result<(), Failure> {
        if self.guard.is_none() {
            return Ok(());
        }
        let has_secrets = self.profile.is_some() || !self.placeholders.secrets.lock().offer().is_empty();
        let value = written.args["value"].as_str().filter(|_| written.primitive == "fill").unwrap_or_default();
        let is_whole_value = secrets_in(value).next() == Some(value);
        if secrets_in(&json::to_string(&written.args)).count() > usize::from(is_whole_value) {
            return refuse("A secret can only be the whole `value` of a `fill`");
        }
        match &action.primitive.op {
            Op::Evaluate { .. } | Op::WaitUntil(Wait::Custom(_)) if has_secrets => {
                refuse("Scripts are off while there are secrets, which a script could read; wait for an element")
            }
            Op::Press { .. } if has_secrets && !KEYS_BESIDE_SECRETS.iter().any(|key| written.args["key"] == *key) => {
                refuse(format!("While there are secrets the keys are {}", KEYS_BESIDE_SECRETS.join(", ")))
            }
            Op::Type { .. } if has_secrets => refuse("While there are secrets, text goes in by `fill`"),
            Op::Navigate { url } => match origin_of(&window.resolve(url)?) {
                origin if origin.starts_with("http") && window.admits(&origin) => Ok(()),
                origin => Err(off_limits(&origin)),
            },
            Op::Upload { files } => files.iter().try_for_each(|file| match uploads::resolve(file, self.test_folder) {
                Ok(found) if is_shareable(&found) => Ok(()),
                _ => refuse(format!("{} is missing, hidden, or outside the working folder", file.display())),
            }),
            _ => Ok(()),
        }
    }
}
