//! Expands globs into source files.

use super::types::Problem;
use globset::{GlobBuilder, GlobMatcher};
use std::{
    collections::BTreeSet,
    io::ErrorKind,
    path::{Component, Path, PathBuf},
};
use walkdir::{DirEntry, WalkDir};

const EXTENSIONS: [&str; 6] = ["ts", "mts", "tsx", "js", "mjs", "md"];

/// A glob, split into the folder that it names outright and the pattern below that.
struct Pattern {
    base: PathBuf,
    below: GlobMatcher,
    depth: usize,
}

impl Pattern {
    fn parse(root: &Path, glob: &str) -> Result<Self, globset::Error> {
        let parts: Vec<_> = Path::new(glob).components().collect();
        let is_wild = |part: &Component| part.as_os_str().to_string_lossy().contains(['*', '?', '[', '{']);
        let (base, below) = parts.split_at(parts.iter().position(is_wild).unwrap_or(parts.len().saturating_sub(1)));
        let text = PathBuf::from_iter(below).to_string_lossy().into_owned();
        Ok(Self {
            base: root.join(PathBuf::from_iter(base)).components().collect(),
            below: GlobBuilder::new(&text).literal_separator(true).build()?.compile_matcher(),
            depth: if text.contains("**") { usize::MAX } else { below.len() },
        })
    }

    fn matches(&self, path: &Path) -> bool {
        path.strip_prefix(&self.base).is_ok_and(|below| self.below.is_match(below))
    }
}

fn is_skipped_folder(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() > 0
        && entry.file_type().is_dir()
        && (name.starts_with('.') || name == "node_modules" || name == "dist")
}

fn is_source(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let has_code = |(stem, extension): (&str, &str)| EXTENSIONS.contains(&extension) && !stem.ends_with(".d");
    entry.file_type().is_file() && name.rsplit_once('.').is_some_and(has_code)
}

/// In path order. A glob that starts with `!` leaves files out.
pub fn matching_files(root: &Path, globs: &[String], errors: &mut Vec<Problem>) -> BTreeSet<PathBuf> {
    let (mut wanted, mut unwanted) = (Vec::new(), Vec::new());
    for glob in globs {
        let (list, text) = glob.strip_prefix('!').map_or((&mut wanted, &**glob), |rest| (&mut unwanted, rest));
        match Pattern::parse(root, text) {
            Ok(pattern) => list.push(pattern),
            Err(error) => errors.push(Problem::of_file(Path::new(glob), error)),
        }
    }

    let mut files = BTreeSet::new();
    for pattern in &wanted {
        let entries = WalkDir::new(&pattern.base).follow_links(true).max_depth(pattern.depth).into_iter();
        for entry in entries.filter_entry(|entry| !is_skipped_folder(entry)) {
            match entry {
                Ok(entry) if is_source(&entry) && pattern.matches(entry.path()) => {
                    files.insert(entry.into_path());
                }
                // Missing folders, dangling links and loops hide no runner.
                Err(error) if error.io_error().is_some_and(|io| io.kind() == ErrorKind::PermissionDenied) => {
                    errors.push(Problem::of_file(error.path().unwrap_or(root), "cannot be read: permission denied"));
                }
                _ => {}
            }
        }
    }
    files.retain(|file| !unwanted.iter().any(|pattern| pattern.matches(file)));
    files
}
