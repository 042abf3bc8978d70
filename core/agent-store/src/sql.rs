//! One store for SQLite and PostgreSQL.
//!
//! Columns newer than schema version 1 are written only when there is something for them, so that a
//! database whose owner skips migrations serves everything else.

use crate::{
    listing::{by_name, stamped},
    schema::migrations,
};
use async_trait::async_trait;
use kit_agent::{
    AgentError,
    records::{
        AgentSummary, ContextEntry, InvocationLog, LogFilter, Message, MessageDetails, SessionSummary, StoredAgent,
        TokenUsage,
    },
    store::{Store, StoreResult},
};
use kit_sql::{Database, Param, Row, Statement, detached};
use kit_util::{json, time::Timestamp};
use serde_json::Value;
use tokio::sync::OnceCell;

/// Postgres cuts names at 63 bytes, and ours add up to 25.
const MAX_PREFIX: usize = 38;

pub struct SqlStore {
    database: Database,
    /// For errors. A URL is left out, as it may hold a password.
    place: String,
    prefix: String,
    schema: OnceCell<()>,
    has_details: OnceCell<bool>,
}

fn fault(place: &str, error: kit_sql::Error) -> AgentError {
    AgentError::store(format!("{place}: {error}"))
}

impl SqlStore {
    pub async fn sqlite(path: &str, wal: bool) -> StoreResult<Self> {
        let database = Database::sqlite(path, wal).await.map_err(|error| fault(path, error))?;
        let store = Self {
            database,
            place: path.into(),
            prefix: String::new(),
            schema: OnceCell::new(),
            has_details: true.into(),
        };
        store.ready().await?;
        Ok(store)
    }

    pub fn postgres(url: &str, prefix: String, skip_migration: bool) -> StoreResult<Self> {
        let is_plain = prefix.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_plain || prefix.starts_with(|c: char| c.is_ascii_digit()) || prefix.len() > MAX_PREFIX {
            let rule = format!("up to {MAX_PREFIX} letters, digits and underscores, not starting with a digit");
            return Err(AgentError::invalid(format!("`tablePrefix` must be a plain identifier: {rule}")));
        }
        let database = Database::postgres(url).map_err(AgentError::invalid)?;
        Ok(Self {
            database,
            place: "PostgreSQL".into(),
            prefix,
            schema: OnceCell::new_with(skip_migration.then_some(())),
            has_details: OnceCell::new_with((!skip_migration).then_some(true)),
        })
    }

    async fn ready(&self) -> StoreResult<&Database> {
        let migrate = || {
            let (database, prefix) = (self.database.clone(), self.prefix.clone());
            detached(async move {
                let mut transaction = database.begin().await?;
                let table = format!("{prefix}schema_version");
                transaction.migrate(&table, &migrations(&prefix, database.is_postgres())).await?;
                transaction.commit().await
            })
        };
        self.schema.get_or_try_init(migrate).await.map_err(|error| fault(&self.place, error))?;
        Ok(&self.database)
    }

    /// Whether the database has schema version 3. Nearly every log has something for that.
    async fn has_details(&self) -> StoreResult<bool> {
        let select = self.sql("SELECT to_regclass('{p}session_state')::text AS found");
        let look =
            || async { Ok(self.read(select, |row| Ok(row.optional_text("found"))).await?.pop().flatten().is_some()) };
        self.has_details.get_or_try_init(look).await.copied()
    }

    /// `{p}` is the table prefix.
    fn sql(&self, text: &str) -> Statement {
        Statement::new(text.replace("{p}", &self.prefix))
    }

