//! The tables.

/// A released migration is never edited. Times are milliseconds since 1970, and JSON is text, kept as written.
const MIGRATIONS: [&str; 4] = [
    "
    CREATE TABLE orchestrator_runs (
        seq {serial}, id TEXT NOT NULL UNIQUE, state TEXT NOT NULL, is_public_only BIGINT NOT NULL,
        total_jobs BIGINT NOT NULL, released_jobs BIGINT NOT NULL, completed_jobs BIGINT NOT NULL DEFAULT 0,
        failed_jobs BIGINT NOT NULL DEFAULT 0, timed_out_jobs BIGINT NOT NULL DEFAULT 0,
        created_at BIGINT NOT NULL, updated_at BIGINT NOT NULL, deadline BIGINT, completed_at BIGINT);
    CREATE INDEX orchestrator_runs_by_end ON orchestrator_runs (completed_at);
    CREATE TABLE orchestrator_tags (
        run BIGINT NOT NULL REFERENCES orchestrator_runs (seq) ON DELETE CASCADE, tag TEXT NOT NULL,
        PRIMARY KEY (run, tag));
    CREATE TABLE orchestrator_jobs (
        run BIGINT NOT NULL REFERENCES orchestrator_runs (seq) ON DELETE CASCADE, position BIGINT NOT NULL,
        id TEXT NOT NULL, lane TEXT NOT NULL, region TEXT, base_url TEXT, state TEXT NOT NULL DEFAULT 'queued',
        attempts BIGINT NOT NULL DEFAULT 0, started_at BIGINT, completed_at BIGINT, error TEXT,
        names TEXT NOT NULL, entries TEXT NOT NULL, results TEXT, PRIMARY KEY (run, position));
    CREATE INDEX orchestrator_jobs_unfinished ON orchestrator_jobs (lane) WHERE completed_at IS NULL;
    CREATE TABLE orchestrator_partial_results (
        run BIGINT NOT NULL REFERENCES orchestrator_runs (seq) ON DELETE CASCADE, position BIGINT NOT NULL,
        entry BIGINT NOT NULL, result TEXT NOT NULL, PRIMARY KEY (run, position, entry));",
    "
    ALTER TABLE orchestrator_runs ADD COLUMN stranger_bytes BIGINT;
    CREATE INDEX orchestrator_runs_of_strangers ON orchestrator_runs (completed_at, stranger_bytes, total_jobs)
        WHERE stranger_bytes IS NOT NULL;",
    "CREATE INDEX orchestrator_tags_by_name ON orchestrator_tags (tag, run);",
    // A run's `monitor` is empty if it was submitted, and its `verdict` until it has been reviewed.
    "
    ALTER TABLE orchestrator_runs ADD COLUMN retries BIGINT;
    ALTER TABLE orchestrator_runs ADD COLUMN is_traced BIGINT;
    ALTER TABLE orchestrator_runs ADD COLUMN runner_timeout BIGINT;
    ALTER TABLE orchestrator_runs ADD COLUMN monitor TEXT NOT NULL DEFAULT '';
    ALTER TABLE orchestrator_runs ADD COLUMN tick BIGINT;
    ALTER TABLE orchestrator_runs ADD COLUMN verdict TEXT NOT NULL DEFAULT '';
    ALTER TABLE orchestrator_runs ADD COLUMN digest TEXT;
    CREATE INDEX orchestrator_runs_by_monitor ON orchestrator_runs (monitor, seq);
    CREATE INDEX orchestrator_runs_by_verdict ON orchestrator_runs (verdict, seq);
    CREATE INDEX orchestrator_runs_by_start ON orchestrator_runs (created_at, seq);
    CREATE TABLE orchestrator_checks (
        run BIGINT NOT NULL REFERENCES orchestrator_runs (seq) ON DELETE CASCADE, name TEXT NOT NULL,
        PRIMARY KEY (run, name)) {clustered};
    CREATE INDEX orchestrator_checks_by_name ON orchestrator_checks (name, run);
    CREATE TABLE orchestrator_monitors (
        name TEXT PRIMARY KEY, added_at BIGINT NOT NULL, tick BIGINT NOT NULL, run BIGINT, muted_until BIGINT,
        standing TEXT);
    CREATE TABLE orchestrator_results (
        monitor TEXT NOT NULL, at BIGINT NOT NULL, region TEXT NOT NULL, state TEXT NOT NULL, runner TEXT NOT NULL,
        url TEXT, duration_ms BIGINT NOT NULL, attempts BIGINT NOT NULL, message TEXT, run BIGINT NOT NULL,
        PRIMARY KEY (monitor, at, region)) {clustered};
    CREATE TABLE orchestrator_summaries (
        monitor TEXT NOT NULL, span BIGINT NOT NULL, at BIGINT NOT NULL, summary TEXT NOT NULL,
        PRIMARY KEY (monitor, span, at)) {clustered};
    CREATE TABLE orchestrator_incidents (
        seq {serial}, id TEXT NOT NULL UNIQUE, monitor TEXT NOT NULL, kind TEXT NOT NULL, regions TEXT NOT NULL,
        message TEXT NOT NULL, opened_at BIGINT NOT NULL, closed_at BIGINT, run BIGINT NOT NULL);
    CREATE INDEX orchestrator_incidents_by_monitor ON orchestrator_incidents (monitor, seq);
    CREATE TABLE orchestrator_alerts (
        seq {serial}, channel TEXT NOT NULL, monitor TEXT NOT NULL, body TEXT NOT NULL, created_at BIGINT NOT NULL,
        due_at BIGINT NOT NULL, attempts BIGINT NOT NULL DEFAULT 0, error TEXT);
    CREATE INDEX orchestrator_alerts_in_order ON orchestrator_alerts (channel, monitor, seq);",
];

pub fn migrations(is_postgres: bool) -> [String; MIGRATIONS.len()] {
    let (serial, clustered) = if is_postgres {
        ("BIGSERIAL PRIMARY KEY", "")
    } else {
        ("INTEGER PRIMARY KEY AUTOINCREMENT", "WITHOUT ROWID")
    };
    MIGRATIONS.map(|sql| sql.replace("{serial}", serial).replace("{clustered}", clustered))
}
