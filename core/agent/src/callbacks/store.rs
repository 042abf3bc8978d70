use super::request::Request;
use crate::{
    AgentError,
    records::{AgentSummary, ContextEntry, InvocationLog, LogFilter, Message, SessionSummary, StoredAgent},
    store::{Store, StoreCall, StoreResult, Writer},
};
use async_trait::async_trait;
use kit_host::Host;
use serde::de::{DeserializeOwned, IgnoredAny};

impl StoreCall {
    async fn read<T: DeserializeOwned>(self, host: &Host) -> StoreResult<T> {
        host.call(&Request::Store { call: self.into() }).await.map_err(|thrown| AgentError::StoreError {
            message: format!("The store failed: {thrown}"),
            cause: Some(Box::new(thrown.into())),
        })
    }

    async fn write(self, host: &Host) -> StoreResult<()> {
        self.read::<IgnoredAny>(host).await.map(drop)
    }
}

#[async_trait]
impl Store for Host {
    async fn agent(&self, id: &str) -> StoreResult<Option<StoredAgent>> {
        StoreCall::GetAgent((id.into(),)).read(self).await
    }

    async fn agents(&self) -> StoreResult<Vec<AgentSummary>> {
        StoreCall::ListAgents([]).read(self).await
    }

    async fn put_agent(&self, agent: StoredAgent) -> StoreResult<()> {
        StoreCall::PutAgent((agent,)).write(self).await
    }

    async fn delete_agent(&self, id: &str) -> StoreResult<()> {
        StoreCall::DeleteAgent((id.into(),)).write(self).await
    }

    async fn messages(&self, id: &str, _: Option<usize>) -> StoreResult<Vec<Message>> {
        StoreCall::GetMessages((id.into(),)).read(self).await
    }

    async fn append(&self, id: &str, messages: Vec<Message>, agent_id: Option<&str>) -> StoreResult<()> {
        StoreCall::Append(id.into(), messages, Some(Writer { agent_id: agent_id.map(Into::into) })).write(self).await
    }

    async fn delete_session(&self, id: &str) -> StoreResult<()> {
        StoreCall::DeleteSession((id.into(),)).write(self).await
    }

    async fn sessions(&self, agent_id: Option<&str>) -> StoreResult<Vec<SessionSummary>> {
        StoreCall::ListSessions((agent_id.map(Into::into),)).read(self).await
    }

    async fn state(&self, session_id: &str, key: &str) -> StoreResult<Option<String>> {
        StoreCall::GetState(session_id.into(), key.into()).read(self).await
    }

    async fn put_state(&self, session_id: &str, key: &str, value: String) -> StoreResult<()> {
        StoreCall::PutState(session_id.into(), key.into(), value).write(self).await
    }

    async fn delete_state(&self, session_id: &str, key: &str) -> StoreResult<bool> {
        StoreCall::DeleteState(session_id.into(), key.into()).read(self).await
    }

    async fn context(&self, id: &str, _: Option<usize>) -> StoreResult<Vec<ContextEntry>> {
        StoreCall::GetContext((id.into(),)).read(self).await
    }

    async fn add_context(&self, entry: ContextEntry) -> StoreResult<()> {
        StoreCall::AddContext(entry.context_id.clone(), entry).write(self).await
    }

    async fn remove_context(&self, id: &str, invocation_id: &str) -> StoreResult<()> {
        StoreCall::RemoveContext(id.into(), invocation_id.into()).write(self).await
    }

    async fn clear_context(&self, id: &str) -> StoreResult<()> {
        StoreCall::ClearContext((id.into(),)).write(self).await
    }

    async fn put_log(&self, log: InvocationLog) -> StoreResult<()> {
        StoreCall::Log((log.into(),)).write(self).await
    }

    async fn logs(&self, filter: LogFilter) -> StoreResult<Vec<InvocationLog>> {
        StoreCall::GetLogs((Some(filter),)).read(self).await
    }

    async fn log(&self, id: &str) -> StoreResult<Option<InvocationLog>> {
        StoreCall::GetLog((id.into(),)).read(self).await
    }
}
