import { expect, test } from "vitest";
import { closedAddress, respond } from "../support/site.ts";
import { jobsOf, onEachStore, orchestrator, passAll, region, scriptedRegion, soon } from "./harness.ts";

const answer = (status, body, headers) => (response) =>
  respond(status, headers, typeof body === "string" ? body : JSON.stringify(body))(null, response);
const twoRunners = (region) => ["echo", "counts"].map((name) => ({ name, region }));
const PASSED = { name: "echo", status: "pass", durationMs: 1 };
const STRANGER = { headers: { "x-forwarded-for": "127.0.0.1" } };

/** The reply, what the job's error says, and how many calls are made. */
const FAULTS = {
  broken: [answer(500, { code: "EXECUTION_FAILED", message: "Disk full" }), /500.*EXECUTION_FAILED.*Disk full/, 1],
  gateway: [answer(502, "<h1>Bad gateway</h1>"), /502/, 1],
  redirecting: [answer(307, "", { location: "/elsewhere" }), /307/, 1],
  busy: [answer(429, { code: "BUSY", message: "Too many" }), /429.*BUSY/, 4],
  unavailable: [answer(503, ""), /503/, 4],
  hangingUp: [(response) => response.destroy(), /unreachable/, 1],
  cutShort: [(it) => it.writeHead(200, { "content-length": 99 }).write("{", () => it.destroy()), /cutShort/, 1],
  html: [answer(200, "<h1>Welcome</h1>"), /invalid/, 1],
  binary: [(response) => response.end(Buffer.from([0, 255, 254])), /invalid/, 1],
  shapeless: [answer(200, {}), /invalid/, 1],
  tooFew: [answer(200, { results: [PASSED] }), /invalid/, 1],
  tooMany: [answer(200, { results: [PASSED, PASSED, PASSED] }), /invalid/, 1],
  oddStatus: [answer(200, { results: [PASSED, { ...PASSED, status: "fine" }] }), /invalid/, 1],
};

