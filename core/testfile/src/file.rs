//! A whole test file.

use crate::{
    action::SavedAction,
    blocks::{self, Block, Entry},
    evidence::Records,
    flaw::Flaw,
    markdown, placeholder,
};
use kit_util::text;
use std::{
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
};
use url::Url;

pub const INLINE_SECRETS: &str = "inline_secrets";
/// The header key of a recording that proves nothing. Its value says why.
pub const DRAFT: &str = "draft";
/// The header key that names the test which signs in first.
pub const SESSION: &str = "session";
pub const SIZE_LIMIT_MIB: u64 = 16;

#[derive(Debug)]
pub struct TestFile {
    /// Each value with its line.
    pub header: HashMap<String, (String, usize)>,
    pub blocks: Vec<Block>,
    pub evidence: Records,
    /// Tells whether the file has changed since.
    pub digest: u64,
}

/// A lone carriage return becomes a line feed, and every position stays as it was.
pub fn with_plain_line_ends(text: &str) -> String {
    text.split("\r\n").map(|piece| piece.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n")
}

pub fn digest(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish()
}

pub fn read_text(path: &Path) -> Result<String, String> {
    let text = text::read_file(path, SIZE_LIMIT_MIB).map_err(|error| format!("{} {error}", path.display()))?;
    Ok(with_plain_line_ends(&text))
}

/// A file that the test at `path` names.
pub fn beside(path: &Path, file: impl AsRef<Path>) -> PathBuf {
    path.parent().unwrap_or(Path::new("")).join(file)
}

impl TestFile {
    pub fn read(path: &Path) -> Result<Self, String> {
        Self::parse(&read_text(path)?).map_err(|flaw| flaw.in_file(path))
    }

    pub fn parse(text: &str) -> Result<Self, Flaw> {
        let sections = markdown::split(text)?;
        let blocks = blocks::parse(sections.blocks.json, sections.blocks.line)?;
        // A section of that name in a file of 0.1.0 is a person's own.
        let is_referred_to = sections.blocks.json.contains("\"evidence\"");
        let evidence = sections.evidence.filter(|_| is_referred_to).map(|fence| Records::parse(fence.json, fence.line));
        Ok(Self {
            header: sections.header,
            blocks,
            evidence: evidence.transpose()?.unwrap_or_default(),
            digest: digest(text),
        })
    }

    pub fn name(&self, path: &Path) -> String {
        let stem = || path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.header.get("name").map_or_else(stem, |(name, _)| name.clone())
    }

    /// Whether a page that it runs on is given a password or another secret.
    pub fn holds_secret(&self) -> bool {
        let is_secret =
            |url: &str| placeholder::has_secret(url) || Url::parse(url).is_ok_and(|it| it.password().is_some());
        self.header.contains_key(INLINE_SECRETS)
            || self.header.get("base_url").is_some_and(|(url, _)| is_secret(url))
            || self.actions().any(SavedAction::holds_secret)
    }

    /// The file that signs in, with its line. Any other text under that key is a person's own note.
    pub fn session(&self) -> Option<&(String, usize)> {
        self.header.get(SESSION).filter(|(file, _)| file.to_lowercase().ends_with(".md"))
    }

    pub fn needs_other_files(&self) -> bool {
        self.session().is_some() || self.actions().any(|action| !action.used_files().is_empty())
    }

    /// Whether a page that it runs on is given a secret, a file or a session, by this test or by one that it uses.
    pub fn holds_private_data(&self, path: &Path) -> bool {
        let (mut seen, mut waiting) = (HashSet::new(), Vec::new());
        let is_private = |file: &Self, path: &Path, waiting: &mut Vec<PathBuf>| {
            waiting.extend(file.actions().flat_map(SavedAction::used_files).map(|used| beside(path, used)));
            file.holds_secret() || file.actions().any(SavedAction::uploads)
        };
        let real = path.canonicalize().unwrap_or_else(|_| path.into());
        let mut is_found = self.session().is_some() || is_private(self, &real, &mut waiting);
        while let Some(path) = waiting.pop().filter(|_| !is_found) {
            // One that cannot be read may hold anything.
            let Ok(path) = path.canonicalize() else { return true };
            is_found = seen.insert(path.clone())
                && Self::read(&path).map_or(true, |file| is_private(&file, &path, &mut waiting));
        }
        is_found
    }

    fn actions(&self) -> impl Iterator<Item = SavedAction> {
        let entries = self.blocks.iter().flat_map(|block| &block.entries);
        entries.filter_map(|(_, entry)| if let Entry::Saved(stored) = entry { Some(stored.read()) } else { None })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::NewFile;
    use proptest::prelude::*;
    use serde_json::json;

    const AWKWARD: &str = "(```|---|## Blocks|[\n\r\"':# \\\\é\u{2028}a]){0,9}";

    fn written(text: &str) -> (String, SavedAction) {
        let action = SavedAction { evidence: Some(1), ..SavedAction::new("evaluate".into(), json!({"js": text})) };
        let (words, actions, evidence) = (&[text.into()], &[json!(action)], &[json!({ "id": 1, "name": text })]);
        (
            NewFile {
                name: "name",
                base_url: "http://a.test/",
                instruction: text,
                settings: &[],
                words,
                actions,
                evidence,
            }
            .render(),
            action,
        )
    }

    proptest! {
        #[test]
        fn what_is_written_reads_back(text in AWKWARD, line_end in "[ \t]?\r?\n") {
            let (markdown, action) = written(&text);
            let file = TestFile::parse(&markdown.replace('\n', &line_end)).unwrap();
            prop_assert_eq!(&file.header["instruction"].0, &text);
            prop_assert_eq!(file.actions().collect::<Vec<_>>(), [action]);
        }

        #[test]
        fn damage_anywhere_is_read_or_given_a_line_of_the_file(at in 0..520_usize, cut in 0..30_usize, junk in AWKWARD) {
            let (mut markdown, _) = written("1");
            let start = at.min(markdown.len());
            markdown.replace_range(start..(start + cut).min(markdown.len()), &junk);
            if let Err(flaw) = TestFile::parse(&markdown) {
                prop_assert!((1..=markdown.split('\n').count()).contains(&flaw.line), "{flaw:?}");
            }
        }
    }
}
