import { expect, onTestFinished, test, vi } from "vitest";
import { jobsOf, MODES, onEachStore, scriptedRegion } from "./harness.ts";

const UUID = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}";
const DATE = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/);
const ECHO = { mode: "local", runners: [{ name: "echo" }] };
const at = (...path) => ({ code: "BAD_REQUEST", data: { issues: [{ path }] } });
const remotely = (entry) => ({ mode: "remote", runners: [{ name: "echo", region: "eu" }, entry] });
const locally = (entry) => ({ mode: "local", runners: [{ name: "echo" }, entry] });

const REFUSALS = [
  ["{", 400, { code: "BAD_REQUEST" }],
  ["[]", 400, { code: "BAD_REQUEST" }],
  [{ mode: "local" }, 400, at("runners")],
  [{ ...ECHO, runners: [] }, 400, at("runners")],
  [{ ...ECHO, runners: Array(10_001).fill({ name: "echo" }) }, 400, at("runners")],
  [{ runners: ECHO.runners }, 400, at("mode")],
  [{ ...ECHO, mode: "cloud" }, 400, at("mode")],
  ...["concurrency", "timeout"].flatMap((key) => [0, -1, 1.5, "2"].map((it) => [{ ...ECHO, [key]: it }, 400, at(key)])),
  [{ ...ECHO, tags: [7] }, 400, at("tags", 0)],
  ...["", "docs", "spec.json", 7].map((runId) => [{ ...ECHO, runId }, 400, at("runId")]),
  [{ ...ECHO, timout: 5 }, 400, { ...at("timout"), message: expect.stringContaining("Did you mean `timeout`?") }],
  [{ ...ECHO, runID: "a" }, 400, { message: expect.stringContaining("Did you mean `runId`?") }],
  [{ ...ECHO, url: "http://127.0.0.1" }, 400, { ...at("url"), message: expect.stringContaining("`runners`, `mode`") }],
  [
    locally({ name: "echo", inputs: {} }),
    400,
    { ...at("runners", 1, "inputs"), message: expect.stringContaining("Did you mean `input`?") },
  ],
  [locally({ name: "" }), 400, at("runners", 1, "name")],
  [locally({ name: "echo", input: [] }), 400, at("runners", 1, "input")],
  [locally({ name: "echo", input: { url: "file:///notes.txt" } }), 400, at("runners", 1, "input", "url")],
  [locally({ name: "absent" }), 404, { code: "RUNNER_NOT_FOUND", data: { missingRunners: ["absent"] } }],
  [
    locally({ name: "counts", input: { count: "many" } }),
    400,
    { code: "INPUT_VALIDATION_FAILED", data: { runnerName: "counts", issues: [{ path: ["count"] }] } },
  ],
  [remotely({ name: "echo" }), 400, at("runners", 1, "region")],
  [remotely({ name: "echo", region: "mars" }), 400, { message: expect.stringMatching(/mars.*eu, us/) }],
  [remotely({ name: "echo", region: "constructor" }), 400, at("runners", 1, "region")],
  [locally({ name: "echo", input: { padding: " ".repeat(16 * 2 ** 20) } }), 413, { code: "PAYLOAD_TOO_LARGE" }],
];

