// A database of schema version 1, as a user who moves to these stores may have it.
import { expect } from "vitest";
import { agent, at, CALL, entry, log, message, PICTURE } from "./records.ts";

export function versionOne({ prefix: p = "", json = "TEXT", time = "TEXT", serial }) {
  const [now, calls] = [`'${at(0)}'`, `'${JSON.stringify([CALL])}'`];
  return `
    CREATE TABLE ${p}schema_version (version INTEGER PRIMARY KEY);
    CREATE TABLE ${p}agents (id TEXT PRIMARY KEY, name TEXT NOT NULL, description TEXT, version TEXT,
      definition ${json} NOT NULL, created_at ${time} NOT NULL, updated_at ${time} NOT NULL);
    CREATE TABLE ${p}sessions (id TEXT PRIMARY KEY, agent_id TEXT, created_at ${time}, updated_at ${time});
    CREATE TABLE ${p}messages (id ${serial}, session_id TEXT NOT NULL REFERENCES ${p}sessions ON DELETE CASCADE,
      role TEXT NOT NULL, content TEXT NOT NULL, tool_calls ${json}, tool_call_id TEXT, timestamp ${time} NOT NULL);
    CREATE INDEX their_index ON ${p}messages (session_id);
    CREATE TABLE ${p}context_entries (id ${serial}, context_id TEXT, agent_id TEXT, invocation_id TEXT, content TEXT,
      created_at ${time});
    CREATE TABLE ${p}invocation_logs (id TEXT PRIMARY KEY, agent_id TEXT, session_id TEXT, input TEXT, output TEXT,
      tool_calls ${json}, prompt_tokens INTEGER, completion_tokens INTEGER, total_tokens INTEGER, duration INTEGER,
      model TEXT, error TEXT, timestamp ${time});
    INSERT INTO ${p}schema_version VALUES (1);
    INSERT INTO ${p}agents VALUES ('old', 'Clerk', NULL, NULL, '${JSON.stringify(agent("old"))}', ${now}, ${now});
    INSERT INTO ${p}sessions VALUES ('old', NULL, ${now}, ${now});
    INSERT INTO ${p}messages (session_id, role, content, tool_calls, timestamp)
      VALUES ('old', 'user', 'asked', NULL, ${now}), ('old', 'assistant', 'answered', ${calls}, ${now});
    INSERT INTO ${p}context_entries (context_id, agent_id, invocation_id, content, created_at)
      VALUES ('old', 'clerk', 'inv_1', 'noted', ${now});
    INSERT INTO ${p}invocation_logs
      VALUES ('old', 'clerk', NULL, 'in', 'out', '[]', 5, 2, 7, 12, 'openai/small', NULL, ${now});`;
}

export async function expectOldRows(store) {
  expect(await store.getAgent("old")).toStrictEqual(agent("old"));
  expect(await store.listSessions()).toStrictEqual([
    { sessionId: "old", messageCount: 2, createdAt: at(0), updatedAt: at(0) },
  ]);
  expect(await store.getMessages("old")).toStrictEqual([
    message("asked"),
    message("answered", { role: "assistant", toolCalls: [CALL] }),
  ]);
  expect(await store.getContext("old")).toStrictEqual([entry("old", "noted")]);
  expect(await store.getLogs()).toStrictEqual([log("old")]);
}

export async function expectNewColumns(store) {
  const withPicture = message("see", { attachments: [PICTURE] });
  const withCache = log("new", { usage: { ...log().usage, cachedTokens: 4 } });
  await Promise.all([store.append("old", [withPicture]), store.log(withCache)]);
  expect([(await store.getMessages("old"))[2], await store.getLog("new")]).toEqual([withPicture, withCache]);
}
