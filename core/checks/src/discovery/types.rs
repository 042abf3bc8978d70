//! What is searched for, and what is found.

use kit_testfile::Recording;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use std::path::{Path, PathBuf};
use ts_rs::TS;

#[derive(Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Search {
    pub(super) root: PathBuf,
    pub(super) patterns: Option<Vec<String>>,
    pub(super) require_directive: bool,
    /// Finds only these functions, directive or not, and only where their file may give them a schema.
    pub(super) names: Option<Vec<String>>,
}

#[derive(Default, Serialize, TS)]
pub struct Discovery {
    pub(super) patterns: Vec<String>,
    pub(super) files: Vec<RunnerFile>,
    pub(super) warnings: Vec<Problem>,
    pub(super) errors: Vec<Problem>,
}

#[derive(Debug, Serialize, TS)]
pub struct RunnerFile {
    pub(super) path: String,
    pub(super) runners: Vec<FoundRunner>,
    /// Source text that, appended to the file, exports the schemas that only types name.
    pub(super) appendix: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub(super) recording: Option<Recording>,
}

#[skip_serializing_none]
#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct FoundRunner {
    pub(super) name: String,
    pub(super) export_name: String,
    pub(super) line: usize,
    pub(super) description: Option<String>,
    /// The first of these exports that is a schema is the runner's.
    pub(super) schema_exports: Vec<String>,
    /// Of a recorded test: whether it gives a page a secret or a file.
    pub(super) is_private: Option<bool>,
    /// Of a function: whether its file names a secret's variable.
    pub(super) reads_secret: Option<bool>,
}

#[skip_serializing_none]
#[derive(Debug, Serialize, TS)]
#[ts(optional_fields)]
pub struct Problem {
    pub(super) file: String,
    pub(super) line: Option<usize>,
    pub(super) message: String,
}

impl Problem {
    pub(super) fn of_file(file: &Path, message: impl ToString) -> Self {
        Self { file: file.display().to_string(), line: None, message: message.to_string() }
    }
}
