//! The files that a window has downloaded. Chrome names each by its id, so a page chooses no path.

use crate::cdp::events::{DownloadBegun, DownloadProgress};
use std::{fs, path::PathBuf};

/// For all the files that a window holds at one time.
pub const DOWNLOADS_LIMIT_MIB: u32 = 100;
const MOST_KEPT: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Transfer {
    Running,
    Complete,
    Broken,
    TooLarge,
}

#[derive(Clone)]
pub struct Download {
    pub id: String,
    pub name: String,
    pub path: PathBuf,
    pub transfer: Transfer,
    size: f64,
    /// Whether an assertion has passed on it.
    is_claimed: bool,
}

impl Download {
    fn remove_file(&self) {
        let _ = fs::remove_file(&self.path);
    }
}

#[derive(Default)]
pub struct Downloads {
    /// None while downloads are off.
    pub folder: Option<PathBuf>,
    pub all: Vec<Download>,
}

impl Downloads {
    pub(super) fn begin(&mut self, DownloadBegun { guid: id, suggested_filename: name }: DownloadBegun) {
        let Some(path) = self.folder.as_ref().map(|folder| folder.join(&id)) else { return };
        if self.all.len() == MOST_KEPT {
            self.all.remove(0).remove_file();
        }
        self.all.push(Download { id, name, path, transfer: Transfer::Running, size: 0.0, is_claimed: false });
    }

    /// Whether the download may go on. None if it is not this window's.
    pub(super) fn advance(&mut self, progress: &DownloadProgress) -> Option<bool> {
        let others: f64 = self.all.iter().filter(|it| it.id != progress.guid).map(|it| it.size).sum();
        let download = self.all.iter_mut().find(|it| it.id == progress.guid)?;
        let size = progress.total_bytes.max(progress.received_bytes);
        let is_too_large =
            download.transfer == Transfer::TooLarge || others + size > f64::from(DOWNLOADS_LIMIT_MIB << 20);
        (download.transfer, download.size) = match progress.state.as_str() {
            _ if is_too_large => (Transfer::TooLarge, 0.0),
            "completed" => (Transfer::Complete, size),
            "canceled" => (Transfer::Broken, 0.0),
            _ => (Transfer::Running, size),
        };
        Some(!is_too_large)
    }

    /// For one that may not go on, and may have ended all the same.
    pub(super) fn discard(&self, id: &str) {
        let _ = self.folder.as_ref().map(|folder| fs::remove_file(folder.join(id)));
    }

    pub fn claim(&mut self, id: &str) {
        self.all.iter_mut().filter(|it| it.id == id).for_each(|it| it.is_claimed = true);
    }

    /// For the start of an action, which must not get the credit for an earlier one's file.
    pub fn remove_claimed(&mut self) {
        self.all.extract_if(.., |it| it.is_claimed).for_each(|it| it.remove_file());
    }

    pub(super) fn remove_all(&mut self) {
        self.all.drain(..).for_each(|it| it.remove_file());
    }
}
