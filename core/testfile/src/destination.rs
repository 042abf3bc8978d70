//! A recording's name and where it is saved. No file is ever replaced.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::{self, Path, PathBuf},
};

const LONGEST_SLUG: usize = 60;

#[derive(Debug, thiserror::Error)]
pub enum DestinationError {
    #[error("{0:?} cannot name a test: it is blank, or holds a slash or a line break")]
    BadName(String),
    #[error("Cannot save to {path}: {1}", path = .0.display())]
    Unwritable(PathBuf, io::Error),
    #[error("{} already exists; remove it, or choose another with --out", .0.display())]
    Exists(PathBuf),
}

pub struct Destination {
    pub name: String,
    pub path: PathBuf,
    /// Whether the name was made from the instruction.
    is_derived: bool,
}

fn slug(instruction: &str) -> String {
    let words: Vec<_> =
        instruction.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut slug = words.join("-").to_ascii_lowercase();
    slug.truncate(LONGEST_SLUG);
    if slug.is_empty() { "recording".into() } else { slug.trim_end_matches('-').into() }
}

impl Destination {
    /// Checks that the file could be written, but makes nothing yet.
    pub fn choose(name: Option<String>, out: Option<PathBuf>, instruction: &str) -> Result<Self, DestinationError> {
        let stem = || Some(out.as_ref()?.file_stem()?.to_string_lossy().into_owned());
        let is_derived = name.is_none() && out.is_none();
        let name = name.or_else(stem).unwrap_or_else(|| slug(instruction));
        if name.trim().is_empty() || name.contains(|c: char| c.is_control() || c == '/' && out.is_none()) {
            return Err(DestinationError::BadName(name));
        }
        let path = out.unwrap_or_else(|| Path::new("tests").join(format!("{name}.md")));
        let unwritable = |error| DestinationError::Unwritable(path.clone(), error);
        let absolute = path::absolute(&path).map_err(unwritable)?;
        match absolute.symlink_metadata() {
            Ok(_) => return Err(DestinationError::Exists(absolute)),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(unwritable(error)),
            Err(_) => {}
        }
        absolute
            .ancestors()
            .find(|folder| folder.exists())
            .map(tempfile::tempfile_in)
            .transpose()
            .map_err(unwritable)?;
        Ok(Self { name, path: absolute, is_derived })
    }

    /// Makes a derived name anew, from an instruction that has lost its secrets since.
    #[must_use]
    pub fn renamed(&self, instruction: &str) -> Self {
        let name = if self.is_derived { slug(instruction) } else { self.name.clone() };
        let path = if self.is_derived { self.path.with_file_name(format!("{name}.md")) } else { self.path.clone() };
        Self { name, path, is_derived: self.is_derived }
    }

    /// Beside the chosen file, which stays free for a better try.
    #[must_use]
    pub fn for_draft(self) -> Self {
        Self { path: self.path.with_extension("draft.md"), ..self }
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// Saves in `folder`, under a numbered name if the chosen one is taken, and returns the path.
    pub fn save_in(&self, folder: &Path, text: &str) -> io::Result<PathBuf> {
        fs::create_dir_all(folder)?;
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let extension = self.path.extension().map(|it| format!(".{}", it.display())).unwrap_or_default();
        let mut path = folder.join(format!("{stem}{extension}"));
        let mut number = 1;
        let mut file = loop {
            match File::create_new(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                created => break created?,
            }
            path = folder.join(format!("{stem}-{number}{extension}"));
        };
        file.write_all(text.as_bytes()).inspect_err(|_| drop(fs::remove_file(&path)))?;
        Ok(path)
    }
}
