use crate::{
    error::data_error,
    json::JsonString,
    tasks::{TaskId, Tasks},
};
use kit_agent::store::{Store, StoreCall};
use kit_agent_store::{JsonFileStore, MemoryStore, SqlStore};
use napi::bindgen_prelude::{block_on, within_runtime_if_available};
use napi_derive::napi;
use serde_json::value::RawValue;
use std::{path::Path, sync::Arc};

/// Serialised already.
type Value = Box<RawValue>;

#[napi]
pub struct AgentStore(Arc<dyn Store>);

impl AgentStore {
    pub(crate) fn shared(&self) -> Arc<dyn Store> {
        self.0.clone()
    }
}

#[napi]
impl AgentStore {
    #[napi(factory)]
    pub fn memory() -> Self {
        Self(Arc::new(MemoryStore::default()))
    }

    #[napi(factory)]
    pub fn json_files(folder: String) -> Self {
        Self(Arc::new(JsonFileStore::new(Path::new(&folder))))
    }

    #[napi(factory, catch_unwind)]
    pub fn sqlite(path: String, wal: bool) -> napi::Result<Self> {
        Ok(Self(Arc::new(block_on(SqlStore::sqlite(&path, wal)).map_err(data_error)?)))
    }

    #[napi(factory, catch_unwind)]
    pub fn postgres(url: String, prefix: String, skip_migration: bool) -> napi::Result<Self> {
        let store = within_runtime_if_available(|| SqlStore::postgres(&url, prefix, skip_migration));
        Ok(Self(Arc::new(store.map_err(data_error)?)))
    }

    /// What the task gives depends on the method.
    #[napi(catch_unwind)]
    pub fn call(&self, tasks: &mut Tasks, call: JsonString<StoreCall>) -> TaskId<Value> {
        let store = self.shared();
        tasks.start(|_| async move { StoreCall::serve(call.text(), &*store).await })
    }
}
