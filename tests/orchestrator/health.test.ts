import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { PostgresStore } from "@agent-runner/store-postgres";
import { afterAll, describe, expect, test } from "vitest";
import { closing, range, storeFailure } from "../stores/records.ts";
import { hasPostgres, startPostgres } from "../support/postgres.mjs";
import { printedUrl, project, startCli } from "../support/projects.ts";
import { runnerSource } from "../support/runners-api.ts";
import { client, jobsOf, soon } from "./harness.ts";

const postgres = hasPostgres() ? await startPostgres() : undefined;
afterAll(() => postgres?.destroy());

const [OK, UNAVAILABLE] = ["200 ok", "503 store_unavailable"];

async function serve(store: string) {
  const root = project({ "runners/own.ts": runnerSource("own") });
  const server = startCli(root, ["serve", "--port", "0", "--store", store], { RUNNERS_TOKEN: "secret" });
  const url = await printedUrl(server);
  async function health() {
    const response = await fetch(`${url}/health`);
    return `${response.status} ${(await response.json()).status}`;
  }
  return { root, health, pid: server.child.pid, api: client(url, "secret") };
}

// tests/endurance has the same on a disk that is really full, which takes a mount.
test.runIf(process.platform === "linux")(
  "health is 503 while SQLite's files cannot grow, and leaves no run",
  async () => {
    const { root, health, pid, api } = await serve("runs.db");
    const limitFiles = (bytes) => expect(spawnSync("prlimit", [`--pid=${pid}`, `--fsize=${bytes}:`]).status).toBe(0);
    expect(await health()).toBe(OK);
    limitFiles(statSync(join(root, "runs.db-wal")).size);
    expect([await health(), await api.ids()]).toEqual([UNAVAILABLE, []]);
    limitFiles("unlimited");
    expect([await health(), await api.ids()]).toEqual([OK, []]);
  },
);

describe.skipIf(!postgres)("on PostgreSQL", () => {
  test("health is 503 while the server is stopped or read-only, and every waiting caller hears why", async () => {
    const url = await postgres.database();
    const { health, api } = await serve(url);
    const store = closing(new PostgresStore(url));
    await Promise.all([api.run({ runners: jobsOf(2, "own") }), store.listAgents()]);
    expect(await health()).toBe(OK);

    await postgres.stop();
    const [healths, answers, failures] = await Promise.all(
      [health, () => api.send(""), () => storeFailure(store.listAgents())].map((ask) =>
        Promise.all(range(12).map(ask)),
      ),
    );
    expect(healths).toEqual(Array(12).fill(UNAVAILABLE));
    // The pool's own message, after its 30 s, would not say so.
    const refused = expect.stringMatching(/refused/);
    expect([...answers.map(({ body }) => JSON.stringify(body)), ...failures]).toEqual(Array(24).fill(refused));

    await postgres.start({ default_transaction_read_only: "on" });
    expect([await api.ids(), await health()]).toEqual([[expect.any(String)], UNAVAILABLE]);
    await postgres.restart();
    await soon(health).toBe(OK);
  });
});
