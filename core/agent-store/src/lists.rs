//! A folder of records that each hold a list which only grows. An append costs what it adds, however long the list.
//!
//! A long record is kept in memory for as long as its file is untouched, and only the end of its file is written.

use crate::{
    folder::{Folder, Record, fault, locate, pretty, replace},
    tail::replace_tail,
};
use indexmap::IndexMap;
use kit_agent::store::StoreResult;
use parking_lot::Mutex;
use serde::Serialize;
use std::{
    fs, io,
    mem::take,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::Arc,
};

/// A smaller file is as quick to replace whole.
const LEAST_BYTES: u64 = 32 << 10;
const MOST_KEPT_BYTES: u64 = 128 << 20;

pub trait List: Record {
    type Item: Clone + Serialize + Send;

    /// The record's only array.
    fn items(&mut self) -> &mut Vec<Self::Item>;
}

/// Changes with any write to a file.
#[derive(PartialEq)]
struct Stamp {
    inode: u64,
    size: u64,
    changed: (i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let found = path.metadata().ok()?;
        Some(Self { inode: found.ino(), size: found.len(), changed: (found.ctime(), found.ctime_nsec()) })
    }
}

/// A record whose file is laid out as we write it.
struct Kept<T> {
    path: PathBuf,
    stamp: Stamp,
    record: T,
}

/// By id, the one that was used last at the end.
struct Memory<T>(Mutex<IndexMap<String, Kept<T>>>);

impl<T: List> Memory<T> {
    /// The record's file, the record, and whether the two are to the byte what we would write.
    fn take(&self, folder: &Path, id: &str) -> StoreResult<(PathBuf, Option<T>, bool)> {
        let kept = self.0.lock().shift_remove(id);
        if let Some(Kept { path, record, .. }) = kept.filter(|it| Stamp::of(&it.path).as_ref() == Some(&it.stamp)) {
            return Ok((path, Some(record), true));
        }
        let (path, found) = locate::<T>(folder, id)?;
        let is_long = Stamp::of(&path).is_some_and(|stamp| stamp.size >= LEAST_BYTES);
        let is_ours = is_long && found.as_ref().is_some_and(|it| fs::read_to_string(&path).ok() == Some(pretty(it)));
        Ok((path, found, is_ours))
    }

    fn keep(&self, path: PathBuf, record: T) {
        let Some(stamp) = Stamp::of(&path).filter(|stamp| stamp.size >= LEAST_BYTES) else { return };
        let mut all = self.0.lock();
        all.insert(record.id().into(), Kept { path, stamp, record });
        while all.len() > 1 && all.values().map(|it| it.stamp.size).sum::<u64>() > MOST_KEPT_BYTES {
            all.shift_remove_index(0);
        }
    }
}

/// The text of a record with no items, before and after its `[]`.
fn around_items<T: List>(bare: &T) -> (String, String) {
    let text = pretty(bare);
    text.rsplit_once("[]").map(|(head, tail)| (head.into(), tail.into())).unwrap_or_default()
}

/// Gives the record that is now in the file.
fn write_more<T: List>(
    (folder, path, is_ours): (&Path, &Path, bool),
    mut record: T,
    added: Vec<T::Item>,
    change: impl FnOnce(&mut T),
) -> io::Result<T> {
    let mut items = take(record.items());
    let (old_head, old_tail) = around_items(&record);
    change(&mut record);
    let (head, tail) = around_items(&record);
    let fits_in_place = is_ours && !items.is_empty() && head == old_head && !old_tail.contains(']');
    let lines: String =
        added.iter().map(|item| format!(",\n{}", pretty(item).trim_end()).replace('\n', "\n    ")).collect();
    items.extend(added);
    *record.items() = items;
    if fits_in_place {
        replace_tail(folder, path, &format!("\n  ]{old_tail}"), &format!("{lines}\n  ]{tail}"))?;
    } else {
        replace(path, &record)?;
    }
    Ok(record)
}

pub struct Lists<T> {
    pub folder: Folder<T>,
    memory: Arc<Memory<T>>,
}

impl<T: List> Lists<T> {
    pub fn new(path: PathBuf) -> Self {
        Self { folder: Folder::new(path), memory: Memory(Mutex::default()).into() }
    }

    /// The last `limit` items, or all.
    pub async fn items(&self, id: &str, limit: Option<usize>) -> StoreResult<Vec<T::Item>> {
        let (memory, id) = (self.memory.clone(), id.to_owned());
        let read = move |folder: &Path| {
            let (path, Some(mut record), is_ours) = memory.take(folder, &id)? else { return Ok(Vec::new()) };
            let all = record.items();
            let latest = all[all.len().saturating_sub(limit.unwrap_or(usize::MAX))..].to_vec();
            if is_ours {
                memory.keep(path, record);
            }
            Ok(latest)
        };
        self.folder.reading(read).await
    }

    /// `change` sets the other fields of the record, which is `new` if there was none.
    pub async fn append(
        &self,
        new: T,
        added: Vec<T::Item>,
        change: impl FnOnce(&mut T) + Send + 'static,
    ) -> StoreResult<()> {
        let memory = self.memory.clone();
        let write = move |folder: &Path| {
            let (path, found, is_ours) = memory.take(folder, new.id())?;
            let record = write_more((folder, &path, is_ours), found.unwrap_or(new), added, change);
            memory.keep(path.clone(), record.map_err(|error| fault(&path, error))?);
            Ok(())
        };
        self.folder.writing(write).await
    }
}
