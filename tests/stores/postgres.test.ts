import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ValidationError } from "@agent-runner/core";
import { PostgresStore } from "@agent-runner/store-postgres";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { hasPostgres, query, startPostgres } from "../support/postgres.mjs";
import { agent, closing, entry, log, message, PICTURE, range, storeFailure } from "./records.ts";
import { expectNewColumns, expectOldRows, versionOne } from "./version-1.ts";

const VERSION_ONE = versionOne({ prefix: "ar_", json: "JSONB", time: "TIMESTAMPTZ", serial: "SERIAL PRIMARY KEY" });
const TABLES = [
  "agents",
  "context_entries",
  "invocation_logs",
  "messages",
  "schema_version",
  "session_state",
  "sessions",
];

const postgres = hasPostgres() ? await startPostgres() : undefined;
afterAll(() => postgres?.destroy());

describe.skipIf(!postgres)("PostgresStore", () => {
  let connection: string;
  beforeEach(async () => {
    connection = await postgres.database();
  });
  const open = (options) => closing(new PostgresStore({ connection, ...options }));
  const select = async (sql) => (await query(connection, sql)).flatMap(Object.values);
  const tables = () => select("SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1");

  test("a version 1 database is migrated with its rows", async () => {
    await query(connection, VERSION_ONE);
    const store = closing(new PostgresStore(connection));
    await expectOldRows(store);
    await expectNewColumns(store);
    expect(await select("SELECT max(version) FROM ar_schema_version")).toEqual([3]);
  });

  test("stores that start together make the schema once", async () => {
    await Promise.all(range(8).map((index) => open().putAgent(agent(`${index}`))));
    expect(await select("SELECT version FROM ar_schema_version ORDER BY 1")).toEqual([1, 2, 3]);
    expect(await open().listAgents()).toHaveLength(8);
  });

  test("prefixes keep stores apart", async () => {
    await open().putAgent(agent("a"));
    expect(await open({ tablePrefix: "shop_" }).getAgent("a")).toBeNull();
    expect(await tables()).toEqual(["ar_", "shop_"].flatMap((prefix) => TABLES.map((table) => prefix + table)));
    for (const tablePrefix of ["a-b", "a.b", "1a", 'a"', "a; --", "x".repeat(60)]) {
      expect(() => open({ tablePrefix }), tablePrefix).toThrow(ValidationError);
    }
  });

  test("skipMigration creates nothing, and serves version 1 tables as they are", async () => {
    const store = open({ skipMigration: true });
    expect(await storeFailure(store.listAgents())).toContain("ar_agents");
    expect(await tables()).toEqual([]);

    await query(connection, VERSION_ONE);
    expect(await storeFailure(store.append("s", [message("a"), message("b", { attachments: [PICTURE] })]))).toContain(
      "attachments",
    );
    await expectOldRows(store);
    await Promise.all([store.append("s", [message("c")]), store.addContext("b", entry("b", "d")), store.log(log("l"))]);
    expect([await store.getMessages("s"), await store.getLog("l")]).toEqual([[message("c")], log("l")]);
    expect(await select("SELECT max(version) FROM ar_schema_version")).toEqual([1]);
  });

  test("a running store outlives another's migration", async () => {
    await query(connection, VERSION_ONE);
    const running = open({ skipMigration: true });
    await expectOldRows(running);
    await open().listAgents();
    await expectOldRows(running);
  });

  test("JSON and times have their own column types, and NUL is two noncharacters", async () => {
    await open().putAgent(agent("a", { name: "a\0b" }));
    const columns = "pg_typeof(definition)::text AS a, pg_typeof(updated_at)::text AS b, name";
    expect(await select(`SELECT ${columns} FROM ar_agents`)).toEqual([
      "jsonb",
      "timestamp with time zone",
      "a\ufdd0\ufdd1b",
    ]);
  });

  test("errors name the cause, and never the password", async () => {
    const wrong = Object.assign(new URL(connection), { password: "not-the-password" }).href;
    const failure = await storeFailure(open({ connection: wrong }).listAgents());
    expect(failure).toMatch(/^PostgreSQL: .*authentication failed/);
    expect(failure).not.toContain("not-the-password");
    expect(() => new PostgresStore(wrong.replace("postgres:", "mysql:"))).toThrow(/^(?!.*not-the).*postgres:\/\//);
    expect(() => new PostgresStore({})).toThrow(/connection/);
  });

  test("a stopped server is an error, and the same stores work once it is back", async () => {
    const [used, unused] = [open(), open({ tablePrefix: "late_" })];
    // Several at once, so that the pool is left with idle connections.
    await Promise.all([1, 2, 3].map(() => used.putAgent(agent("a"))));
    await postgres.stop();
    try {
      const failures = await Promise.all([used, unused].map((store) => storeFailure(store.listAgents())));
      expect(failures).toEqual([expect.stringMatching(/refused/i), expect.stringMatching(/refused/i)]);
    } finally {
      await postgres.start();
    }
    expect([await used.listAgents(), await unused.listAgents()]).toMatchObject([[{ id: "a" }], []]);
  });

  test("sslmode is honoured", async () => {
    const connect = (parameters) => open({ connection: `${connection}?${parameters}` }).listAgents();
    expect(await storeFailure(connect("sslmode=require"))).toMatch(/TLS|SSL/);

    const cwd = tempFolder();
    const request = `req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -days 2 -subj /CN=test
      -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE`;
    execFileSync("openssl", request.split(/\s+/), { cwd, stdio: "pipe" });
    const copy = (name) => postgres.addFile(name, readFileSync(join(cwd, name)));
    await postgres.restart({ ssl: "on", ssl_cert_file: copy("cert"), ssl_key_file: copy("key") });

    expect(await storeFailure(connect("sslmode=verify-full"))).toMatch(/certificate/i);
    for (const [mode, isEncrypted] of [
      ["disable", false],
      ["require", true],
      ["verify-full", true],
    ]) {
      const root = mode === "verify-full" ? `&sslrootcert=${join(cwd, "cert")}` : "";
      await connect(`application_name=${mode}&sslmode=${mode}${root}`);
      const sql = `SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = '${mode}'`;
      expect(await select(sql), mode).toEqual([isEncrypted]);
    }
  });
});
