use crate::listing::{by_name, newest, select, stamped};
use async_trait::async_trait;
use kit_agent::{
    records::{AgentSummary, ContextEntry, InvocationLog, LogFilter, Message, SessionSummary, StoredAgent},
    store::{Store, StoreResult},
};
use kit_util::time::Timestamp;
use parking_lot::Mutex;
use std::{
    cmp::Reverse,
    collections::{HashMap, VecDeque},
    time::Instant,
};

const MAX_LOGS: usize = 10_000;
/// Older logs lose what their model was sent, which is most of their size.
const WHOLE_LOGS: usize = 200;

struct Session {
    summary: SessionSummary,
    messages: Vec<Message>,
    /// Finer than the summary's milliseconds.
    touched: Instant,
}

#[derive(Default)]
struct Logs {
    in_order: VecDeque<String>,
    by_id: HashMap<String, InvocationLog>,
    /// The time of the last one that had to go.
    dropped_at: Option<String>,
}

#[derive(Default)]
pub struct MemoryStore {
    agents: Mutex<HashMap<String, StoredAgent>>,
    sessions: Mutex<HashMap<String, Session>>,
    states: Mutex<HashMap<String, HashMap<String, String>>>,
    contexts: Mutex<HashMap<String, Vec<ContextEntry>>>,
    logs: Mutex<Logs>,
}

#[async_trait]
impl Store for MemoryStore {
    async fn agent(&self, id: &str) -> StoreResult<Option<StoredAgent>> {
        Ok(self.agents.lock().get(id).cloned())
    }

    async fn agents(&self) -> StoreResult<Vec<AgentSummary>> {
        Ok(by_name(self.agents.lock().values().map(StoredAgent::summary)))
    }

    async fn put_agent(&self, agent: StoredAgent) -> StoreResult<()> {
        self.agents.lock().insert(agent.id.clone(), stamped(agent));
        Ok(())
    }

    async fn delete_agent(&self, id: &str) -> StoreResult<()> {
        self.agents.lock().remove(id);
        Ok(())
    }

    async fn messages(&self, id: &str, limit: Option<usize>) -> StoreResult<Vec<Message>> {
        Ok(self.sessions.lock().get(id).map(|session| newest(&session.messages, limit)).unwrap_or_default())
    }

    async fn append(&self, id: &str, messages: Vec<Message>, agent_id: Option<&str>) -> StoreResult<()> {
        let now = Timestamp::now().to_string();
        let mut sessions = self.sessions.lock();
        let session = sessions.entry(id.into()).or_insert_with(|| Session {
            summary: SessionSummary { session_id: id.into(), created_at: now.clone(), ..Default::default() },
            messages: Vec::new(),
            touched: Instant::now(),
        });
        session.messages.extend(messages);
        session.touched = Instant::now();
        let summary = &mut session.summary;
        summary.agent_id = summary.agent_id.take().or(agent_id.map(Into::into));
        (summary.message_count, summary.updated_at) = (session.messages.len() as u64, now);
        Ok(())
    }

    async fn delete_session(&self, id: &str) -> StoreResult<()> {
        self.sessions.lock().remove(id);
        self.states.lock().remove(id);
        Ok(())
    }

    async fn session_owner(&self, id: &str) -> StoreResult<Option<String>> {
        Ok(self.sessions.lock().get(id).and_then(|session| session.summary.agent_id.clone()))
    }

    async fn sessions(&self, agent_id: Option<&str>) -> StoreResult<Vec<SessionSummary>> {
        let sessions = self.sessions.lock();
        let is_wanted = |session: &&Session| agent_id.is_none() || session.summary.agent_id.as_deref() == agent_id;
        let mut found: Vec<_> = sessions.values().filter(is_wanted).collect();
        found.sort_by_key(|session| Reverse(session.touched));
        Ok(found.into_iter().map(|session| session.summary.clone()).collect())
    }

    async fn state(&self, session_id: &str, key: &str) -> StoreResult<Option<String>> {
        Ok(self.states.lock().get(session_id).and_then(|states| states.get(key).cloned()))
    }

    async fn put_state(&self, session_id: &str, key: &str, value: String) -> StoreResult<()> {
        self.states.lock().entry(session_id.into()).or_default().insert(key.into(), value);
        Ok(())
    }

    async fn delete_state(&self, session_id: &str, key: &str) -> StoreResult<bool> {
        Ok(self.states.lock().get_mut(session_id).and_then(|states| states.remove(key)).is_some())
    }

    async fn context(&self, id: &str, limit: Option<usize>) -> StoreResult<Vec<ContextEntry>> {
        Ok(self.contexts.lock().get(id).map(|entries| newest(entries, limit)).unwrap_or_default())
    }

    async fn add_context(&self, entry: ContextEntry) -> StoreResult<()> {
        self.contexts.lock().entry(entry.context_id.clone()).or_default().push(entry);
        Ok(())
    }

    async fn remove_context(&self, id: &str, invocation_id: &str) -> StoreResult<()> {
        if let Some(entries) = self.contexts.lock().get_mut(id) {
            entries.retain(|entry| entry.invocation_id != invocation_id);
        }
        Ok(())
    }

    async fn clear_context(&self, id: &str) -> StoreResult<()> {
        self.contexts.lock().remove(id);
        Ok(())
    }

    async fn put_log(&self, log: InvocationLog) -> StoreResult<()> {
        let Logs { in_order, by_id, dropped_at } = &mut *self.logs.lock();
        let id = log.id.clone();
        if by_id.insert(id.clone(), log).is_some() {
            in_order.retain(|older| *older != id);
        }
        in_order.push_back(id);
        if let Some(older) = in_order.iter().nth_back(WHOLE_LOGS).and_then(|id| by_id.get_mut(id)) {
            older.details.messages = None;
        }
        if in_order.len() > MAX_LOGS {
            *dropped_at = in_order.pop_front().and_then(|oldest| by_id.remove(&oldest)).map(|log| log.timestamp);
        }
        Ok(())
    }

    async fn logs(&self, filter: LogFilter) -> StoreResult<Vec<InvocationLog>> {
        let Logs { in_order, by_id, .. } = &*self.logs.lock();
        Ok(select(in_order.iter().rev().map(|id| &by_id[id]), &filter))
    }

    fn may_have_dropped(&self, filter: &LogFilter) -> bool {
        let dropped_at = self.logs.lock().dropped_at.as_ref().and_then(|time| time.parse::<Timestamp>().ok());
        let start_of = |id| self.sessions.lock().get(id)?.summary.created_at.parse::<Timestamp>().ok();
        dropped_at.is_some()
            && filter.since <= dropped_at
            && filter.session_id.as_ref().and_then(start_of) <= dropped_at
    }

    async fn log(&self, id: &str) -> StoreResult<Option<InvocationLog>> {
        Ok(self.logs.lock().by_id.get(id).cloned())
    }
}
