// Orchestrator processes in a project of their own. Concurrent tests cannot use the global `onTestFinished`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test as base, expect, vi } from "vitest";
import { linkPackages } from "../support/projects.ts";
import { Witness } from "./witness.ts";

const BIN = join(import.meta.dirname, "../../typescript/runners/bin/runners.cjs");
const TOKEN = "cluster-token";
const RUNNERS = `import { appendFileSync } from "node:fs";
export async function visit(ctx, input) {
  "use runner";
  return (await fetch(input.url, { signal: ctx.signal })).json();
}
export async function fatal() {
  "use runner";
  appendFileSync("fatal.log", "started\\n");
  process.kill(process.pid, "SIGKILL");
}`;
/** Serves the handler from a user's own program, which has to end by itself once it is closed. */
const EMBEDDED = `import { createServer } from "node:http";
import { toNodeListener } from "runners/http";
import { createOrchestratorHandler } from "runners/orchestrator";
const handler = createOrchestratorHandler();
const server = createServer(toNodeListener(handler));
server.listen(0, "127.0.0.1", () => console.log("http://127.0.0.1:" + server.address().port));
process.once("SIGTERM", async () => {
  await handler.close();
  server.close().closeAllConnections();
});`;

export const until = (check) => vi.waitFor(check, { timeout: 30_000, interval: 50 });

class Cluster {
  folder = linkPackages(realpathSync(mkdtempSync(join(tmpdir(), "rk-"))));
  /** A SQLite file unless a test sets another. */
  store = join(this.folder, "store.db");
  #processes = [];

  constructor(witness) {
    this.witness = witness;
    mkdirSync(join(this.folder, "runners"));
    writeFileSync(join(this.folder, "package.json"), `{ "type": "module" }`);
    writeFileSync(join(this.folder, "runners/index.ts"), RUNNERS);
  }

  script(source) {
    return this.#spawn(["--input-type=module", "-e", source]);
  }

  serve() {
    return listening(this.#spawn([BIN, "serve", "--port", "0", "--store", this.store]));
  }

  embed() {
    return listening(this.script(EMBEDDED));
  }

  /** A request for `count` jobs, which the witness knows by their positions. */
  jobs(mode, count, options = {}) {
    const entry = (_, job) => ({ name: "visit", region: "eu", input: { url: `${this.witness.url}/${job}` } });
    return { mode, runners: Array.from({ length: count }, entry), ...options };
  }

  async destroy() {
    for (const { child } of this.#processes) child.kill("SIGKILL");
    await Promise.all(this.#processes.map(({ exited }) => exited));
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 10 });
  }

  #spawn(args) {
    const regions = JSON.stringify({ eu: `${this.witness.url}/api/runner` });
    const env = { ...process.env, RUNNERS_TOKEN: TOKEN, RUNNERS_STORE: this.store, PLAYWRIGHT_RUNNERS: regions };
    const child = spawn(process.execPath, args, { cwd: this.folder, env, stdio: ["ignore", "pipe", "pipe"] });
    const started = { child, output: "", exited: once(child, "exit").then(([code, signal]) => code ?? signal) };
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (started.output += chunk));
    this.#processes.push(started);
    return started;
  }
}

async function listening(started) {
  const URL_PATTERN = /http:\/\/127\.0\.0\.1:\d+/;
  await until(() => expect(started.output).toMatch(URL_PATTERN));
  const base = `${started.output.match(URL_PATTERN)[0]}/api/orchestrator`;
  async function call(path, init) {
    const response = await fetch(base + path, { ...init, headers: { authorization: `Bearer ${TOKEN}` } });
    const body = await response.json();
    expect(response.status, JSON.stringify(body)).toBe(200);
    return body;
  }
  const post = (path, body) => call(path, { method: "POST", body: JSON.stringify(body) });
  return Object.assign(started, {
    submit: async (request) => (await post("", request)).runId,
    cancel: (runId) => post(`/${runId}/cancel`, {}),
    status: (runId) => call(`/${runId}/status`),
    async finished(runId) {
      await until(async () => expect((await call(`/${runId}/status`)).state).not.toMatch(/queued|running/));
      return call(`/${runId}`);
    },
    /** Submits under an id that is taken, so that asking creates nothing. */
    async expectClosing(runId) {
      const request = { mode: "remote", runId, runners: [{ name: "visit", region: "eu" }] };
      await expect(post("", request)).rejects.toThrow(/shutting down|fetch failed/);
    },
    signal(name) {
      started.child.kill(name);
      return started.exited;
    },
  });
}

/** Every job has one result, which is an answer that the witness gave to that job, and is counted once. */
export async function expectOneResultEach(server, runId, witness, total) {
  const run = await server.finished(runId);
  const kept = run.jobs.map(({ results }) => results.map((it) => witness.visits[it.details?.serial] ?? it));
  expect(kept).toMatchObject(Array.from({ length: total }, (_, job) => [{ job, state: "answered" }]));
  expect(run).toMatchObject({ state: "completed", summary: { total, passed: total, failed: 0, errored: 0 } });
  expect(await server.status(runId)).toMatchObject({ totalJobs: total, completedJobs: total, failedJobs: 0 });
  return run;
}

export async function expectOneStartEach(server, runId, witness, total) {
  const { jobs } = await expectOneResultEach(server, runId, witness, total);
  expect(witness.visits).toHaveLength(total);
  expect(jobs.map(({ attempts }) => attempts)).toEqual(Array(total).fill(1));
}

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
  witness: async ({}, use) => {
    const witness = await new Witness().listen();
    await use(witness);
    witness.close();
  },
  cluster: async ({ witness }, use) => {
    const cluster = new Cluster(witness);
    await use(cluster);
    await cluster.destroy();
  },
});
