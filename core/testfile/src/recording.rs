//! A test file, as `runners` discovers it.

use crate::{
    file::{INLINE_SECRETS, TestFile, read_text},
    search::is_test,
};
use serde::Serialize;
use std::path::Path;
use ts_rs::TS;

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