await onEachStore((open) => {
  test("a region gets plain JSON, the runner token without its line end, and the time that is left", async () => {
    const { url, calls } = await scriptedRegion();
    const api = await open({ runners: { eu: `${url}/` }, token: "ours", runnerToken: "theirs\n" });
    const [{ input }] = jobsOf(1, "echo");
    await api.run({ mode: "remote", runId: "first", runners: jobsOf(1, "echo") });
    await api.run({ mode: "remote", runners: twoRunners("eu"), timeout: 90_000 });

    const headers = { authorization: "Bearer theirs", "content-type": "application/json" };
    expect(calls).toMatchObject(Array(2).fill({ method: "POST", path: "/api/runner/execute", headers }));
    expect(calls[0].body).toEqual({ url: input.url, runners: [{ name: "echo", input }], runId: "first", region: "eu" });
    expect(calls[1].body).not.toHaveProperty("url");
    expect(calls[1].body.timeout).toSatisfy((left) => left > 30_000 && left <= 90_000);
  });

  test("each faulty region fails its job with an error for every runner, and the others finish", async () => {
    const scripted = {
      recovering: await scriptedRegion((response, call, number) =>
        number < 3 ? answer(503, "")(response) : passAll(response, call),
      ),
    };
    for (const [name, [reply]] of Object.entries(FAULTS)) scripted[name] = await scriptedRegion(reply);
    const runners = {
      ...Object.fromEntries(Object.entries(scripted).map(([name, { url }]) => [name, url])),
      healthy: await region(),
      guarded: await region({ token: "another" }),
      outdated: await region({ runners: {} }),
      refusing: await closedAddress(),
    };
    const api = await open({ runners });
    const run = await api.run({ mode: "remote", runners: Object.keys(runners).flatMap(twoRunners) });

    const jobs = Object.fromEntries(run.jobs.map((job) => [job.region, job]));
    const others = {
      guarded: [0, /401.*UNAUTHORIZED/],
      outdated: [0, /RUNNER_NOT_FOUND/],
      refusing: [0, /unreachable/],
    };
    const results = ["echo", "counts"].map((name) => ({ name, status: "error", errorMessage: expect.any(String) }));
    for (const [name, [, error, calls]] of Object.entries({ ...FAULTS, ...others })) {
      expect.soft(jobs[name], name).toMatchObject({ state: "failed", error: expect.stringMatching(error), results });
      expect.soft(scripted[name]?.calls.length, name).toBe(calls);
    }
    expect([jobs.healthy, jobs.recovering]).toMatchObject(Array(2).fill({ state: "completed", attempts: 1 }));
    expect(run).toMatchObject({ state: "failed", summary: { total: 36, passed: 4, failed: 0, errored: 32 } });
    expect(await api.status(run.runId)).toMatchObject({ completedJobs: 2, failedJobs: 16 });
    expect(JSON.stringify(run)).not.toContain("127.0.0.1");
  });

  test("a region that hangs with many jobs holds up no other region and no other run", async () => {
    const stuck = await scriptedRegion(() => {});
    const api = await open({ runners: { stuck: stuck.url, eu: await region() } });
    const id = await api.submit({ mode: "remote", runners: [...jobsOf(100, "echo", "stuck"), ...jobsOf(10, "echo")] });
    await soon(() => api.status(id)).toMatchObject({ state: "running", completedJobs: 10 });
    expect((await api.run({ runners: jobsOf(1, "echo") })).state).toBe("completed");
    await soon(() => stuck.calls.length).toBe(4);
    expect(await api.cancel(id)).toMatchObject({ completedJobs: 10, failedJobs: 100 });
  });

  test("ten regions that hang hold up no healthy one, and no local job", async () => {
    const stuck = await scriptedRegion(() => {});
    const names = Array.from({ length: 10 }, (_, at) => `stuck-${at}`);
    const runners = { ...Object.fromEntries(names.map((name) => [name, stuck.url])), eu: await region() };
    const api = await open({ runners });
    const id = await api.submit({ mode: "remote", runners: names.flatMap((name) => jobsOf(5, "echo", name)) });
    await soon(() => stuck.calls.length).toBe(40);
    for (const mode of ["remote", "local"]) {
      expect((await api.run({ mode, runners: jobsOf(5, "echo") })).state).toBe("completed");
    }
    expect(await api.cancel(id)).toMatchObject({ completedJobs: 0, failedJobs: 50 });
  });

  test("a region that hangs times out at the deadline, which outranks a failure", async () => {
    const [stuck, broken] = [await scriptedRegion(() => {}), await scriptedRegion(answer(500, ""))];
    const runners = { stuck: stuck.url, broken: broken.url, eu: (await scriptedRegion()).url };
    const api = await open({ runners });
    expect(
      await api.run({ mode: "remote", timeout: 1000, runners: Object.keys(runners).flatMap(twoRunners) }),
    ).toMatchObject({
      state: "timed_out",
      jobs: [{ state: "timed_out" }, { state: "failed" }, { state: "completed" }],
      summary: { total: 6, passed: 2, errored: 4 },
    });
  });

  test("a stranger's jobs carry `publicOnly`, and a stranger reads a run but cannot list or cancel", async () => {
    const { url, calls } = await scriptedRegion();
    const api = await open({ runners: { eu: url } });
    const body = { mode: "remote", runners: twoRunners("eu") };
    const { runId } = await api.run(body, STRANGER);
    await api.run({ ...body, publicOnly: true });
    await api.run(body);
    expect(calls.map(({ body }) => body.publicOnly)).toEqual([true, true, undefined]);

    for (const path of [`/${runId}`, `/${runId}/status`]) expect((await api.send(path, STRANGER)).status).toBe(200);
    const forbidden = { status: 403, body: { code: "FORBIDDEN" } };
    expect(await api.send("", STRANGER)).toMatchObject(forbidden);
    expect(await api.send(`/${runId}/cancel`, { ...STRANGER, method: "POST" })).toMatchObject(forbidden);
  });

  test("a stranger cannot name a private address, unless `allowTargets` lists it", async () => {
    const [allowed, other] = [new URL((await scriptedRegion()).url), new URL((await scriptedRegion()).url)];
    const api = await open({ runners: { eu: allowed.href }, allowTargets: [allowed.host] });
    const aimedAt = (url, mode) => ({ mode, runners: [{ name: "echo", region: "eu", input: { url } }] });
    for (const options of [
      { body: aimedAt(other, "local"), ...STRANGER },
      { body: aimedAt(other, "remote"), origin: "http://orchestrator.test" },
      { body: { ...aimedAt(other, "local"), publicOnly: true } },
    ]) {
      expect(await api.send("", options)).toMatchObject({ status: 403, body: { code: "TARGET_NOT_ALLOWED" } });
    }
    expect(await api.ids()).toEqual([]);
    expect((await api.run(aimedAt(allowed, "local"), STRANGER)).summary.passed).toBe(1);
  });

  test("a token guards every route but the reference, and makes its holder trusted", async () => {
    const api = await open({ token: "secret" });
    const body = { mode: "local", runners: jobsOf(1, "echo") };
    const holder = { headers: { ...STRANGER.headers, authorization: "Bearer secret" } };
    const { runId } = await api.run(body, holder);
    const routes = [["", body], [""], [`/${runId}`], [`/${runId}/status`], [`/${runId}/cancel`, {}]];
    for (const [path, body] of routes) {
      for (const headers of [{}, { authorization: "Bearer wrong" }]) {
        expect(await api.send(path, { body, headers })).toMatchObject({ status: 401, body: { code: "UNAUTHORIZED" } });
      }
    }
    for (const path of ["/docs", "/spec.json"]) expect((await api.send(path, { headers: {} })).status).toBe(200);
    const foreign = { authorization: "Bearer secret", origin: "http://elsewhere.test" };
    expect((await api.send("", { body, headers: foreign })).body.code).toBe("FORBIDDEN");
    expect((await api.send("", holder)).body.runs).toHaveLength(1);
  });
});

test("a region leaves out evidence that would make its answer too long, and keeps every result", async () => {
  const evidence = { screenshot: "A".repeat(2 ** 21), consoleErrors: [], failedRequests: [] };
  const eu = await region({ runners: { heavy: async () => ({ status: "fail", evidence }) } });
  const api = await orchestrator({ store: ":memory:", runners: { eu } });
  const { jobs, summary } = await api.run({ mode: "remote", runners: Array(35).fill({ name: "heavy", region: "eu" }) });
  expect([summary.failed, jobs[0].results.filter(({ evidence }) => evidence).length]).toEqual([35, 23]);
});
