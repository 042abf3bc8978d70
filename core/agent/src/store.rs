//! What a store does, and the same as calls that cross to or from JavaScript.

use crate::{
    AgentError,
    records::{AgentSummary, ContextEntry, InvocationLog, LogFilter, Message, SessionSummary, StoredAgent},
};
use async_trait::async_trait;
use kit_util::json;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use ts_rs::TS;

pub type StoreResult<T> = crate::Result<T>;

/// A `limit` says that only so many of the newest items are needed. A store may return more.
#[async_trait]
pub trait Store: Send + Sync {
    async fn agent(&self, id: &str) -> StoreResult<Option<StoredAgent>>;
    async fn agents(&self) -> StoreResult<Vec<AgentSummary>>;
    async fn put_agent(&self, agent: StoredAgent) -> StoreResult<()>;
    async fn delete_agent(&self, id: &str) -> StoreResult<()>;

    async fn messages(&self, id: &str, limit: Option<usize>) -> StoreResult<Vec<Message>>;
    async fn append(&self, id: &str, messages: Vec<Message>, agent_id: Option<&str>) -> StoreResult<()>;
    async fn delete_session(&self, id: &str) -> StoreResult<()>;
    async fn sessions(&self, agent_id: Option<&str>) -> StoreResult<Vec<SessionSummary>>;
    /// The first agent that wrote to it, if the store knows.
    async fn session_owner(&self, id: &str) -> StoreResult<Option<String>> {
        Ok(self.sessions(None).await?.into_iter().find(|it| it.session_id == id).and_then(|it| it.agent_id))
    }

    /// State is text that belongs to a session and goes with it: its summary, and runs that wait for approval.
    async fn state(&self, session_id: &str, key: &str) -> StoreResult<Option<String>>;
    async fn put_state(&self, session_id: &str, key: &str, value: String) -> StoreResult<()>;
    /// Of callers that race, in any processes, only one is told true.
    async fn delete_state(&self, session_id: &str, key: &str) -> StoreResult<bool>;

    async fn context(&self, id: &str, limit: Option<usize>) -> StoreResult<Vec<ContextEntry>>;
    async fn add_context(&self, entry: ContextEntry) -> StoreResult<()>;
    /// Removes what one invocation added.
    async fn remove_context(&self, id: &str, invocation_id: &str) -> StoreResult<()>;
    async fn clear_context(&self, id: &str) -> StoreResult<()>;

    async fn put_log(&self, log: InvocationLog) -> StoreResult<()>;
    async fn logs(&self, filter: LogFilter) -> StoreResult<Vec<InvocationLog>>;
    async fn log(&self, id: &str) -> StoreResult<Option<InvocationLog>>;
    /// Whether a log that the filter would find may have been dropped to make room.
    fn may_have_dropped(&self, _filter: &LogFilter) -> bool {
        false
    }

    async fn close(&self) {}
}

#[derive(Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Writer {
    pub(crate) agent_id: Option<String>,
}

/// A method of the JavaScript interfaces, with its arguments.
#[derive(Deserialize, Serialize, TS)]
#[serde(tag = "method", content = "args", rename_all = "camelCase")]
pub enum StoreCall {
    GetAgent((String,)),
    ListAgents([(); 0]),
    PutAgent(#[ts(type = "[unknown]")] (StoredAgent,)),
    DeleteAgent((String,)),
    GetMessages((String,)),
    Append(String, Vec<Message>, Option<Writer>),
    DeleteSession((String,)),
    ListSessions((Option<String>,)),
    GetState(String, String),
    PutState(String, String, String),
    DeleteState(String, String),
    GetContext((String,)),
    AddContext(String, ContextEntry),
    RemoveContext(String, String),
    ClearContext((String,)),
    Log((Box<InvocationLog>,)),
    GetLogs((Option<LogFilter>,)),
    GetLog((String,)),
    Close([(); 0]),
}

impl StoreCall {
    pub async fn serve(call: &str, store: &dyn Store) -> StoreResult<Box<RawValue>> {
        let invalid = |why| AgentError::violations("The store was given a bad argument", vec![why]);
        match json::read_javascript(call).map_err(invalid)? {
            Self::GetAgent((id,)) => to_raw_value(&store.agent(&id).await?),
            Self::ListAgents(_) => to_raw_value(&store.agents().await?),
            Self::PutAgent((agent,)) => to_raw_value(&store.put_agent(agent).await?),
            Self::DeleteAgent((id,)) => to_raw_value(&store.delete_agent(&id).await?),
            Self::GetMessages((id,)) => to_raw_value(&store.messages(&id, None).await?),
            Self::Append(id, messages, writer) => {
                to_raw_value(&store.append(&id, messages, writer.and_then(|it| it.agent_id).as_deref()).await?)
            }
            Self::DeleteSession((id,)) => to_raw_value(&store.delete_session(&id).await?),
            Self::ListSessions((agent_id,)) => to_raw_value(&store.sessions(agent_id.as_deref()).await?),
            Self::GetState(id, key) => to_raw_value(&store.state(&id, &key).await?),
            Self::PutState(id, key, value) => to_raw_value(&store.put_state(&id, &key, value).await?),
            Self::DeleteState(id, key) => to_raw_value(&store.delete_state(&id, &key).await?),
            Self::GetContext((id,)) => to_raw_value(&store.context(&id, None).await?),
            Self::AddContext(context_id, entry) => {
                to_raw_value(&store.add_context(ContextEntry { context_id, ..entry }).await?)
            }
            Self::RemoveContext(id, invocation_id) => to_raw_value(&store.remove_context(&id, &invocation_id).await?),
            Self::ClearContext((id,)) => to_raw_value(&store.clear_context(&id).await?),
            Self::Log((log,)) => to_raw_value(&store.put_log(*log).await?),
            Self::GetLogs((filter,)) => to_raw_value(&store.logs(filter.unwrap_or_default()).await?),
            Self::GetLog((id,)) => to_raw_value(&store.log(&id).await?),
            Self::Close(_) => to_raw_value(&store.close().await),
        }
        .map_err(AgentError::store)
    }
}
