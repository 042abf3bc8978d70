"""Gives a SQLite store the history of monitors that ran each minute in three regions. Usage: STORE MONITORS RESULTS"""

import json
import sqlite3
import sys
import time

store, monitors, results = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000
REGIONS = ["ap", "eu", "us"]
ticks, now = results // monitors // len(REGIONS), int(time.time() * 1000)
start = now - ticks * MINUTE
histogram = {bin: 4 for bin in range(135, 153)}
summary = json.dumps({"up": 60, "regions": dict.fromkeys(REGIONS, histogram)}, separators=(",", ":"))
digest = json.dumps({"summary": {"total": 3, "passed": 3, "failed": 0, "errored": 0}, "checks": ["noop"]})
standing = json.dumps({"state": "up", "recent": ["up"] * 40})


def numbers(name, count):
    return f"CREATE TEMP TABLE {name} AS WITH n(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM n WHERE n + 1 < {count}) SELECT n FROM n;"


def summaries(span, count, which="1"):
    return f"""INSERT OR IGNORE INTO orchestrator_summaries
        SELECT name, {span}, {now - now % span} - ({count - 1} - n) * {span}, '{summary}'
        FROM named CROSS JOIN hours WHERE n < {count} AND {which};"""


# Jobs are left out: only a run's own page reads them, by their key. One monitor has all 400 days of summaries.
sqlite3.connect(store).executescript(f"""
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -1000000;
    {numbers("ticks", ticks)} {numbers("monitors", monitors)} {numbers("hours", 400 * 24)}
    CREATE TEMP TABLE named AS SELECT n AS number, 'm' || n AS name FROM monitors ORDER BY name;
    INSERT INTO orchestrator_monitors (name, added_at, tick, standing) SELECT name, 0, {now}, '{standing}' FROM named;
    INSERT INTO orchestrator_runs (id, state, is_public_only, total_jobs, released_jobs, completed_jobs, created_at,
            updated_at, completed_at, monitor, verdict, digest)
        SELECT printf('run_%036d', seq), 'completed', 0, 3, 3, 3, at, at, at, name, iif(seq % 997, 'pass', 'fail'), '{digest}'
        FROM (SELECT ticks.n * {monitors} + monitors.n AS seq, {start} + ticks.n * {MINUTE} AS at, 'm' || monitors.n AS name
            FROM ticks CROSS JOIN monitors);
    INSERT INTO orchestrator_checks SELECT seq, 'noop' FROM orchestrator_runs ORDER BY seq;
    INSERT INTO orchestrator_results
        SELECT name, {start} + n * {MINUTE}, value, 'up', 'noop', NULL, 300, 1, NULL, n * {monitors} + number + 1
        FROM named CROSS JOIN ticks CROSS JOIN json_each('{json.dumps(REGIONS)}');
    {summaries(HOUR, ticks // 60 + 1)} {summaries(DAY, ticks // 1440 + 1)}
    {summaries(HOUR, 400 * 24, "name = 'm7'")} {summaries(DAY, 400, "name = 'm7'")}
""")
