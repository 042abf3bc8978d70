//! Finds the tests in a folder.

use crate::{
    file::{SIZE_LIMIT_MIB, with_plain_line_ends},
    markdown,
};
use indexmap::IndexMap;
use kit_util::text;
use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};
use walkdir::{DirEntry, WalkDir};

fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("md"))
}

/// Markdown that has a header, and is either a recording or has blocks. It may still be damaged.
pub fn is_test(path: &Path) -> bool {
    let mut start = Vec::new();
    is_markdown(path)
        && (File::open(path).and_then(|file| file.take(SIZE_LIMIT_MIB << 20).read_to_end(&mut start)).is_err()
            || markdown::looks_like_test(&with_plain_line_ends(&text::decode(&start))))
}

/// Reads no file.
pub fn markdown_in(folder: &Path) -> Result<Vec<PathBuf>, String> {
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') && name != "node_modules"
    };
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_searched);
    let paths: Vec<_> = entries
        .map(|entry| entry.map(DirEntry::into_path))
        .collect::<Result<_, _>>()
        .map_err(|error| error.to_string())?;
    Ok(paths.into_iter().filter(|path| path.is_file() && is_markdown(path)).collect())
}

fn tests_in(folder: &Path) -> Result<Vec<PathBuf>, String> {
    Ok(markdown_in(folder)?.into_iter().filter(|path| is_test(path)).collect())
}

/// Each file, and each folder's tests, once.
pub fn expand(given: &[PathBuf]) -> Result<Vec<PathBuf>, String> {
    let mut files = IndexMap::new();
    for path in given {
        let found = if path.is_dir() { tests_in(path)? } else { vec![path.clone()] };
        if found.is_empty() {
            return Err(format!("{} holds no test file", path.display()));
        }
        for file in found {
            files.entry(file.canonicalize().unwrap_or_else(|_| file.clone())).or_insert(file);
        }
    }
    if files.is_empty() { Err("no test file was given".into()) } else { Ok(files.into_values().collect()) }
}
