//! The SQL stores' tables. A released migration is never edited.

/// `{p}` is the table prefix.
const MIGRATIONS: [&str; 3] = [
    "CREATE TABLE IF NOT EXISTS {p}agents (
        id TEXT PRIMARY KEY, name TEXT NOT NULL, description TEXT, version TEXT, definition {json} NOT NULL,
        created_at {time} NOT NULL, updated_at {time} NOT NULL);
    CREATE TABLE IF NOT EXISTS {p}sessions (
        id TEXT PRIMARY KEY, agent_id TEXT, created_at {time} NOT NULL, updated_at {time} NOT NULL);
    CREATE TABLE IF NOT EXISTS {p}messages (
        id {serial}, session_id TEXT NOT NULL REFERENCES {p}sessions (id) ON DELETE CASCADE, role TEXT NOT NULL,
        content TEXT NOT NULL, tool_calls {json}, tool_call_id TEXT, timestamp {time} NOT NULL);
    CREATE TABLE IF NOT EXISTS {p}context_entries (
        id {serial}, context_id TEXT NOT NULL, agent_id TEXT NOT NULL, invocation_id TEXT NOT NULL,
        content TEXT NOT NULL, created_at {time} NOT NULL);
    CREATE TABLE IF NOT EXISTS {p}invocation_logs (
        id TEXT PRIMARY KEY, agent_id TEXT NOT NULL, session_id TEXT, input TEXT NOT NULL, output TEXT NOT NULL,
        tool_calls {json} NOT NULL, prompt_tokens INTEGER NOT NULL, completion_tokens INTEGER NOT NULL,
        total_tokens INTEGER NOT NULL, duration INTEGER NOT NULL, model TEXT NOT NULL, error TEXT,
        timestamp {time} NOT NULL);
    CREATE INDEX IF NOT EXISTS {p}logs_by_agent ON {p}invocation_logs (agent_id);
    CREATE INDEX IF NOT EXISTS {p}logs_by_session ON {p}invocation_logs (session_id);
    CREATE INDEX IF NOT EXISTS {p}logs_by_time ON {p}invocation_logs (timestamp);",
    // The indexes give the newest rows of a long session or bucket without reading the rest.
    "ALTER TABLE {p}messages ADD COLUMN attachments {json};
    ALTER TABLE {p}invocation_logs ADD COLUMN usage_details {json};
    CREATE INDEX IF NOT EXISTS {p}messages_in_order ON {p}messages (session_id, id);
    CREATE INDEX IF NOT EXISTS {p}context_in_order ON {p}context_entries (context_id, id);",
    "ALTER TABLE {p}messages ADD COLUMN details {json};
    ALTER TABLE {p}invocation_logs ADD COLUMN details {json};
    CREATE TABLE IF NOT EXISTS {p}session_state (
        session_id TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (session_id, name));",
];

pub fn migrations(prefix: &str, is_postgres: bool) -> [String; MIGRATIONS.len()] {
    let (json, time, serial) = match is_postgres {
        true => ("JSONB", "TIMESTAMPTZ", "BIGSERIAL PRIMARY KEY"),
        false => ("TEXT", "TEXT", "INTEGER PRIMARY KEY AUTOINCREMENT"),
    };
    MIGRATIONS.map(|sql| {
        sql.replace("{json}", json).replace("{time}", time).replace("{serial}", serial).replace("{p}", prefix)
    })
}
