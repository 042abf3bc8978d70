// What does not depend on the kind of store.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createOrchestratorHandler } from "runners/orchestrator";
import { expect, onTestFinished, test, vi } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { project, runScript } from "../support/projects.ts";
import { runnerSource } from "../support/runners-api.ts";
import { closedAddress } from "../support/site.ts";
import { orchestrator, scriptedRegion, soon } from "./harness.ts";

const ECHO = { mode: "local", runners: [{ name: "echo" }] };

test("with no options, a script stays alive for its run and keeps it in a folder that git ignores", async () => {
  const root = project({ "runners/slow.ts": runnerSource("slow", "await new Promise((it) => setTimeout(it, 100))") });
  const ask = (path, init) => `import { createOrchestratorHandler } from "runners/orchestrator";
    const request = new Request("http://localhost/api/orchestrator${path}", ${JSON.stringify(init)});
    console.log(await (await createOrchestratorHandler()(request)).text());`;
  const body = JSON.stringify({ mode: "local", runId: "kept", runners: [{ name: "slow" }] });
  await runScript(root, ask("", { method: "POST", body }));
  expect(JSON.parse(await runScript(root, ask("/kept")))).toMatchObject({ state: "completed", summary: { passed: 1 } });
  expect(existsSync(join(root, ".runners/orchestrator.db"))).toBe(true);
  expect(readFileSync(join(root, ".runners/.gitignore"), "utf8")).toMatch(/^\*$/m);
});

test("RUNNERS_STORE and RUNNERS_TOKEN are the defaults", async () => {
  const [store, { url, calls }] = [join(tempFolder(), "named.db"), await scriptedRegion()];
  onTestFinished(vi.unstubAllEnvs);
  vi.stubEnv("RUNNERS_STORE", store).stubEnv("RUNNERS_TOKEN", "secret");
  const api = await orchestrator({ runners: { eu: url } });
  expect((await api.send("")).status).toBe(401);
  const headers = { authorization: "Bearer secret" };
  await api.submit({ mode: "remote", runners: [{ name: "echo", region: "eu" }] }, { headers });
  await soon(() => calls).toMatchObject([{ headers }]);
  expect(existsSync(store)).toBe(true);
});

test("`:memory:` keeps the newest 1,000 runs and any unfinished one, and a page holds 50", async () => {
  const api = await orchestrator({ store: ":memory:" });
  await api.submit({ runId: "unfinished", runners: [{ name: "held" }] });
  for (const runId of ["dropped", "kept"]) await api.run({ ...ECHO, runId });
  for (let count = 0; count < 999; count++) await api.submit(ECHO);

  await soon(async () => (await api.send("/dropped")).status).toBe(404);
  expect((await api.status("kept")).state).toBe("completed");
  expect((await api.status("unfinished")).state).toBe("running");
  expect([(await api.ids()).length, (await api.ids("limit=5000")).length]).toEqual([50, 1000]);
  expect(await (await orchestrator({ store: ":memory:" })).ids()).toEqual([]);
});

test.each([
  ["a folder", async () => tempFolder()],
  ["another kind of file", async () => join(tempFolder({ notes: "not a database ".repeat(99) }), "notes")],
  ["a server that is down", async () => `postgres://me:hunter2@${new URL(await closedAddress()).host}/runs`],
  ["an unknown kind of URL", async () => `mysql://me:hunter2@${new URL(await closedAddress()).host}/runs`],
])("a store that is %s gives an error that names the option", async (_name, store) => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const api = await orchestrator({ store: await store() });
  for (const { status, body } of await Promise.all([api.send("", { body: ECHO }), api.send("/any/status")])) {
    expect([status, JSON.stringify(body)]).toEqual([500, expect.stringContaining("`store`")]);
    expect(JSON.stringify([body, warn.mock.calls])).not.toContain("hunter2");
  }
});

test.each([{ maxConcurrentJobs: 0 }, { maxJobsPerRegion: 1.5 }, { retentionDays: -1 }, { runners: { eu: "nowhere" } }])(
  "the option %j is refused by name",
  (option) => {
    expect(() => createOrchestratorHandler({ store: ":memory:", ...option })).toThrow(
      expect.objectContaining({ name: "RunnerConfigError", message: expect.stringContaining(Object.keys(option)[0]) }),
    );
  },
);

test("the OpenAPI document describes the real answers, and names the regions but not their URLs", async () => {
  const api = await orchestrator({ store: ":memory:" });
  const { body: spec } = await api.send("/spec.json");
  expect(spec).toMatchObject({
    openapi: expect.stringMatching(/^3\.1\./),
    info: { title: "Runners Orchestrator API" },
  });
  const text = JSON.stringify(spec);
  expect(text).toContain("eu, us");
  expect(text).not.toContain("127.0.0.1");

  const follow = (pointer) =>
    pointer
      .split("/")
      .slice(1)
      .reduce((node, key) => node?.[key], spec);
  expect([...text.matchAll(/"\$ref":"([^"]*)"/g)].filter(([, pointer]) => !follow(pointer))).toEqual([]);
  const resolved = (node) => (node.$ref ? follow(node.$ref) : node);
  const fields = (part) => Object.keys(resolved(resolved(part).content["application/json"].schema).properties).sort();
  const operation = (method, path) => spec.paths[`/api/orchestrator${path}`.slice(spec.servers[0].url.length)][method];

  const run = await api.run(ECHO);
  await api.run(ECHO);
  for (const [method, path, answer] of [
    ["post", "", { runId: run.runId }],
    ["get", "/monitors", (await api.send("/monitors")).body],
    ["get", "", await api.list("limit=1")],
    ["get", "/{runId}", run],
    ["get", "/{runId}/status", await api.status(run.runId)],
    ["post", "/{runId}/cancel", await api.cancel(run.runId)],
  ]) {
    expect(fields(operation(method, path).responses[200]), path).toEqual(Object.keys(answer).sort());
  }
  const { requestBody, responses } = operation("post", "");
  expect(fields(requestBody)).toEqual([
    "concurrency",
    "mode",
    "publicOnly",
    "retries",
    "runId",
    "runnerTimeout",
    "runners",
    "tags",
    "timeout",
    "trace",
  ]);
  for (const status of [400, 401, 403, 404, 409, 413, 500]) {
    expect(fields(responses[status])).toEqual(["code", "data", "message"]);
  }

  const page = await api.send("/docs");
  expect(page.headers.get("content-type")).toContain("text/html");
  expect(page.body).toContain("<title>Runners Orchestrator API");
});
