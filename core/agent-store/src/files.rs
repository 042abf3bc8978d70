use crate::{
    folder::{Folder, Record},
    listing::{by_name, select, stamped},
    lists::{List, Lists},
    states::States,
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

impl List for Session {
    type Item = Message;

    fn items(&mut self) -> &mut Vec<Message> {
        &mut self.messages
    }
}

impl List for Bucket {
    type Item = ContextEntry;

    fn items(&mut self) -> &mut Vec<ContextEntry> {
        &mut self.entries
    }
}

impl Record for InvocationLog {
    fn id(&self) -> &str {
        &self.id
    }
}

pub struct JsonFileStore {
    agents: Folder<StoredAgent>,
    sessions: Lists<Session>,
    states: States,
    contexts: Lists<Bucket>,
    logs: Folder<InvocationLog>,
}

impl JsonFileStore {
    pub fn new(root: &Path) -> Self {
        Self {
            agents: Folder::new(root.join("agents")),
            sessions: Lists::new(root.join("sessions")),
            states: States::new(root.join("state")),
            contexts: Lists::new(root.join("context")),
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

    async fn messages(&self, id: &str, limit: Option<usize>) -> StoreResult<Vec<Message>> {
        self.sessions.items(id, limit).await
    }

    async fn append(&self, id: &str, messages: Vec<Message>, agent_id: Option<&str>) -> StoreResult<()> {
        let agent_id = agent_id.map(Into::into);
        let stamp = move |session: &mut Session| {
            session.updated_at = Timestamp::now().to_string();
            session.agent_id = session.agent_id.take().or(agent_id);
            if session.created_at.is_empty() {
                session.created_at.clone_from(&session.updated_at);
            }
        };
        self.sessions.append(Session { session_id: id.into(), ..Session::default() }, messages, stamp).await
    }

    async fn delete_session(&self, id: &str) -> StoreResult<()> {
        self.states.clear(id).await?;
        self.sessions.folder.update(id, |_| None).await
    }

    async fn sessions(&self, wanted: Option<&str>) -> StoreResult<Vec<SessionSummary>> {
        let mut sessions = self.sessions.folder.all().await?;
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

    async fn state(&self, session_id: &str, key: &str) -> StoreResult<Option<String>> {
        self.states.get(session_id, key).await
    }

    async fn put_state(&self, session_id: &str, key: &str, value: String) -> StoreResult<()> {
        self.states.set(session_id, key, Some(value)).await.map(drop)
    }

    async fn delete_state(&self, session_id: &str, key: &str) -> StoreResult<bool> {
        self.states.set(session_id, key, None).await
    }

    async fn context(&self, id: &str, limit: Option<usize>) -> StoreResult<Vec<ContextEntry>> {
        self.contexts.items(id, limit).await
    }

    async fn add_context(&self, entry: ContextEntry) -> StoreResult<()> {
        let empty = Bucket { context_id: entry.context_id.clone(), entries: Vec::new() };
        self.contexts.append(empty, vec![entry], |_| {}).await
    }

    async fn remove_context(&self, id: &str, invocation_id: &str) -> StoreResult<()> {
        let invocation_id = invocation_id.to_owned();
        let remove = move |found: Option<Bucket>| {
            let mut bucket = found?;
            bucket.entries.retain(|entry| entry.invocation_id != invocation_id);
            (!bucket.entries.is_empty()).then_some(bucket)
        };
        self.contexts.folder.update(id, remove).await
    }

    async fn clear_context(&self, id: &str) -> StoreResult<()> {
        self.contexts.folder.update(id, |_| None).await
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
