//! The summaries that this process has used lately. A session's is in its store too, if that keeps state.

use indexmap::IndexMap;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

const MAX_REMEMBERED: usize = 10_000;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    Session(String),
    Bucket(String),
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Summary {
    pub text: String,
    /// How many lines it stands for.
    pub covered: usize,
    /// Of those lines, so that a session that was edited or begun anew does not inherit it.
    pub fingerprint: String,
}

#[derive(Default)]
pub struct Summaries(Mutex<IndexMap<Subject, Summary>>);

impl Summaries {
    pub fn get(&self, subject: &Subject) -> Option<Summary> {
        self.0.lock().get(subject).cloned()
    }

    pub fn put(&self, subject: Subject, summary: Summary) {
        let mut summaries = self.0.lock();
        summaries.insert(subject, summary);
        if summaries.len() > MAX_REMEMBERED {
            summaries.drain(..MAX_REMEMBERED / 10);
        }
    }
}
