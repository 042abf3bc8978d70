//! A test file, as `runners` discovers it.

use super::{Entry, TestFile, read_text, search::is_test};
use kit_common::json;
use serde::Serialize;
use std::path::Path;
use ts_rs::TS;
use url::Url;

pub const INLINE_SECRETS: &str = "inline_secrets";

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Recording {
    pub name: String,
    pub instruction: Option<String>,
    pub source: String,
    pub has_inline_secrets: bool,
}

impl Recording {
    /// None for other markdown.
    pub fn read(path: &Path) -> Result<Option<Self>, String> {
        if !is_test(path) {
            return Ok(None);
        }
        let source = read_text(path)?;
        let file = TestFile::parse(&source).map_err(|flaw| format!("line {}: {}", flaw.line, flaw.problem))?;
        let instruction = file.header.get("instruction").map(|(text, _)| text.clone());
        let has_inline_secrets = file.header.contains_key(INLINE_SECRETS);
        Ok(Some(Self { name: file.name(path), instruction, source, has_inline_secrets }))
    }
}

impl TestFile {
    pub fn name(&self, path: &Path) -> String {
        let stem = || path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.header.get("name").map_or_else(stem, |(name, _)| name.clone())
    }

    /// Whether a page that it runs on is given a secret or a file. The search is by text, to take in branches.
    pub fn holds_private_data(&self) -> bool {
        let is_private = |text: String| text.contains("{{secret.") || text.contains(r#""primitive":"upload""#);
        let mut entries = self.blocks.iter().flat_map(|block| &block.entries);
        let has_credentials = |url: &str| Url::parse(url).is_ok_and(|url| url.password().is_some());
        self.header.contains_key(INLINE_SECRETS)
            || self.header.get("base_url").is_some_and(|(url, _)| is_private(url.clone()) || has_credentials(url))
            || entries.any(|(_, it)| matches!(it, Entry::Saved(it) if is_private(json::to_string(it))))
    }
}
