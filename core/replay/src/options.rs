use crate::protocol::RunnerError;
use kit_browser::StorageState;
use kit_common::{json, text};
use serde::Deserialize;
use serde_json::Value;
use std::{path::PathBuf, time::Duration};
use ts_rs::TS;
use url::Url;

const DEFAULT_TIMEOUT_MS: u32 = 30_000;
const STATE_LIMIT_MIB: u64 = 64;

#[derive(Deserialize, TS)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum Invocation {
    Record(RecordOptions),
    Run(RunOptions),
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct RecordOptions {
    pub url: String,
    pub instruction: String,
    pub out: Option<PathBuf>,
    pub name: Option<String>,
    pub inline_secrets: Option<bool>,
    #[serde(flatten)]
    pub browser: BrowserOptions,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct RunOptions {
    pub test_file: PathBuf,
    pub base_url: Option<String>,
    #[serde(flatten)]
    pub browser: BrowserOptions,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct BrowserOptions {
    headless: Option<bool>,
    timeout_ms: Option<u32>,
    storage_state: Option<PathBuf>,
}

/// Options that have been checked, so that nothing is refused once Chrome runs.
pub struct Settings {
    pub headless: bool,
    pub timeout: Duration,
    pub storage: Option<StorageState>,
}

impl BrowserOptions {
    pub fn check(self) -> Result<Settings, RunnerError> {
        let read = |path: PathBuf| {
            let refuse = |why| RunnerError::UsageError(format!("The storage state {} {why}", path.display()));
            let text = text::read_file(&path, STATE_LIMIT_MIB).map_err(|error| refuse(error.to_string()))?;
            let state: Value =
                json::parse(&text).map_err(|error| refuse(format!("is damaged at line {}: {error}", error.line)))?;
            if state.get("cookies").or(state.get("origins")).is_none() {
                return Err(refuse("has neither `cookies` nor `origins`".into()));
            }
            json::decode(state).map_err(|why| refuse(format!("is damaged: {why}")))
        };
        Ok(Settings {
            headless: self.headless.unwrap_or_default(),
            timeout: Duration::from_millis(self.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS).into()),
            storage: self.storage_state.map(read).transpose()?,
        })
    }
}

pub fn page_address(text: &str) -> Result<Url, String> {
    Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https" | "file" | "data" | "about"))
        .ok_or_else(|| format!("{text:?} is not a full address, such as http://localhost:3000/"))
}
