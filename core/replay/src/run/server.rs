//! What a test may ask of the server that it came from.

use crate::secrets::Profile;
use async_trait::async_trait;
use kit_browser::{Failure, StorageState, Window};
use kit_testfile::{Account, Component, SavedAction};
use serde_json::Value;

#[async_trait]
pub trait Server: Sync {
    fn test_case_id(&self) -> String;
    fn execution_id(&self) -> Option<String>;
    async fn profile_for(&self, account: &Account) -> Result<Profile, Failure>;
    /// The steps that a component stands for.
    async fn resolve(&self, component: &Component) -> Result<Vec<SavedAction>, Failure>;
    async fn query(&self, component: &Component, profile: Option<&Profile>) -> Result<Value, Failure>;
    fn saved_state(&self, profile: &Profile) -> Option<StorageState>;
    async fn save_state_once(&self, profile: &Profile, window: &Window);
}
