//! Saved sign-in state: one file for each account and origin.

use kit_browser::StorageState;
use kit_replay::{read_storage_state, variable};
use kit_util::files;
use serde_json::Value;
use std::{io, path::PathBuf, time::Duration};
use url::form_urlencoded::byte_serialize;

const DEFAULT_LIFETIME_MS: u64 = 86_400_000;

pub struct States {
    root: PathBuf,
    origin: String,
    lifetime: Duration,
}

impl States {
    pub fn new(origin: String) -> Result<Self, String> {
        let lifetime = variable("ST4CK_STORAGE_STATE_TTL_MS").map_or(Ok(DEFAULT_LIFETIME_MS), |text| text.parse());
        let lifetime = lifetime.map_err(|_| "ST4CK_STORAGE_STATE_TTL_MS must be a whole number of milliseconds")?;
        let root = variable("ST4CK_STORAGE_STATE_ROOT").unwrap_or(".st4ck/sessions".into()).into();
        Ok(Self { root, origin, lifetime: Duration::from_millis(lifetime) })
    }

    fn path(&self, profile_id: &str) -> PathBuf {
        let [profile, origin] =
            [profile_id, &self.origin].map(|text| byte_serialize(text.as_bytes()).collect::<String>());
        self.root.join(format!("{profile}@{origin}.json"))
    }

    /// None for one that is missing, expired or damaged.
    pub fn load(&self, profile_id: &str) -> Option<StorageState> {
        let path = self.path(profile_id);
        let age = path.metadata().and_then(|file| file.modified()).ok()?.elapsed().unwrap_or_default();
        (age < self.lifetime).then(|| read_storage_state(&path).ok())?
    }

    pub fn save(&self, profile_id: &str, state: &Value) -> io::Result<()> {
        files::create_ignored_folder(&self.root)?;
        files::replace(&self.path(profile_id), format!("{state:#}\n").as_bytes())
    }
}