await onEachStore((open) => {
  test.each(MODES)("a %s run has the documented shape, and completes though runners fail", async (mode) => {
    const api = await open();
    const runners = ["echo", "fails", "throws", "counts"].map((name) => ({ name, region: "eu" }));
    const { body } = await api.send("", { body: { mode, runners, tags: ["nightly"] } });
    expect(body).toEqual({ runId: expect.stringMatching(`^run_${UUID}$`) });
    const { runId } = body;
    const durationMs = expect.any(Number);

    const run = await api.finished(runId);
    expect(run).toEqual({
      runId,
      state: "completed",
      jobs: [
        {
          jobId: expect.stringMatching(`^job_${UUID}$`),
          region: "eu",
          state: "completed",
          results: [
            { name: "echo", status: "pass", details: { region: "eu", runId }, durationMs },
            { name: "fails", status: "fail", durationMs },
            {
              name: "throws",
              status: "error",
              errorMessage: expect.stringContaining("out of order"),
              location: expect.any(String),
              durationMs,
            },
            { name: "counts", status: "pass", details: { count: 3 }, durationMs },
          ],
          startedAt: DATE,
          completedAt: DATE,
          durationMs,
          attempts: 1,
        },
      ],
      summary: { total: 4, passed: 2, failed: 1, errored: 1 },
      createdAt: DATE,
      completedAt: DATE,
      durationMs: Date.parse(run.completedAt) - Date.parse(run.createdAt),
    });
    const counters = { totalJobs: 1, completedJobs: 1, failedJobs: 0 };
    const dates = { createdAt: run.createdAt, updatedAt: DATE };
    expect(await api.status(runId)).toEqual({ runId, state: "completed", ...counters, ...dates });
  });

  test("a refused submission names the cause and creates nothing", async () => {
    const api = await open();
    for (const [body, status, error] of REFUSALS) {
      const label = JSON.stringify(body).slice(0, 120);
      expect.soft(await api.send("", { body }), label).toMatchObject({ status, body: error });
    }
    expect(await api.list()).toMatchObject({ runs: [] });
  });

  test("unknown runs, paths and methods each have their error", async () => {
    const api = await open();
    for (const [method, path, status, code] of [
      ["GET", "/absent", 404, "RUN_NOT_FOUND"],
      ["GET", "/absent/status", 404, "RUN_NOT_FOUND"],
      ["POST", "/absent/cancel", 404, "RUN_NOT_FOUND"],
      ["GET", "/absent/status/more", 404, "NOT_FOUND"],
      ["GET", "/absent/cancel", 405, "METHOD_NOT_ALLOWED"],
      ["GET", "/%ff", 400, "BAD_REQUEST"],
    ]) {
      expect.soft(await api.send(path, { method }), path).toMatchObject({ status, body: { code } });
    }
    expect((await api.send("", { method: "DELETE" })).headers.get("allow")).toMatch(/POST/);
  });

  test("ids, tags, regions and inputs stay the text that they were", async () => {
    const api = await open();
    const texts = ["a/b", "a/status", "a%2Fb", "a b?c#d", "A/B", "'; DROP TABLE runs; --", "$1", "📮", "a\0b", "a"];
    for (const text of texts) {
      const run = await api.run({
        runId: text,
        tags: [text],
        runners: [{ name: "echo", region: text, input: { text } }],
      });
      const details = { runId: text, region: text, input: { text } };
      expect(run).toMatchObject({ runId: text, jobs: [{ region: text, results: [{ details }] }] });
    }
    for (const text of texts) expect(await api.ids(new URLSearchParams({ tag: text }))).toEqual([text]);
  });

  test("of submissions with one id, one is accepted", async () => {
    const api = await open();
    const answers = await Promise.all([1, 2, 3, 4].map(() => api.send("", { body: { ...ECHO, runId: "mine" } })));
    const outcomes = answers.map(({ status, body }) => `${status} ${body.code ?? body.runId}`);
    expect(outcomes.sort()).toEqual(["200 mine", ...Array(3).fill("409 RUN_ALREADY_EXISTS")]);
    expect((await api.finished("mine")).summary.total).toBe(1);
  });

  test.each(MODES)("%s entries with one URL and region form a job, in order of first appearance", async (mode) => {
    const api = await open();
    const [a, b] = ["http://127.0.0.1/a", "http://127.0.0.1/b"];
    const places = [["us", b], ["eu", a], ["us", a], ["eu"], ["us", b], ["eu"], ["eu", a]];
    const runners = places.map(([region, url], at) => ({ name: "echo", region, input: { url, at } }));
    const { jobs } = await api.run({ mode, runners });
    expect(jobs.map(({ region, results }) => [region, ...results.map(({ details }) => details.input.at)])).toEqual([
      ["us", 0, 4],
      ["eu", 1, 6],
      ["us", 2],
      ["eu", 3, 5],
    ]);
  });

  test("10,000 entries are accepted, and split into jobs of 1,000", async () => {
    const api = await open({ runners: { eu: (await scriptedRegion()).url } });
    const { jobs, summary } = await api.run({ mode: "remote", runners: Array(10_000).fill(jobsOf(1, "echo")[0]) });
    expect(jobs.map(({ results }) => results.length)).toEqual(Array(10).fill(1000));
    expect(summary).toEqual({ total: 10_000, passed: 10_000, failed: 0, errored: 0 });
  });

  test("large inputs are split into jobs that a region accepts", async () => {
    const api = await open();
    const runners = Array(3).fill({ name: "counts", region: "eu", input: { padding: " ".repeat(400_000) } });
    const { jobs, summary } = await api.run({ mode: "remote", runners });
    expect([jobs.length, summary.passed]).toEqual([2, 3]);
  });

  test("PLAYWRIGHT_RUNNERS is read at each submission, and spoils only remote ones when malformed", async () => {
    onTestFinished(vi.unstubAllEnvs);
    const api = await open({ runners: undefined });
    const body = { mode: "remote", runners: jobsOf(1, "echo") };
    expect((await api.send("", { body })).status).toBe(400);
    for (const malformed of ["{", "[]", '{"eu":7}', '{"eu":"nowhere"}']) {
      vi.stubEnv("PLAYWRIGHT_RUNNERS", malformed);
      const answer = await api.send("", { body });
      expect([answer.status, JSON.stringify(answer.body)]).toEqual([500, expect.stringMatching("PLAYWRIGHT_RUNNERS")]);
    }
    expect(await api.ids()).toEqual([]);
    expect((await api.run(ECHO)).state).toBe("completed");
    vi.stubEnv("PLAYWRIGHT_RUNNERS", JSON.stringify({ eu: (await scriptedRegion()).url }));
    expect((await api.run(body)).state).toBe("completed");
  });

  test("runs are listed newest first, by state and tag, a page at a time", async () => {
    const api = await open();
    await api.run({ ...ECHO, runId: "b", tags: ["x", "y", "x"] });
    await api.cancel(await api.submit({ runId: "c", tags: ["x"], runners: [{ name: "held" }] }));
    await api.run({ ...ECHO, runId: "a" });

    expect(await api.list()).toMatchObject({ runs: await Promise.all(["a", "c", "b"].map(api.status)) });
    const filters = { "state=completed": "ab", "state=running": "", "tag=x": "cb", "tag=x&state=failed": "c" };
    for (const [query, ids] of Object.entries(filters)) expect(await api.ids(query), query).toEqual([...ids]);

    const { runs, next } = await api.list("limit=2");
    await api.run(ECHO);
    expect(runs).toMatchObject([{ runId: "a" }, { runId: "c" }]);
    expect(await api.list(`limit=1&before=${next}`)).toEqual({
      runs: [expect.objectContaining(await api.status("b"))],
    });
    for (const query of ["state=done", "limit=0", "limit=x", "before=x"]) {
      const message = expect.stringContaining(query.split("=")[0]);
      expect.soft(await api.send(`?${query}`)).toMatchObject({ status: 400, body: { code: "BAD_REQUEST", message } });
    }
  });
});
