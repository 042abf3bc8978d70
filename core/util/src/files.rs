use std::{
    fs::{self, DirBuilder},
    io::{self, Write},
    os::unix::fs::DirBuilderExt,
    path::Path,
};
use tempfile::NamedTempFile;

/// An owner-only folder that keeps itself out of git.
pub fn create_ignored_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    match fs::File::create_new(folder.join(".gitignore")) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        file => file?.write_all(b"*\n"),
    }
}

/// Writes a whole file or nothing. It keeps its permissions and any link to it, and a new one is owner-only.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    replace_through(|folder| NamedTempFile::new_in(folder), path, content)
}

/// For a writer that holds the folder's lock. One scratch name is then enough, and a killed writer's is reused.
pub fn replace_locked(path: &Path, content: &[u8]) -> io::Result<()> {
    const SCRATCH: &str = ".writing";
    let scratch = |folder: &Path| {
        let _ = fs::remove_file(folder.join(SCRATCH));
        tempfile::Builder::new().prefix(SCRATCH).rand_bytes(0).tempfile_in(folder)
    };
    replace_through(scratch, path, content)
}

fn replace_through(scratch: fn(&Path) -> io::Result<NamedTempFile>, path: &Path, content: &[u8]) -> io::Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let mut file = scratch(path.parent().unwrap_or(&path))?;
    file.write_all(content)?;
    if let Ok(old) = fs::metadata(&path) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_data()?;
    Ok(file.persist(path).map(drop)?)
}
