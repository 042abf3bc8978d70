//! What a sign-in leaves for the tests of a run. It never leaves the memory.

use super::plan::Plan;
use kit_browser::{Failure, StorageState, Target};
use std::{collections::HashMap, path::PathBuf, sync::Arc};
use tokio::sync::Mutex;

pub struct SignedIn {
    pub state: StorageState,
    /// Elements that are shown only to someone who is signed out, each with the path of its page.
    pub signs: Vec<(String, Target)>,
}

/// Its lock is held while the sign-in runs. A failure is kept too: trying again for each test could lock the account.
pub type Slot = Arc<Mutex<Option<Result<Arc<SignedIn>, Failure>>>>;

#[derive(Default)]
pub struct SignIns(parking_lot::Mutex<HashMap<(PathBuf, String), Slot>>);

/// The same for each plan of one file on one deployment.
pub fn key_of(sign_in: &Plan) -> (PathBuf, String) {
    (sign_in.path.canonicalize().unwrap_or_else(|_| sign_in.path.clone()), sign_in.placeholders.base_origin())
}

impl SignIns {
    pub fn forget(&self) {
        self.0.lock().clear();
    }

    pub fn slot_of(&self, sign_in: &Plan) -> Slot {
        self.0.lock().entry(key_of(sign_in)).or_default().clone()
    }
}
