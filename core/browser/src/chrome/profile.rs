//! Throwaway profile folders. Each is locked while its run lives, so an unlocked one was left by a killed run.

use std::{
    env,
    fs::{self, File, Permissions},
    io,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

const PREFIX: &str = "runner-kit-profile-";

pub struct Profile {
    path: PathBuf,
    _lock: File,
}

impl Profile {
    pub fn create() -> io::Result<Self> {
        loop {
            let path =
                tempfile::Builder::new().prefix(PREFIX).permissions(Permissions::from_mode(0o700)).tempdir()?.keep();
            let lock = File::open(&path).and_then(|folder| folder.lock().map(|()| folder));
            // Another run may have swept the folder before it was locked.
            if path.exists() {
                return Ok(Self { path, _lock: lock? });
            }
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Profile {
    fn drop(&mut self) {
        remove(&self.path);
    }
}

pub fn sweep_abandoned() {
    for entry in fs::read_dir(env::temp_dir()).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
            && let Ok(folder) = File::open(entry.path())
            && folder.try_lock().is_ok()
        {
            remove(&entry.path());
        }
    }
}

/// What cannot be removed now is swept by a later run.
fn remove(profile: &Path) {
    let _ = fs::remove_dir_all(profile);
}
