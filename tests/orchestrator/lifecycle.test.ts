import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { jobsOf, MODES, onEachStore, orchestrator, soon } from "./harness.ts";

const DAYS_PER_MS = 1 / 86_400_000;
const states = ({ jobs }) => jobs.map(({ state }) => state);
const statuses = ({ results }) => results.map(({ status }) => status);
const inOneJob = (...names) => names.map((name) => ({ name, region: "eu" }));

/** Waits for `count` runners to be held, and long enough to see one too many. */
async function expectHeld({ holds }, count) {
  await soon(() => holds.length).toBe(count);
  await sleep(100);
  expect(holds).toHaveLength(count);
}

await onEachStore((open) => {
  describe.each(MODES)("in %s mode", (mode) => {
    test("`concurrency` holds, a free slot is refilled, and the counters are live", async () => {
      const api = await open();
      const id = await api.submit({ mode, concurrency: 2, runners: jobsOf(4, "held") });
      expect(await api.status(id)).toMatchObject({ totalJobs: 4, completedJobs: 0 });
      await expectHeld(api, 2);
      const before = await api.status(id);

      api.holds.find(({ input }) => input.at === 1).release();
      await expectHeld(api, 3);
      const after = await api.status(id);
      expect(after).toMatchObject({ state: "running", totalJobs: 4, completedJobs: 1, failedJobs: 0 });
      expect(Date.parse(after.updatedAt)).toBeGreaterThan(Date.parse(before.updatedAt));
      const partial = await api.summary(id);
      expect(states(partial)).toEqual(["running", "completed", "running", "queued"]);
      expect(partial.summary).toEqual({ total: 1, passed: 1, failed: 0, errored: 0 });
      expect([partial.completedAt, partial.durationMs, partial.jobs[3].startedAt]).toEqual(Array(3).fill(undefined));

      await soon(() => api.holds.map(({ release }) => release()).length).toBe(4);
      expect((await api.finished(id)).summary.passed).toBe(4);
    });

    test("the deadline aborts active jobs, ends waiting ones and keeps what has finished", async () => {
      const api = await open();
      await api.run({ mode, runners: inOneJob("echo") });
      const [done, waiting] = jobsOf(2, "echo");
      const runners = [done, ...inOneJob("counts", "held", "fails"), waiting];
      const run = await api.run({ mode, runners, concurrency: 1, timeout: 1000 });

      expect([run.state, ...states(run)]).toEqual(["timed_out", "completed", "timed_out", "timed_out"]);
      // A region answers for a whole job at once.
      const first = mode === "local" ? "pass" : "error";
      expect(run.jobs.map(statuses)).toEqual([["pass"], [first, "error", "error"], ["error"]]);
      expect(run.jobs[1].results.map(({ name }) => name)).toEqual(["counts", "held", "fails"]);
      expect(run.summary).toMatchObject({ total: 5, failed: 0, errored: mode === "local" ? 3 : 4 });
      expect(await api.status(run.runId)).toMatchObject({ completedJobs: 1, failedJobs: 2 });
      await soon(() => api.holds[0].signal.aborted).toBe(true);
    });

    test("cancelling aborts what is unfinished, and a final state never changes", async () => {
      const api = await open();
      const [done, waiting] = jobsOf(2, "echo");
      const id = await api.submit({ mode, runners: [done, ...inOneJob("held", "echo"), waiting], concurrency: 1 });
      await soon(() => api.holds.length).toBe(1);
      const status = await api.cancel(id);
      expect(status).toMatchObject({ runId: id, state: "failed", totalJobs: 3, completedJobs: 1, failedJobs: 2 });
      await soon(() => api.holds[0].signal.aborted).toBe(true);

      const run = await api.summary(id);
      const cancelled = { state: "failed", error: "cancelled" };
      expect(run.jobs).toMatchObject([{ state: "completed" }, cancelled, cancelled]);
      expect(run.summary).toEqual({ total: 4, passed: 1, failed: 0, errored: 3 });

      api.holds[0].release();
      const later = await api.run({ mode, runners: [done] });
      expect([await api.cancel(id), await api.summary(id)]).toEqual([status, run]);
      expect((await api.cancel(later.runId)).state).toBe("completed");
    });
  });

  test("the runners of a job run one after another", async () => {
    const api = await open();
    await api.submit({ runners: [0, 1].map((at) => ({ name: "held", input: { at } })) });
    await expectHeld(api, 1);
    api.holds[0].release();
    await soon(() => api.holds.map(({ input }) => input.at)).toEqual([0, 1]);
  });

  test.each([
    ["4 jobs in each region", {}, "remote", 8],
    ["`maxJobsPerRegion`", { maxJobsPerRegion: 1 }, "remote", 2],
    ["`maxConcurrentJobs`", { maxConcurrentJobs: 3 }, "remote", 3],
    ["twice the cores in local jobs", {}, "local", Math.min(32, 2 * availableParallelism())],
  ])("a process runs at most %s", async (_name, options, mode, most) => {
    const api = await open(options);
    await api.submit({ mode, runners: [...jobsOf(20, "held", "eu"), ...jobsOf(20, "held", "us")] });
    await expectHeld(api, most);
  });

  test("a run is queued until a job starts, and its deadline counts from submission", async () => {
    const api = await open({ maxConcurrentJobs: 1 });
    await api.submit({ runners: inOneJob("held") });
    await soon(() => api.holds.length).toBe(1);
    const id = await api.submit({ runners: inOneJob("echo") });
    expect(await api.run({ runners: inOneJob("echo"), timeout: 50 })).toMatchObject({
      state: "timed_out",
      summary: { total: 1, errored: 1 },
    });
    expect(await api.summary(id)).toMatchObject({ state: "queued", jobs: [{ state: "queued", results: [] }] });
    api.holds[0].release();
    expect((await api.finished(id)).state).toBe("completed");
  });

  test("`close` lets the active job finish, and leaves the rest to the next handler", async () => {
    const api = await open();
    const id = await api.submit({ runners: [...inOneJob("held"), ...jobsOf(1, "echo")], concurrency: 1 });
    await soon(() => api.holds.length).toBe(1);
    const closed = api.close();
    expect(await Promise.race([closed, sleep(100, "waiting")])).toBe("waiting");
    expect((await api.send("", { body: { mode: "local", runners: inOneJob("echo") } })).status).toBe(503);
    api.holds[0].release();
    await closed;

    const run = await (await orchestrator({ store: api.store })).finished(id);
    expect(run.jobs).toMatchObject(Array(2).fill({ state: "completed", attempts: 1 }));
  });

  test("another handler on the store reads a run and cancels it", async () => {
    const api = await open();
    const id = await api.submit({ runners: inOneJob("held") });
    await soon(() => api.holds.length).toBe(1);
    const other = await orchestrator({ store: api.store });
    expect(await other.summary(id)).toEqual(await api.summary(id));
    await other.cancel(id);
    await soon(() => api.holds[0].signal.aborted).toBe(true);
  });

  test("`retentionDays` prunes the runs that finished longer ago, and no others", async () => {
    const api = await open();
    await api.run({ runId: "finished", runners: inOneJob("echo") });
    await api.submit({ runId: "unfinished", runners: inOneJob("held") });
    await soon(() => api.holds.length).toBe(1);

    const lenient = await orchestrator({ store: api.store, retentionDays: 1 });
    await lenient.ids();
    await sleep(200);
    expect(await lenient.ids()).toEqual(["unfinished", "finished"]);
    const strict = await orchestrator({ store: api.store, retentionDays: 50 * DAYS_PER_MS });
    await soon(strict.ids).toEqual(["unfinished"]);
    expect((await api.run({ runId: "finished", runners: inOneJob("fails") })).summary).toMatchObject({ total: 1 });
  });
});