    fn insert<'a>(&self, table: &str, columns: impl IntoIterator<Item = (&'a str, Param)>) -> Statement {
        Statement::insert(&format!("{}{table}", self.prefix), columns)
    }

    async fn read<T>(&self, statement: Statement, convert: fn(&Row) -> kit_sql::Result<T>) -> StoreResult<Vec<T>> {
        let rows = self.ready().await?.query(statement).await;
        rows.and_then(|rows| rows.iter().map(convert).collect()).map_err(|error| fault(&self.place, error))
    }

    async fn write(&self, statement: Statement) -> StoreResult<()> {
        self.read(statement, |_| Ok(())).await.map(drop)
    }

    async fn newest<T>(
        &self,
        select: Statement,
        limit: Option<usize>,
        convert: fn(&Row) -> kit_sql::Result<T>,
    ) -> StoreResult<Vec<T>> {
        let select = select.append(" ORDER BY id DESC LIMIT $?", limit.unwrap_or(usize::MAX) as u64);
        Ok(self.read(select, convert).await?.into_iter().rev().collect())
    }
}

fn message_of(row: &Row) -> kit_sql::Result<Message> {
    Ok(Message {
        role: json::decode(Value::from(row.text("role"))).map_err(kit_sql::Error::other)?,
        content: row.text("content"),
        timestamp: row.text("timestamp"),
        tool_calls: row.json("tool_calls")?,
        tool_call_id: row.optional_text("tool_call_id"),
        attachments: row.json("attachments")?,
        details: row.json("details")?.unwrap_or_default(),
    })
}

fn log_of(row: &Row) -> kit_sql::Result<InvocationLog> {
    Ok(InvocationLog {
        id: row.text("id"),
        agent_id: row.text("agent_id"),
        session_id: row.optional_text("session_id"),
        input: row.text("input"),
        output: row.text("output"),
        tool_calls: row.json("tool_calls")?.unwrap_or_default(),
        usage: TokenUsage {
            prompt_tokens: row.count("prompt_tokens"),
            completion_tokens: row.count("completion_tokens"),
            total_tokens: row.count("total_tokens"),
            ..row.json("usage_details")?.unwrap_or_default()
        },
        duration: row.count("duration"),
        model: row.text("model"),
        error: row.optional_text("error"),
        details: row.json("details")?.unwrap_or_default(),
        timestamp: row.text("timestamp"),
    })
}

#[async_trait]
impl Store for SqlStore {
    async fn agent(&self, id: &str) -> StoreResult<Option<StoredAgent>> {
        let select = self.sql("SELECT definition FROM {p}agents WHERE id = $1").bind(id);
        Ok(self.read(select, |row| row.json("definition")).await?.pop().flatten())
    }

    async fn agents(&self) -> StoreResult<Vec<AgentSummary>> {
        let summary = |row: &Row| {
            Ok(AgentSummary {
                id: row.text("id"),
                name: row.text("name"),
                description: row.optional_text("description"),
            })
        };
        Ok(by_name(self.read(self.sql("SELECT id, name, description FROM {p}agents"), summary).await?.into_iter()))
    }

    async fn put_agent(&self, agent: StoredAgent) -> StoreResult<()> {
        let (agent, now) = (stamped(agent), Timestamp::now());
        let columns = [
            ("id", agent.id.as_str().into()),
            ("name", agent.text("name").unwrap_or_default().into()),
            ("description", agent.text("description").into()),
            ("version", agent.text("version").into()),
            ("definition", Param::json(Some(&agent))),
            ("created_at", Param::time(agent.text("createdAt").and_then(|it| it.parse().ok()).unwrap_or(now))),
            ("updated_at", Param::time(now)),
        ];
        let upsert = " ON CONFLICT (id) DO UPDATE SET name = excluded.name, description = excluded.description,
            version = excluded.version, definition = excluded.definition, updated_at = excluded.updated_at";
        self.write(self.insert("agents", columns).then(upsert)).await
    }

    async fn delete_agent(&self, id: &str) -> StoreResult<()> {
        self.write(self.sql("DELETE FROM {p}agents WHERE id = $1").bind(id)).await
    }

    async fn messages(&self, id: &str, limit: Option<usize>) -> StoreResult<Vec<Message>> {
        self.newest(self.sql("SELECT * FROM {p}messages WHERE session_id = $1").bind(id), limit, message_of).await
    }

