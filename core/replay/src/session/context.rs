use super::album::Album;
use crate::{
    library::Library,
    options::Settings,
    primitives::Reading,
    protocol::{Answerer, Console, Envelope},
    secrets::{Placeholders, Profile, Rebase},
    verdict::Casebook,
};
use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Replay,
    /// A replay that notes new evidence.
    Update,
    Record,
}

/// What all the windows of one test, or of one recording, share.
pub struct Context {
    pub console: Console,
    pub answerer: Arc<dyn Answerer>,
    pub settings: Arc<Settings>,
    pub placeholders: Arc<Placeholders>,
    pub folder: PathBuf,
    /// The test's file, in a suite.
    pub file: Option<String>,
    pub mode: Mode,
    pub casebook: Arc<Casebook>,
    pub rebase: Option<Rebase>,
    pub library: Arc<Library>,
    /// Where a hosted account's password may go, beside the test's own origin.
    pub sign_in_origins: Vec<String>,
    pub album: Album,
    pub is_retry: AtomicBool,
}

impl Context {
    pub async fn send(&self, envelope: Envelope) {
        self.console.send(&envelope.about(self.file.as_deref())).await;
    }

    pub fn reading<'a>(&'a self, profile: Option<&'a Profile>) -> Reading<'a> {
        Reading {
            placeholders: &self.placeholders,
            profile,
            casebook: &self.casebook,
            rebase: self.rebase.as_ref(),
            library: &self.library,
        }
    }

    /// A trace is part of the evidence, so there is none where nobody gets that.
    pub fn traces(&self) -> bool {
        self.settings.keeps_evidence && (self.settings.traces || self.is_retry.load(Ordering::Relaxed))
    }

    pub fn is_recording(&self) -> bool {
        self.mode == Mode::Record
    }

    pub fn observes(&self) -> bool {
        self.mode != Mode::Replay
    }
}
