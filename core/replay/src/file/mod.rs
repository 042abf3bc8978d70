//! The markdown test file.

mod blocks;
mod destination;
mod markdown;
mod recording;
mod rewrite;
mod search;

pub use blocks::{Account, Block, Component, Entry, parse as parse_blocks};
pub use destination::Destination;
pub use markdown::render;
pub use recording::{INLINE_SECRETS, Recording};
pub use rewrite::{Rewrite, rewrite};
pub use search::expand;

use kit_common::text;
use std::{collections::HashMap, path::Path};

const SIZE_LIMIT_MIB: u64 = 16;

#[derive(Debug, PartialEq)]
pub struct TestFile {
    /// Each value with its line.
    pub header: HashMap<String, (String, usize)>,
    pub blocks: Vec<Block>,
}

/// What is wrong with a file, and where.
#[derive(Debug, PartialEq)]
pub struct Flaw {
    pub line: usize,
    pub problem: String,
}

impl Flaw {
    pub fn at(line: usize, problem: impl ToString) -> Self {
        Self { line, problem: problem.to_string() }
    }

    pub fn in_file(&self, path: &Path) -> String {
        format!("{}, line {}: {}", path.display(), self.line, self.problem)
    }
}

/// A lone carriage return becomes a line feed, and every position stays as it was.
fn with_plain_line_ends(text: &str) -> String {
    text.split("\r\n").map(|piece| piece.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n")
}

fn read_text(path: &Path) -> Result<String, String> {
    let text = text::read_file(path, SIZE_LIMIT_MIB).map_err(|error| format!("{} {error}", path.display()))?;
    Ok(with_plain_line_ends(&text))
}

impl TestFile {
    pub fn read(path: &Path) -> Result<Self, String> {
        Self::parse(&read_text(path)?).map_err(|flaw| flaw.in_file(path))
    }

    pub fn parse(text: &str) -> Result<Self, Flaw> {
        let sections = markdown::split(text)?;
        Ok(Self { blocks: blocks::parse(sections.json, sections.json_line)?, header: sections.header })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::action::SavedAction;
    use proptest::prelude::*;
    use serde_json::json;

    const AWKWARD: &str = "(```|---|## Blocks|[\n\r\"':# \\\\é\u{2028}a]){0,9}";

    fn written(text: &str) -> (String, SavedAction) {
        let action = SavedAction::new("evaluate".into(), json!({"js": text}));
        (render("name", "http://a.test/", text, &[], &[&action]), action)
    }

    proptest! {
        #[test]
        fn what_is_written_reads_back(text in AWKWARD, line_end in "[ \t]?\r?\n") {
            let (markdown, action) = written(&text);
            let file = TestFile::parse(&markdown.replace('\n', &line_end)).unwrap();
            prop_assert_eq!(&file.header["instruction"].0, &text);
            prop_assert_eq!(&file.blocks[0].entries[0].1, &Entry::Saved(action.into()));
        }

        #[test]
        fn damage_anywhere_is_read_or_given_a_line_of_the_file(at in 0..400_usize, cut in 0..30_usize, junk in AWKWARD) {
            let (mut markdown, _) = written("1");
            let start = at.min(markdown.len());
            markdown.replace_range(start..(start + cut).min(markdown.len()), &junk);
            if let Err(flaw) = TestFile::parse(&markdown) {
                prop_assert!((1..=markdown.split('\n').count()).contains(&flaw.line), "{flaw:?}");
            }
        }
    }
}
