//! Replaces the end of a file in place, in such a way that a write which is cut short can be taken back.

use kit_util::{files, json};
use serde::{Deserialize, Serialize};
use std::{
    fs::{self, File},
    io::{self, ErrorKind},
    os::unix::fs::{FileExt, MetadataExt},
    path::Path,
};

/// Exists only while a write is under way, or after one has died.
const UNDO_FILE: &str = ".undo";

#[derive(Deserialize, Serialize)]
struct Undo {
    name: String,
    inode: u64,
    offset: u64,
    tail: String,
}

fn write_from(file: &File, offset: u64, text: &str) -> io::Result<()> {
    file.write_all_at(text.as_bytes(), offset)?;
    file.set_len(offset + text.len() as u64)?;
    file.sync_data()
}

/// The caller holds the folder's lock, and knows that the file ends with `old`.
pub fn replace_tail(folder: &Path, path: &Path, old: &str, new: &str) -> io::Result<()> {
    let file = File::options().write(true).open(path)?;
    let (name, found) = (path.file_name().unwrap_or_default().to_string_lossy().into(), file.metadata()?);
    let undo = Undo { name, inode: found.ino(), offset: found.len() - old.len() as u64, tail: old.into() };
    files::replace_locked(&folder.join(UNDO_FILE), json::to_string(&undo).as_bytes())?;
    match write_from(&file, undo.offset, new) {
        Ok(()) => fs::remove_file(folder.join(UNDO_FILE)),
        Err(error) => take_back(folder).and(Err(error)),
    }
}

pub fn was_cut_short(folder: &Path) -> bool {
    folder.join(UNDO_FILE).exists()
}

/// The caller holds the folder's lock. A file that someone has replaced since is left alone.
pub fn take_back(folder: &Path) -> io::Result<()> {
    let undo: Undo = match fs::read(folder.join(UNDO_FILE)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        bytes => serde_json::from_slice(&bytes?)?,
    };
    let path = folder.join(Path::new(&undo.name).file_name().unwrap_or_default());
    if path.metadata().is_ok_and(|found| found.ino() == undo.inode && found.len() >= undo.offset) {
        write_from(&File::options().write(true).open(path)?, undo.offset, &undo.tail)?;
    }
    fs::remove_file(folder.join(UNDO_FILE))
}
