//! The token that a project's own commands share when none is configured.

use crate::network::is_loopback_host;
use kit_util::{files, http, id};
use std::{
    fs::File,
    io::{self, Write},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};
use tempfile::NamedTempFile;
use url::Url;

const FOLDER: &str = ".runners";

fn file_in(project: &Path) -> PathBuf {
    project.join(FOLDER).join("token")
}

pub fn generate() -> String {
    id::with_uuid("local")
}

/// None too for a file that others may read, such as one that came with a checkout.
pub fn read(project: &Path) -> Option<String> {
    let file = File::open(file_in(project)).ok()?;
    if file.metadata().ok()?.mode() & 0o077 != 0 {
        return None;
    }
    http::token(Some(&io::read_to_string(file).ok()?))
}

/// Gives the project's token, which is made on first use.
pub fn keep(project: &Path) -> io::Result<String> {
    if let Some(token) = read(project) {
        return Ok(token);
    }
    let folder = project.join(FOLDER);
    files::create_ignored_folder(&folder)?;
    // Servers that start together must agree.
    let turn = File::options().append(true).open(folder.join(".gitignore"))?;
    turn.lock()?;
    if let Some(token) = read(project) {
        return Ok(token);
    }
    let (token, mut file) = (generate(), NamedTempFile::new_in(&folder)?);
    writeln!(file, "{token}")?;
    file.persist(file_in(project))?;
    Ok(token)
}

/// A local token never leaves the machine.
pub fn may_go_to(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| url.host().is_some_and(|host| is_loopback_host(&host)))
}

#[test]
fn it_goes_only_to_loopback() {
    for url in ["http://localhost:3000", "http://127.0.0.1/api/runner", "https://[::1]"] {
        assert!(may_go_to(url), "{url}");
    }
    for url in ["http://localhost.runners.test", "http://localhost@runners.test", "http://10.0.0.1", "localhost"] {
        assert!(!may_go_to(url), "{url}");
    }
}