    async fn append(&self, id: &str, messages: Vec<Message>, agent_id: Option<&str>) -> StoreResult<()> {
        // Written first, the session's row keeps other appends out until this one commits.
        let session = self.sql(
            "INSERT INTO {p}sessions (id, agent_id, created_at, updated_at) VALUES ($1, $2, $3, $3) ON CONFLICT (id)
            DO UPDATE SET updated_at = $3, agent_id = coalesce({p}sessions.agent_id, $2)",
        );
        let session = session.bind(id).bind(agent_id).bind(Param::time(Timestamp::now()));
        let has_details = self.has_details().await?;
        let rows = messages.into_iter().map(|message| {
            let columns = [
                ("session_id", id.into()),
                ("role", message.role.as_str().into()),
                ("content", message.content.into()),
                ("tool_calls", Param::json(message.tool_calls.as_ref())),
                ("tool_call_id", Param::Text(message.tool_call_id)),
                ("timestamp", Param::Time(message.timestamp)),
            ];
            let attachments = message.attachments.map(|all| ("attachments", Param::json(Some(&all))));
            let details = Some(message.details).filter(|it| has_details && *it != MessageDetails::default());
            let details = details.map(|details| ("details", Param::json(Some(&details))));
            self.insert("messages", columns.into_iter().chain(attachments).chain(details))
        });
        let statements = [session].into_iter().chain(rows).collect();
        self.ready().await?.atomically(statements).await.map_err(|error| fault(&self.place, error))
    }

    async fn delete_session(&self, id: &str) -> StoreResult<()> {
        if self.has_details().await? {
            self.write(self.sql("DELETE FROM {p}session_state WHERE session_id = $1").bind(id)).await?;
        }
        self.write(self.sql("DELETE FROM {p}sessions WHERE id = $1").bind(id)).await
    }

    async fn session_owner(&self, id: &str) -> StoreResult<Option<String>> {
        let select = self.sql("SELECT agent_id FROM {p}sessions WHERE id = $1").bind(id);
        Ok(self.read(select, |row| Ok(row.optional_text("agent_id"))).await?.pop().flatten())
    }

    async fn sessions(&self, agent_id: Option<&str>) -> StoreResult<Vec<SessionSummary>> {
        let select = self.sql(
            "SELECT s.id, s.agent_id, s.created_at, s.updated_at, count(m.id) AS total
            FROM {p}sessions s LEFT JOIN {p}messages m ON m.session_id = s.id
            WHERE $1 IS NULL OR s.agent_id = $1 GROUP BY s.id ORDER BY s.updated_at DESC, max(m.id) DESC",
        );
        let summary = |row: &Row| {
            Ok(SessionSummary {
                session_id: row.text("id"),
                agent_id: row.optional_text("agent_id"),
                message_count: row.count("total"),
                created_at: row.text("created_at"),
                updated_at: row.text("updated_at"),
            })
        };
        self.read(select.bind(agent_id), summary).await
    }

    async fn state(&self, session_id: &str, key: &str) -> StoreResult<Option<String>> {
        let select = self.sql("SELECT value FROM {p}session_state WHERE session_id = $1 AND name = $2");
        Ok(self.read(select.bind(session_id).bind(key), |row| Ok(row.text("value"))).await?.pop())
    }

    async fn put_state(&self, session_id: &str, key: &str, value: String) -> StoreResult<()> {
        let columns = [("session_id", session_id.into()), ("name", key.into()), ("value", value.into())];
        let upsert = " ON CONFLICT (session_id, name) DO UPDATE SET value = excluded.value";
        self.write(self.insert("session_state", columns).then(upsert)).await
    }

    async fn delete_state(&self, session_id: &str, key: &str) -> StoreResult<bool> {
        let delete = self.sql("DELETE FROM {p}session_state WHERE session_id = $1 AND name = $2 RETURNING name");
        Ok(!self.read(delete.bind(session_id).bind(key), |_| Ok(())).await?.is_empty())
    }

