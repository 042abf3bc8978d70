// An orchestrator in this process, on each kind of store, with regions on loopback.
import { join } from "node:path";
import { createHttpRunner, toNodeListener } from "runners/http";
import { createOrchestratorHandler } from "runners/orchestrator";
import { afterAll, describe, expect, onTestFinished } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { hasPostgres, startPostgres } from "../support/postgres.mjs";
import { listen } from "../support/runners-api.ts";
import * as checks from "./runners/checks.ts";

export const MODES = ["local", "remote"];
export const soon = (read) => expect.poll(read, { interval: 20 });

/** Declares `suite` once for each store. Its argument opens an orchestrator on a new, empty one. */
export async function onEachStore(suite) {
  const postgres = hasPostgres() ? await startPostgres() : undefined;
  afterAll(() => postgres?.destroy());
  const stores = { sqlite: () => join(tempFolder(), "runs.db"), postgres: () => postgres.database() };
  for (const [name, newStore] of Object.entries(stores)) {
    describe.skipIf(name === "postgres" && !postgres)(name, () => {
      suite(async (options) => orchestrator({ store: await newStore(), ...options }));
    });
  }
}

/** A real runner server. Gives its base URL. */
export async function region(options) {
  const handler = createHttpRunner({
    runners: checks,
    maxConcurrency: 32,
    schemaPattern: "none",
    trustLocal: true,
    ...options,
  });
  return `${await listen(toNodeListener(handler))}/api/runner`;
}

/** A region that answers with `reply(response, call, number)`, or else passes every runner. */
export async function scriptedRegion(reply = passAll) {
  const calls = [];
  const origin = await listen(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString() || "null");
    const call = { method: request.method, path: request.url, headers: request.headers, body };
    reply(response, call, calls.push(call));
  });
  return { url: `${origin}/api/runner`, calls };
}

export function passAll(response, { body }) {
  const results = body.runners.map(({ name }) => ({ name, status: "pass", durationMs: 1 }));
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ runId: body.runId, results }));
}

/** `count` entries that make a job each. Their addresses are never opened. */
export const jobsOf = (count, name, region = "eu") =>
  Array.from({ length: count }, (_, at) => ({ name, region, input: { url: `http://127.0.0.1/${at}`, at } }));

/** Has the regions `eu` and `us` unless told otherwise. `holds` lists the calls of the `held` runner. */
export async function orchestrator(options) {
  const shared = "runners" in options ? undefined : await region();
  const pattern = "tests/orchestrator/runners/*.ts";
  const handler = createOrchestratorHandler({
    pattern,
    runners: { eu: shared, us: shared },
    trustLocal: true,
    ...options,
  });
  const holds = [];
  const onHeld = (hold) => holds.push(hold);
  process.on("runner-held", onHeld);
  onTestFinished(async () => {
    const releasing = setInterval(() => holds.map(({ release }) => release()), 10);
    await handler.close();
    clearInterval(releasing);
    process.off("runner-held", onHeld);
  });
  return { ...client(handler, options.token), holds, store: options.store, close: handler.close };
}

/** Calls `target`: a Fetch handler, or the origin of a server. A string `body` goes as it is. */
export function client(target, token) {
  const isServer = typeof target === "string";
  async function send(path, { body, origin = "http://localhost", headers, ...init } = {}) {
    const request = new Request(`${isServer ? target : origin}/api/orchestrator${path}`, {
      method: body === undefined ? "GET" : "POST",
      headers: headers ?? (token && { authorization: `Bearer ${token}` }),
      body: typeof body === "string" ? body : JSON.stringify(body),
      ...init,
    });
    const response = await (isServer ? fetch : target)(request);
    const isJson = response.headers.get("content-type")?.startsWith("application/json");
    return { status: response.status, headers: response.headers, body: await response[isJson ? "json" : "text"]() };
  }
  async function ok(path, options) {
    const { status, body } = await send(path, options);
    expect(status, JSON.stringify(body)).toBe(200);
    return body;
  }
  const pathOf = (id) => `/${encodeURIComponent(id)}`;
  const api = {
    send,
    submit: async (body, options) => (await ok("", { body: { mode: "local", ...body }, ...options })).runId,
    status: (id) => ok(`${pathOf(id)}/status`),
    summary: (id) => ok(pathOf(id)),
    cancel: (id) => ok(`${pathOf(id)}/cancel`, { method: "POST" }),
    list: (query = "") => ok(`?${query}`),
    ids: async (query) => (await api.list(query)).runs.map(({ runId }) => runId),
    async finished(id) {
      await soon(async () => (await api.status(id)).state).not.toMatch(/queued|running/);
      return api.summary(id);
    },
    run: async (body, options) => api.finished(await api.submit(body, options)),
  };
  return api;
}
