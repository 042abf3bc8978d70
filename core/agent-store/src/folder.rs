//! A folder of JSON records, one file each.

use crate::tail;
use kit_agent::{AgentError, store::StoreResult};
use kit_util::{files, json, text};
use serde::{Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};
use std::{
    cmp::Reverse,
    fmt::Display,
    fs::{self, File},
    io::{self, ErrorKind},
    marker::PhantomData,
    path::{Path, PathBuf},
    sync::Arc,
};
use tokio::{sync::Mutex, task::spawn_blocking};

const MAX_PLAIN_NAME: usize = 200;
/// The most that a file system takes, less `.json`.
const MAX_STEM: usize = 250;

pub trait Record: Serialize + DeserializeOwned + Send + 'static {
    fn id(&self) -> &str;
}

pub struct Folder<T> {
    path: Arc<Path>,
    /// Writers of this process queue here, in order, rather than each on a thread of its own.
    turn: Arc<Mutex<()>>,
    record: PhantomData<fn() -> T>,
}

pub fn fault(path: &Path, cause: impl Display) -> AgentError {
    AgentError::store(format!("{}: {cause}", path.display()))
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> StoreResult<T> + Send + 'static) -> StoreResult<T> {
    spawn_blocking(work).await.map_err(AgentError::store)?
}

fn read<T: Record>(path: &Path) -> StoreResult<Option<T>> {
    match fs::read(path) {
        Ok(bytes) => json::read_javascript(&text::decode(&bytes))
            .map(Some)
            .map_err(|why| fault(path, format!("is corrupt: {why}"))),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(fault(path, error)),
    }
}

/// The record's file, or the file that a new one should take.
pub fn locate<T: Record>(folder: &Path, id: &str) -> StoreResult<(PathBuf, Option<T>)> {
    let stem = id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-', "_");
    let hash: String = Sha256::digest(id)[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    let hashed = folder.join(format!("{}.{hash}.json", &stem[..stem.len().min(100)]));
    if let Some(record) = read::<T>(&hashed)? {
        let is_own = record.id() == id;
        return if is_own { Ok((hashed, Some(record))) } else { Err(fault(&hashed, "holds another id's record")) };
    }
    let plain = folder.join(format!("{stem}.json"));
    match (stem.len() <= MAX_STEM).then(|| read::<T>(&plain)) {
        Some(Ok(Some(record))) if record.id() == id => Ok((plain, Some(record))),
        Some(Ok(None)) if stem == id && id.len() <= MAX_PLAIN_NAME => Ok((plain, None)),
        Some(Err(error)) if stem == id => Err(error),
        _ => Ok((hashed, None)),
    }
}

pub fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("a type with string keys") + "\n"
}

pub fn replace(path: &Path, record: &impl Serialize) -> io::Result<()> {
    files::replace_locked(path, pretty(record).as_bytes())
}

/// Keeps every other process out, and mends what a killed one has left.
fn lock_for_writing(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let lock = File::open(folder)?;
    lock.lock()?;
    tail::take_back(folder)?;
    Ok(lock)
}

/// Keeps writers out. None if there is no folder yet.
fn lock_for_reading(folder: &Path) -> io::Result<Option<File>> {
    let lock = match File::open(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        opened => opened?,
    };
    lock.lock_shared()?;
    if !tail::was_cut_short(folder) {
        return Ok(Some(lock));
    }
    drop(lock);
    lock_for_writing(folder).map(Some)
}

impl<T: Record> Folder<T> {
    pub fn new(path: PathBuf) -> Self {
        Self { path: path.into(), turn: Arc::default(), record: PhantomData }
    }

    pub async fn reading<R: Send + 'static>(
        &self,
        read: impl FnOnce(&Path) -> StoreResult<R> + Send + 'static,
    ) -> StoreResult<R> {
        let folder = self.path.clone();
        blocking(move || {
            let _lock = lock_for_reading(&folder).map_err(|error| fault(&folder, error))?;
            read(&folder)
        })
        .await
    }

    pub async fn writing(&self, write: impl FnOnce(&Path) -> StoreResult<()> + Send + 'static) -> StoreResult<()> {
        let (folder, turn) = (self.path.clone(), self.turn.clone().lock_owned().await);
        blocking(move || {
            let _locks = (turn, lock_for_writing(&folder).map_err(|error| fault(&folder, error))?);
            write(&folder)
        })
        .await
    }

    pub async fn get(&self, id: &str) -> StoreResult<Option<T>> {
        let id = id.to_owned();
        self.reading(move |folder| Ok(locate(folder, &id)?.1)).await
    }

    /// Latest written first. Corrupt files are left out.
    pub async fn all(&self) -> StoreResult<Vec<T>> {
        self.reading(|folder| {
            let entries = match fs::read_dir(folder) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
                entries => entries.map_err(|error| fault(folder, error))?,
            };
            let mut files: Vec<_> =
                entries.flatten().filter(|it| it.file_name().to_string_lossy().ends_with(".json")).collect();
            files.sort_by_cached_key(|file| Reverse(file.metadata().and_then(|it| it.modified()).ok()));
            Ok(files.iter().filter_map(|file| read(&file.path()).ok()?).collect())
        })
        .await
    }

    /// Replaces or, for None, deletes the record.
    pub async fn update(
        &self,
        id: &str,
        change: impl FnOnce(Option<T>) -> Option<T> + Send + 'static,
    ) -> StoreResult<()> {
        let id = id.to_owned();
        self.writing(move |folder| {
            let (path, found) = locate(folder, &id)?;
            let exists = found.is_some();
            match change(found) {
                Some(record) => replace(&path, &record),
                None if exists => fs::remove_file(&path),
                None => Ok(()),
            }
            .map_err(|error| fault(&path, error))
        })
        .await
    }
}