    async fn context(&self, id: &str, limit: Option<usize>) -> StoreResult<Vec<ContextEntry>> {
        let entry = |row: &Row| {
            Ok(ContextEntry {
                context_id: row.text("context_id"),
                agent_id: row.text("agent_id"),
                invocation_id: row.text("invocation_id"),
                content: row.text("content"),
                created_at: row.text("created_at"),
            })
        };
        self.newest(self.sql("SELECT * FROM {p}context_entries WHERE context_id = $1").bind(id), limit, entry).await
    }

    async fn add_context(&self, entry: ContextEntry) -> StoreResult<()> {
        let columns = [
            ("context_id", entry.context_id.into()),
            ("agent_id", entry.agent_id.into()),
            ("invocation_id", entry.invocation_id.into()),
            ("content", entry.content.into()),
            ("created_at", Param::Time(entry.created_at)),
        ];
        self.write(self.insert("context_entries", columns)).await
    }

    async fn remove_context(&self, id: &str, invocation_id: &str) -> StoreResult<()> {
        let delete = self.sql("DELETE FROM {p}context_entries WHERE context_id = $1 AND invocation_id = $2");
        self.write(delete.bind(id).bind(invocation_id)).await
    }

    async fn clear_context(&self, id: &str) -> StoreResult<()> {
        self.write(self.sql("DELETE FROM {p}context_entries WHERE context_id = $1").bind(id)).await
    }

    async fn put_log(&self, log: InvocationLog) -> StoreResult<()> {
        let usage = log.usage;
        let mut columns = vec![
            ("id", log.id.into()),
            ("agent_id", log.agent_id.into()),
            ("session_id", Param::Text(log.session_id)),
            ("input", log.input.into()),
            ("output", log.output.into()),
            ("tool_calls", Param::json(Some(&log.tool_calls))),
            ("prompt_tokens", usage.prompt_tokens.into()),
            ("completion_tokens", usage.completion_tokens.into()),
            ("total_tokens", usage.total_tokens.into()),
            ("duration", log.duration.into()),
            ("model", log.model.into()),
            ("error", Param::Text(log.error)),
            ("timestamp", Param::Time(log.timestamp)),
        ];
        if usage.cached_tokens.or(usage.cache_write_tokens).or(usage.reasoning_tokens).is_some() {
            columns.push(("usage_details", Param::json(Some(&usage))));
        }
        if self.has_details().await? {
            columns.push(("details", Param::json(Some(&log.details))));
        }
        let changes: Vec<_> = columns[1..].iter().map(|(name, _)| format!("{name} = excluded.{name}")).collect();
        let upsert = format!(" ON CONFLICT (id) DO UPDATE SET {}", changes.join(", "));
        self.write(self.insert("invocation_logs", columns).then(&upsert)).await
    }

    async fn logs(&self, filter: LogFilter) -> StoreResult<Vec<InvocationLog>> {
        let conditions = [
            (" AND agent_id = $?", filter.agent_id.map(Param::from)),
            (" AND session_id = $?", filter.session_id.map(Param::from)),
            (" AND timestamp >= $?", filter.since.map(Param::time)),
        ];
        let mut select = self.sql("SELECT * FROM {p}invocation_logs WHERE 1 = 1");
        for (condition, value) in conditions.into_iter().filter_map(|(condition, value)| Some((condition, value?))) {
            select = select.append(condition, value);
        }
        let position = if self.database.is_postgres() { "ctid" } else { "rowid" };
        let select = select
            .append(&format!(" ORDER BY timestamp DESC, {position} DESC LIMIT $?"), filter.limit.unwrap_or(u64::MAX))
            .append(" OFFSET $?", filter.offset.unwrap_or(0));
        self.read(select, log_of).await
    }

    async fn log(&self, id: &str) -> StoreResult<Option<InvocationLog>> {
        Ok(self.read(self.sql("SELECT * FROM {p}invocation_logs WHERE id = $1").bind(id), log_of).await?.pop())
    }

    async fn close(&self) {
        self.database.close().await;
    }
}
