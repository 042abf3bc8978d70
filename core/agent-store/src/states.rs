//! Sessions' state in files: one for each session that has any.

use crate::folder::{Folder, Record};
use kit_agent::store::StoreResult;
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, path::PathBuf};
use tokio::sync::oneshot;

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct State {
    session_id: String,
    values: BTreeMap<String, String>,
}

impl Record for State {
    fn id(&self) -> &str {
        &self.session_id
    }
}

pub struct States(Folder<State>);

impl States {
    pub fn new(path: PathBuf) -> Self {
        Self(Folder::new(path))
    }

    pub async fn get(&self, session_id: &str, key: &str) -> StoreResult<Option<String>> {
        Ok(self.0.get(session_id).await?.and_then(|mut state| state.values.remove(key)))
    }

    /// Tells whether there was a value before.
    pub async fn set(&self, session_id: &str, key: &str, value: Option<String>) -> StoreResult<bool> {
        let (empty, key) = (State { session_id: session_id.into(), values: BTreeMap::new() }, key.to_owned());
        let (tell, had_value) = oneshot::channel();
        let change = move |found: Option<State>| {
            let mut state = found.unwrap_or(empty);
            let _ = tell.send(state.values.remove(&key).is_some());
            state.values.extend(value.map(|value| (key, value)));
            (!state.values.is_empty()).then_some(state)
        };
        self.0.update(session_id, change).await?;
        Ok(had_value.await.unwrap_or_default())
    }

    pub async fn clear(&self, session_id: &str) -> StoreResult<()> {
        match self.0.get(session_id).await {
            // Writing would make the folder.
            Ok(None) => Ok(()),
            _ => self.0.update(session_id, |_| None).await,
        }
    }
}
