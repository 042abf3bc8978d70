//! What differs from one run of a test to the next: `{{unique}}`, and the texts that its steps store.

use kit_browser::{Class, Failure};
use kit_testfile::placeholder::Placeholder;
use kit_util::id;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use tokio::time::Instant;

#[derive(Clone)]
pub struct Stored {
    pub name: String,
    pub text: String,
    pub holds_secret: bool,
    at: Instant,
}

pub struct Variables {
    pub unique: String,
    /// Oldest first. Evidence is filed at the end, and needs the values that each step had.
    history: Mutex<Vec<Stored>>,
}

impl Default for Variables {
    fn default() -> Self {
        Self { unique: id::unique_word(), history: Mutex::default() }
    }
}

impl Variables {
    /// For a replay against this run's traffic, which holds this run's unique value.
    pub fn restarted(&self) -> Self {
        Self { unique: self.unique.clone(), history: Mutex::default() }
    }

    pub fn check_name(name: &str) -> Result<(), String> {
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if is_name {
            Ok(())
        } else {
            Err("a variable's name is made of letters, digits and `_`, such as order_id".into())
        }
    }

    pub fn store(&self, name: &str, text: String, holds_secret: bool) {
        self.history.lock().push(Stored { name: name.into(), text, holds_secret, at: Instant::now() });
    }

    pub fn get(&self, name: &str) -> Result<Stored, Failure> {
        let latest = self.history.lock().iter().rfind(|stored| stored.name == name).cloned();
        latest.ok_or_else(|| {
            let names: Vec<_> = self.as_of(Instant::now()).into_iter().map(|stored| stored.name).collect();
            let known = if names.is_empty() { String::new() } else { format!(", or use one of: {}", names.join(", ")) };
            let advice = format!("Put a `store` step with the name {name:?} before this one{known}");
            Class::InvalidCommand.because(format!("{{{{var.{name}}}}} has no value. {advice}"))
        })
    }

    pub fn text_of(&self, placeholder: Placeholder) -> Option<String> {
        match placeholder {
            Placeholder::Unique => Some(self.unique.clone()),
            Placeholder::Variable(name) => self.get(name).ok().map(|stored| stored.text),
            _ => None,
        }
    }

    /// The value that each name had at that time.
    pub fn as_of(&self, time: Instant) -> Vec<Stored> {
        let history = self.history.lock();
        let latest: BTreeMap<_, _> = history.iter().filter(|it| it.at <= time).map(|it| (&it.name, it)).collect();
        latest.into_values().cloned().collect()
    }

    pub fn all_texts(&self) -> Vec<String> {
        self.history.lock().iter().map(|stored| stored.text.clone()).collect()
    }
}
