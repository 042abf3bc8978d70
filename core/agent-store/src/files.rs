use crate::{
    folder::{Folder, Record},
    listing::{by_name, select, stamped},
};
use async_trait::async_trait;
use kit_agent::{
    records::{AgentSummary, ContextEntry, InvocationLog, LogFilter, Message, SessionSummary, StoredAgent},
    store::{Store, StoreResult},
};
use kit_util::time::Timestamp;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use std::{cmp::Reverse, path::Path};

#[skip_serializing_none]
#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Session {
    session_id: String,
    agent_id: Option<String>,
    messages: Vec<Message>,
    #[serde(default)]
    created_at: String,
    #[serde(default)]
    updated_at: String,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Bucket {
    context_id: String,
    entries: Vec<ContextEntry>,
}

impl Record for StoredAgent {
    fn id(&self) -> &str {
        &self.id
    }
}

impl Record for Session {
    fn id(&self) -> &str {
        &self.session_id
    }
}

impl Record for Bucket {
    fn id(&self) -> &str {
        &self.context_id
    }
}

impl Record for InvocationLog {
    fn id(&self) -> &str {
        &self.id
    }
}

pub struct JsonFileStore {
    agents: Folder<StoredAgent>,
    sessions: Folder<Session>,
    contexts: Folder<Bucket>,
    logs: Folder<InvocationLog>,
}

impl JsonFileStore {
    pub fn new(root: &Path) -> Self {
        Self {
            agents: Folder::new(root.join("agents")),
            sessions: Folder::new(root.join("sessions")),
            contexts: Folder::new(root.join("context")),
            logs: Folder::new(root.join("logs")),
        }
    }
}

#[async_trait]
impl Store for JsonFileStore {
    async fn agent(&self, id: &str) -> StoreResult<Option<StoredAgent>> {
        self.agents.get(id).await
    }

    async fn agents(&self) -> StoreResult<Vec<AgentSummary>> {
        Ok(by_name(self.agents.all().await?.iter().map(StoredAgent::summary)))
    }

    async fn put_agent(&self, agent: StoredAgent) -> StoreResult<()> {
        self.agents.update(&agent.id.clone(), |_| Some(stamped(agent))).await
    }

    async fn delete_agent(&self, id: &str) -> StoreResult<()> {
        self.agents.update(id, |_| None).await
    }

    async fn messages(&self, id: &str, _: Option<usize>) -> StoreResult<Vec<Message>> {
        Ok(self.sessions.get(id).await?.unwrap_or_default().messages)
    }

    async fn append(&self, id: &str, messages: Vec<Message>, agent_id: Option<&str>) -> StoreResult<()> {
        let (session_id, agent_id) = (id.into(), agent_id.map(Into::into));
        let append = move |found: Option<Session>| {
            let updated_at = Timestamp::now().to_string();
            let mut session =
                found.unwrap_or(Session { session_id, created_at: updated_at.clone(), ..Session::default() });
            session.messages.extend(messages);
            Some(Session { agent_id: session.agent_id.or(agent_id), updated_at, ..session })
        };
        self.sessions.update(id, append).await
    }

    async fn delete_session(&self, id: &str) -> StoreResult<()> {
        self.sessions.update(id, |_| None).await
    }

    async fn sessions(&self, wanted: Option<&str>) -> StoreResult<Vec<SessionSummary>> {
        let mut sessions = self.sessions.all().await?;
        sessions.retain(|session| wanted.is_none() || session.agent_id.as_deref() == wanted);
        sessions.sort_by_cached_key(|session| Reverse(session.updated_at.parse::<Timestamp>().ok()));
        let summarise = |Session { session_id, agent_id, messages, created_at, updated_at }| SessionSummary {
            session_id,
            agent_id,
            message_count: messages.len() as u64,
            created_at,
            updated_at,
        };
        Ok(sessions.into_iter().map(summarise).collect())
    }

    async fn context(&self, id: &str, _: Option<usize>) -> StoreResult<Vec<ContextEntry>> {
        Ok(self.contexts.get(id).await?.map(|bucket| bucket.entries).unwrap_or_default())
    }

    async fn add_context(&self, entry: ContextEntry) -> StoreResult<()> {
        let id = entry.context_id.clone();
        let add = |found: Option<Bucket>| {
            let mut bucket = found.unwrap_or(Bucket { context_id: entry.context_id.clone(), entries: Vec::new() });
            bucket.entries.push(entry);
            Some(bucket)
        };
        self.contexts.update(&id, add).await
    }

    async fn remove_context(&self, id: &str, invocation_id: &str) -> StoreResult<()> {
        let invocation_id = invocation_id.to_owned();
        let remove = move |found: Option<Bucket>| {
            let mut bucket = found?;
            bucket.entries.retain(|entry| entry.invocation_id != invocation_id);
            (!bucket.entries.is_empty()).then_some(bucket)
        };
        self.contexts.update(id, remove).await
    }

    async fn clear_context(&self, id: &str) -> StoreResult<()> {
        self.contexts.update(id, |_| None).await
    }

    async fn put_log(&self, log: InvocationLog) -> StoreResult<()> {
        self.logs.update(&log.id.clone(), |_| Some(log)).await
    }

    async fn logs(&self, filter: LogFilter) -> StoreResult<Vec<InvocationLog>> {
        Ok(select(self.logs.all().await?.iter(), &filter))
    }

    async fn log(&self, id: &str) -> StoreResult<Option<InvocationLog>> {
        self.logs.get(id).await
    }
}
