import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { onEachStore, orchestrator, soon } from "../orchestrator/harness.ts";
import { channel, fickleRegion, monitorOf, YEARLY } from "./harness.ts";

const FAIL = { status: "fail", errorMessage: "Sold out" };
const SECOND_IN_DAYS = 1 / 86_400;

await onEachStore((open) => {
  async function watch(settings = {}, statuses = []) {
    const [eu, us, ap, hook] = await Promise.all([fickleRegion(), fickleRegion(), fickleRegion(), channel(statuses)]);
    const shop = { name: "shop/1", runner: "buy", url: "http://ann:pw@127.0.0.1/", regions: ["eu", "us", "ap"] };
    const options = {
      runners: { eu: eu.url, us: us.url, ap: ap.url },
      monitors: [{ ...shop, ...YEARLY, ...settings }],
      alerts: [{ webhook: hook.url }],
      publicUrl: "https://status.example.com",
    };
    const api = await open(options);
    return { eu, us, ap, hook, api, options, monitor: monitorOf(api, shop.name) };
  }

  test("a blip and a lone region raise nothing, and an outage alerts once at each end", async () => {
    const { eu, us, hook, monitor } = await watch();
    expect(await monitor.get()).toMatchObject({ state: "pending", uptime: null, url: "http://127.0.0.1/" });
    [eu.next, us.next] = [[FAIL], [FAIL]];
    expect((await monitor.run()).state).toBe("up");
    expect(eu.calls.map(({ body }) => body.trace)).toEqual([undefined, true]);
    eu.always = FAIL;
    expect((await monitor.run()).state).toBe("up");

    us.always = FAIL;
    const { lastRunId } = await monitor.run();
    expect(await monitor.run()).toMatchObject({ state: "down", message: "Sold out", uptime: 0.5 });
    eu.always = us.always = { status: "pass" };
    expect((await monitor.run()).recent).toEqual(["up", "up", "down", "down", "up"]);

    await soon(hook.types).toEqual(["down", "recovered"]);
    expect(hook.taken[0]).toEqual({
      id: expect.any(String),
      type: "down",
      monitor: "shop/1",
      regions: ["eu", "us"],
      message: "Sold out",
      at: expect.any(String),
      url: `https://status.example.com/api/orchestrator/ui?run=${lastRunId}`,
    });
    const { incidents } = await monitor.get("/incidents");
    expect(incidents).toMatchObject([{ type: "down", runId: lastRunId, closedAt: expect.any(String) }]);
    const { uptime, buckets } = await monitor.get("/history?days=30");
    expect([uptime, buckets.length, buckets.at(-1).regions.ap]).toEqual([0.6, 30, { medianMs: 10, p95Ms: 10 }]);

    const page = await monitor.get("/results?limit=4");
    const rest = await monitor.get(`/results?before=${page.next}`);
    expect([page.results.length, rest.results.length, rest.next]).toEqual([6, 9, undefined]);
    expect(page.results).toContainEqual(expect.objectContaining({ region: "eu", state: "down", attempts: 2 }));
  });

  test("a lost region or a broken check is an error, which leaves uptime alone", async () => {
    const { eu, hook, monitor } = await watch({ regions: ["eu"], retries: 0 });
    await monitor.run();
    eu.next = [{ refusal: 500 }, { status: "error", errorMessage: "total is not defined" }];
    expect([await monitor.run(), await monitor.run()]).toMatchObject(Array(2).fill({ state: "error", uptime: 1 }));
    await monitor.run();
    eu.next = [{ status: "error", errorMessage: "fetch failed: connect ECONNREFUSED" }];
    expect((await monitor.run()).state).toBe("down");
    await soon(hook.types).toEqual(["error", "recovered", "down"]);
  });

  test("a slow pass is degraded, and each step's time is kept", async () => {
    const { eu, hook, monitor } = await watch({ regions: ["eu"], degradedAfter: "2s" });
    const timed = (durationMs) => ({ steps: [{ title: "click Pay", passed: true, durationMs }] });
    eu.next = [100, 2500].map((durationMs) => ({ status: "pass", durationMs, details: timed(durationMs) }));
    await monitor.run();
    expect(await monitor.run()).toMatchObject({ state: "degraded", uptime: 1 });
    expect((await monitor.get("/history?days=30")).buckets.at(-1).steps).toEqual({ "1. click Pay": 1300 });
    await soon(hook.types).toEqual(["degraded"]);
  });

  test("a mute needs an end, and an outage that outlasts it is told", async () => {
    const { eu, hook, monitor } = await watch({ regions: ["eu"] });
    expect((await monitor.send("/mute", { body: {} })).status).toBe(400);
    expect((await monitor.send("/mute", { body: { for: "1h" } })).body.mutedUntil).toBeDefined();
    eu.always = FAIL;
    expect((await monitor.run()).state).toBe("down");
    await sleep(300);
    expect(hook.taken).toEqual([]);
    expect((await monitor.send("/mute", { method: "DELETE" })).body.mutedUntil).toBeUndefined();
    await monitor.run();
    await soon(hook.types).toEqual(["down"]);
  });

  test("alerts that were refused go out after a restart, in order and with their ids", async () => {
    const statuses = Array(100).fill(503);
    const { eu, hook, api, options, monitor } = await watch({ regions: ["eu"], retries: 0 }, statuses);
    eu.next = [FAIL];
    await monitor.run();
    await monitor.run();
    const outbox = async () => (await api.send("/monitors")).body.alerts;
    await soon(outbox).toEqual({ channels: 1, waiting: 2, lastError: "The channel webhook 1 answered 503" });
    await api.close();
    statuses.length = 0;
    await orchestrator({ ...options, store: api.store });
    await soon(hook.types).toEqual(["down", "recovered"]);
    expect(hook.taken[0].id).toBe(JSON.parse(hook.requests[0].body).id);
  });

  test("two processes make one run a tick, and none while the last is unfinished", async () => {
    const monitors = [{ name: "a", runner: "held", every: "1s" }];
    const api = await open({ monitors });
    await api.list();
    await orchestrator({ monitors, store: api.store });
    await soon(() => api.holds.length).toBe(1);
    await sleep(2200);
    expect(await api.ids("monitor=a")).toHaveLength(1);
    const monitor = monitorOf(api, "a");
    await soon(async () => api.holds.map(({ release }) => release()) && (await monitor.get()).recent).toHaveLength(4);
    expect((await monitor.get()).recent.slice(0, 3)).toEqual(["up", "gap", "up"]);
    const times = (await monitor.get("/results")).results.map(({ at }) => Date.parse(at));
    expect([new Set(times).size, new Set(times.map((time) => time % 1000)).size]).toEqual([times.length, 1]);
  });

  test("evidence goes first, then results, and summaries and submitted runs stay", async () => {
    const monitors = [{ name: "a", runner: "echo", ...YEARLY }];
    const api = await open({ monitors, evidenceDays: SECOND_IN_DAYS / 10 });
    const [monitor, { runId }] = [monitorOf(api, "a"), await api.run({ runners: [{ name: "echo" }] })];
    await monitor.run();
    await soon(() => api.ids("source=all")).toEqual([runId]);
    expect((await monitor.get("/results")).results).toEqual([
      expect.not.objectContaining({ runId: expect.anything() }),
    ]);
    await api.close();

    const later = monitorOf(await orchestrator({ monitors, store: api.store, retentionDays: SECOND_IN_DAYS }), "a");
    await soon(async () => (await later.get("/results")).results).toEqual([]);
    expect((await later.get("/history")).uptime).toBe(1);
  });

  test("runs are found by check, result, tag and date", async () => {
    const api = await open({ monitors: [{ name: "a", runner: "fails", ...YEARLY }] });
    const run = (runId, names, tags) => api.run({ runId, tags, runners: names.map((name) => ({ name })) });
    await run("good", ["echo"], ["nightly"]);
    const { createdAt } = await run("bad", ["echo", "fails"], ["nightly"]);
    await run("broken", ["throws"]);
    const { lastRunId } = await monitorOf(api, "a").run();
    await soon(() => api.ids("result=error")).toEqual(["broken"]);
    for (const [query, ids] of Object.entries({
      "check=echo": ["bad", "good"],
      "check=echo&result=pass": ["good"],
      "check=fails&tag=nightly": ["bad"],
      "result=fail&source=all": [lastRunId, "bad"],
      "source=monitors": [lastRunId],
      [`from=${createdAt}`]: ["broken", "bad"],
      [`to=${createdAt}&tag=nightly`]: ["good"],
    }))
      expect.soft(await api.ids(query), query).toEqual(ids);
    const summary = { total: 2, passed: 1, failed: 1, errored: 0 };
    expect((await api.list("result=fail")).runs).toMatchObject([{ checks: ["echo", "fails"], summary }]);
  });

  test("a submitted run retries only what did not pass", async () => {
    const api = await open();
    for (const mode of ["local", "remote"]) {
      const runners = ["echo", "fails"].map((name) => ({ name, region: "eu" }));
      const { jobs } = await api.run({ mode, runners, retries: 2 });
      expect(jobs[0].results.map(({ attempts }) => attempts)).toEqual([1, 3]);
    }
  });
});

test("a stranger is told nothing of monitors", async () => {
  const monitors = [{ name: "a", runner: "echo", ...YEARLY }];
  const { send } = await orchestrator({ store: ":memory:", trustLocal: false, monitors });
  const reads = ["", "/a", "/b", "/a/results", "/a/incidents", "/a/history"].map((path) => send(`/monitors${path}`));
  const writes = ["run", "mute"].map((path) => send(`/monitors/a/${path}`, { body: { for: "1h" } }));
  expect((await Promise.all([...reads, ...writes])).map(({ status }) => status)).toEqual(Array(8).fill(403));
});
