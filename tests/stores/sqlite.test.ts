import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SqliteStore } from "@agent-runner/store-sqlite";
import loadSqlite from "sql.js";
import { expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { runScript } from "../support/projects.ts";
import { agent, closing, message, storeFailure } from "./records.ts";
import { expectNewColumns, expectOldRows, versionOne } from "./version-1.ts";

const { Database } = await loadSqlite();
const VERSION_ONE = versionOne({ serial: "INTEGER PRIMARY KEY AUTOINCREMENT" });
const fileOf = (content) => join(tempFolder({ "agents.db": content }), "agents.db");
const databaseOf = (sql) => fileOf(new Database().run(sql).export());
const select = (path, sql) => new Database(readFileSync(path)).exec(sql)[0].values.flat();

test("a version 1 database is migrated once, with its rows", async () => {
  const path = databaseOf(VERSION_ONE);
  const store = new SqliteStore(path);
  await expectOldRows(store);
  await expectNewColumns(store);
  await store.close();

  const reopened = new SqliteStore(path);
  expect(await reopened.getMessages("old")).toHaveLength(3);
  await reopened.deleteSession("old");
  await reopened.close();
  expect(select(path, "SELECT max(version) FROM schema_version UNION ALL SELECT count(*) FROM messages")).toEqual([
    3, 0,
  ]);
});

test("an append that the database refuses halfway names the file and writes nothing", async () => {
  const store = closing(new SqliteStore(databaseOf(`${VERSION_ONE} CREATE UNIQUE INDEX once ON messages (content)`)));
  expect(await storeFailure(store.append("new", [message("fine"), message("asked")]))).toMatch(/agents\.db: .*UNIQUE/);
  expect(await store.getMessages("new")).toEqual([]);
  await expectOldRows(store);
});

test.each([
  [undefined, true],
  [false, false],
])("wal: %s", async (wal, hasLog) => {
  const path = join(tempFolder(), "new/folder/a?b#c %20.db");
  await closing(new SqliteStore({ path, wal })).putAgent(agent("a"));
  expect([existsSync(path), existsSync(`${path}-wal`)]).toEqual([true, hasLog]);
});

test("each :memory: store is its own, and none works once closed", async () => {
  const [one, other] = [new SqliteStore(":memory:"), closing(new SqliteStore({ path: ":memory:" }))];
  await one.putAgent(agent("a"));
  expect([await one.getAgent("a"), await other.getAgent("a")]).toMatchObject([agent("a"), null]);
  await Promise.all([one.close(), one.close()]);
  expect(await storeFailure(one.getAgent("a"))).toMatch(/closed/);
});

test.each([
  ["no path", () => ({}), /path/],
  ["a file that is no database", () => fileOf("Just some notes. ".repeat(50)), /agents\.db.*not a database/],
  ["a newer schema", () => databaseOf(`${VERSION_ONE} INSERT INTO schema_version VALUES (99)`), /version 99/],
])("%s is refused by the constructor", (_, options, expected) => {
  expect(() => new SqliteStore(options())).toThrow(expected);
});

test("a script that leaves its store open exits, with its writes kept", async () => {
  const path = join(tempFolder(), "agents.db");
  const script = `import { SqliteStore } from "@agent-runner/store-sqlite";
    new SqliteStore(process.env.DATABASE).putAgent(${JSON.stringify(agent("a"))});`;
  await runScript(import.meta.dirname, script, { DATABASE: path });
  expect(await closing(new SqliteStore(path)).getAgent("a")).toMatchObject(agent("a"));
});

test("`database` says what to do instead", () => {
  expect(() => closing(new SqliteStore(":memory:")).database).toThrow(/no `database`.*open the same file/);
});
