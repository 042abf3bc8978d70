//! What a recording or a replay is asked to do.

use crate::{
    protocol::RunnerError,
    staging::{Staging, StagingOptions},
};
use kit_browser::{Emulation, StorageState, Tape, is_page, origin_of};
use kit_util::{json, text};
use serde::Deserialize;
use serde_json::Value;
use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};
use ts_rs::TS;
use url::Url;

const DEFAULT_TIMEOUT_MS: u32 = 30_000;
const STATE_LIMIT_MIB: u64 = 64;

#[derive(Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct CheckOptions {
    pub path: PathBuf,
    /// The file's text. With it, secrets come from the environment alone.
    pub source: Option<String>,
    pub url: Option<String>,
    /// Set for a stranger's run, which connects through it.
    pub strangers_proxy: Option<String>,
    /// Whether `url` is not to be trusted with secrets, proxy or not.
    pub is_untrusted: Option<bool>,
    pub time_left_ms: Option<u32>,
    /// Leaves Chrome running for the next check.
    pub keeps_browser: Option<bool>,
    /// Whether a test that passes is brought up to date.
    #[serde(skip)]
    pub updates: bool,
    #[serde(flatten)]
    pub browser: BrowserOptions,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct RecordOptions {
    pub url: String,
    pub instruction: String,
    /// Whether a person drives the window, in place of a parent.
    pub by_hand: Option<bool>,
    pub out: Option<PathBuf>,
    pub name: Option<String>,
    pub inline_secrets: Option<bool>,
    /// A test that signs in. It runs first, and the recording starts with its cookies and storage.
    pub session: Option<PathBuf>,
    #[serde(flatten)]
    pub browser: BrowserOptions,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct RunOptions {
    /// Files and folders.
    pub test_files: Vec<PathBuf>,
    pub base_url: Option<String>,
    pub workers: Option<NonZeroUsize>,
    /// Such as `2/3`: only the second of three shares of the tests.
    pub shard: Option<String>,
    /// How often a test that fails is run again.
    pub retries: Option<u32>,
    /// Goes on until interrupted, and runs each test again when its file changes.
    pub watch: Option<bool>,
    /// Writes the heals and the new evidence of a passing test back to its file.
    pub update: Option<bool>,
    #[serde(flatten)]
    pub browser: BrowserOptions,
}

#[derive(Clone, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct BrowserOptions {
    pub headless: Option<bool>,
    pub timeout_ms: Option<u32>,
    pub storage_state: Option<PathBuf>,
    /// Default: true.
    pub heal: Option<bool>,
    pub viewport: Option<String>,
    pub user_agent: Option<String>,
    pub locale: Option<String>,
    pub timezone: Option<String>,
    pub color_scheme: Option<String>,
    pub geolocation: Option<String>,
    /// What `testid` locators read. Default: `data-testid`.
    pub test_id_attribute: Option<String>,
    #[serde(flatten)]
    pub staging: StagingOptions,
    /// Other origins that an agent may visit, and that a hosted account may sign in at.
    pub allow_origin: Option<Vec<String>>,
    /// Gives each test's steps, and what the browser showed if it failed.
    pub evidence: Option<bool>,
    /// Adds a picture and the requests of each step to the evidence.
    pub trace: Option<bool>,
    /// A command, or an address to POST to, that puts the app back as it was. A new recording is then verified live.
    pub reset: Option<String>,
    /// Whether the commands come from a model.
    #[serde(skip)]
    pub is_guarded: bool,
}

/// Options that have been checked, so that nothing is refused once Chrome runs.
#[derive(Clone)]
pub struct Settings {
    pub headless: bool,
    pub timeout: Duration,
    pub storage: Option<StorageState>,
    pub may_heal: bool,
    /// Whether live commands come from a model, and are held to its rules.
    pub is_guarded: bool,
    /// Beside the one that a test starts on: for an agent to visit, and for a hosted account to sign in at.
    pub allowed_origins: Vec<String>,
    pub keeps_evidence: bool,
    pub traces: bool,
    pub picture_patience: Duration,
    pub staging: Staging,
    /// One that confines the run, and so wins over the user's own.
    pub proxy: Option<String>,
    /// Set for a replay against recorded traffic.
    pub tape: Option<Tape>,
    /// No step goes on past this.
    pub deadline: Option<Instant>,
    /// As a test file's header has them.
    pub emulated: Vec<(&'static str, String)>,
}

impl Settings {
    /// Flags win over a file's own settings.
    pub fn emulation_over(&self, mut emulation: Emulation) -> Emulation {
        for (key, text) in &self.emulated {
            let _checked = emulation.set(key, text);
        }
        emulation
    }
}

pub fn read_storage_state(path: &Path) -> Result<StorageState, String> {
    let text = text::read_file(path, STATE_LIMIT_MIB).map_err(|error| error.to_string())?;
    let state: Value = json::parse(&text).map_err(|error| format!("is damaged at line {}: {error}", error.line))?;
    if state.get("cookies").or(state.get("origins")).is_none() {
        return Err("has neither `cookies` nor `origins`".into());
    }
    json::decode(state).map_err(|why| format!("is damaged: {why}"))
}

impl BrowserOptions {
    pub fn check(self) -> Result<Settings, RunnerError> {
        let values = [
            self.viewport,
            self.user_agent,
            self.locale,
            self.timezone,
            self.color_scheme,
            self.geolocation,
            self.test_id_attribute,
        ];
        let emulated: Vec<_> =
            Emulation::KEYS.into_iter().zip(values).filter_map(|(key, text)| Some((key, text?))).collect();
        for (key, text) in &emulated {
            let refuse =
                |wanted| RunnerError::UsageError(format!("--{} must be {wanted}, not {text:?}", key.replace('_', "-")));
            Emulation::default().set(key, text).map_err(refuse)?;
        }
        let read = |path: PathBuf| {
            read_storage_state(&path)
                .map_err(|why| RunnerError::UsageError(format!("The storage state {} {why}", path.display())))
        };
        let origins = self.allow_origin.iter().flatten().map(|text| page_address(text).map(|url| origin_of(&url)));
        let origins = origins.collect::<Result<Vec<_>, _>>();
        let origins = origins.map_err(|why| RunnerError::UsageError(format!("--allow-origin {why}")))?;
        Ok(Settings {
            is_guarded: self.is_guarded,
            allowed_origins: origins,
            keeps_evidence: self.evidence == Some(true),
            traces: self.trace == Some(true),
            picture_patience: Duration::from_secs(3),
            staging: self.staging.check().map_err(RunnerError::UsageError)?,
            proxy: None,
            tape: None,
            deadline: None,
            headless: self.headless.unwrap_or_default(),
            timeout: Duration::from_millis(self.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS).into()),
            storage: self.storage_state.map(read).transpose()?,
            may_heal: self.heal != Some(false),
            emulated,
        })
    }
}

pub fn page_address(text: &str) -> Result<Url, String> {
    Url::parse(text)
        .ok()
        .filter(is_page)
        .ok_or_else(|| format!("{text:?} is not a full address, such as http://localhost:3000/"))
}
