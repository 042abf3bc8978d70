//! Brings a test file up to date. Its header, its prose, its line ends and a byte order mark stay as they are.

use crate::{
    file::{digest, with_plain_line_ends},
    markdown, render,
};
use kit_util::{files, json};
use serde_json::Value;
use std::{fs, ops::Range, path::Path};

const BOM: char = '\u{feff}';

/// A file's blocks and evidence, open for change.
pub struct Revision {
    original: String,
    pub blocks: Vec<Value>,
    pub evidence: Vec<Value>,
    /// For a file that does not list its steps in words yet.
    pub words: Vec<String>,
    /// The words of each changed step, before and after.
    pub reworded: Vec<(String, String)>,
}

impl Revision {
    /// `expected` is the digest of the file that was run.
    pub fn open(path: &Path, expected: u64) -> Result<Self, String> {
        let original = fs::read_to_string(path).map_err(|error| error.to_string())?;
        let text = with_plain_line_ends(original.trim_start_matches(BOM));
        let sections =
            markdown::split(&text).ok().filter(|_| digest(&text) == expected).ok_or("it changed during the run")?;
        let parse = |json| json::parse(json).map_err(|error: json::SyntaxError| error.problem);
        let (blocks, evidence) =
            (parse(sections.blocks.json)?, sections.evidence.map_or(Ok(Vec::new()), |it| parse(it.json))?);
        Ok(Self { original, blocks, evidence, words: Vec::new(), reworded: Vec::new() })
    }

    pub fn save(&self, path: &Path) -> Result<(), String> {
        let body = self.original.trim_start_matches(BOM);
        let line_end = if body.contains("\r\n") { "\r\n" } else { "\n" };
        let (mut text, mut copied) = (self.original[..self.original.len() - body.len()].to_owned(), 0);
        for (span, replacement) in self.edits(&with_plain_line_ends(body))? {
            text.extend([&body[copied..span.start], &replacement.replace('\n', line_end)]);
            copied = span.end;
        }
        files::replace(path, (text + &body[copied..]).as_bytes()).map_err(|error| error.to_string())
    }

    /// In the order of the text.
    fn edits(&self, text: &str) -> Result<Vec<(Range<usize>, String)>, String> {
        let sections = markdown::split(text).map_err(|flaw| flaw.problem)?;
        let (heading, prose) = (sections.blocks_heading, &text[..sections.blocks_heading]);
        let (mut edits, mut searched) = (Vec::new(), 0);
        for (old, new) in &self.reworded {
            let old = format!(". {}", render::as_text(old));
            let is_whole_line = |at: &usize| prose[at + old.len()..].starts_with(['\r', '\n']);
            if let Some(at) = prose[searched..].match_indices(&old).map(|(at, _)| searched + at).find(is_whole_line) {
                searched = at + old.len();
                edits.push((at..searched, format!(". {}", render::as_text(new))));
            }
        }
        if sections.evidence.is_none() && !prose.lines().any(|line| line.starts_with("1. ")) {
            edits.push((heading..heading, render::numbered(&self.words)));
        }
        edits.push((sections.blocks.span, render::blocks(&self.blocks)));
        let after_blocks = sections.blocks.end;
        edits.push(match sections.evidence {
            Some(fence) => (fence.span, render::listed(&self.evidence, "")),
            None => (after_blocks..after_blocks, render::evidence_section(&self.evidence)),
        });
        Ok(edits)
    }
}
