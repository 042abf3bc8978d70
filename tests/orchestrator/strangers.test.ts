// What a caller without a token can read and fill.
import { expect, test } from "vitest";
import { query } from "../support/postgres.mjs";
import { jobsOf, onEachStore, scriptedRegion, soon } from "./harness.ts";

const STRANGER = { headers: { "x-forwarded-for": "203.0.113.9" } };
const BUSY = { status: 429, body: { code: "BUSY" } };
const MIB = 2 ** 20;
const padded = (name, mebibytes) => ({
  mode: "local",
  runners: [{ name, input: { pad: "x".repeat(mebibytes * MIB) } }],
});
/** Each has a region of its own, and so is a job. */
const heldJobs = (length) => Array.from({ length }, (_, at) => ({ name: "held", region: `r${at}` }));

await onEachStore((open) => {
  test("a trusted caller's run is not there for a stranger", async () => {
    const api = await open();
    for (const publicOnly of [false, true]) {
      const { runId } = await api.run({ runners: [{ name: "echo" }], publicOnly });
      for (const path of [`/${runId}`, `/${runId}/status`]) {
        expect(await api.send(path, STRANGER)).toMatchObject({ status: 404, body: { code: "RUN_NOT_FOUND" } });
      }
    }
  });

  test("strangers fill only their share of the queue, and a trusted run goes past it", async () => {
    const api = await open({ maxConcurrentJobs: 2 });
    const flood = await api.submit({ runners: heldJobs(10_000), concurrency: 50 }, STRANGER);
    await soon(() => api.holds.length).toBe(1);
    const one = { body: { mode: "local", runners: heldJobs(1) }, ...STRANGER };
    expect(await api.send("", one)).toMatchObject(BUSY);
    expect((await api.run({ runners: jobsOf(3, "echo") })).summary.passed).toBe(3);
    await api.cancel(flood);
    expect((await api.send("", one)).status).toBe(200);
  });

  test("strangers fill only their share of the store, where old runs make room", async () => {
    const api = await open();
    const trusted = await api.run(padded("fails", 11));
    const [first, second] = [
      await api.run(padded("fails", 11), STRANGER),
      await api.run(padded("fails", 11), STRANGER),
    ];
    expect(await api.send("", { body: padded("fails", 11), ...STRANGER })).toMatchObject(BUSY);
    expect(await api.ids()).toHaveLength(3);
    // Only on this store can a test age the runs.
    if (!api.store.includes("://")) return;
    await query(api.store, "UPDATE orchestrator_runs SET completed_at = completed_at - 60000");
    const third = await api.run(padded("fails", 11), STRANGER);
    expect(await api.ids()).toEqual([third.runId, second.runId, trusted.runId]);
    expect((await api.send(`/${first.runId}`)).status).toBe(404);
  });

  test("a stranger's results count towards that share", async () => {
    const answer = JSON.stringify({ results: [{ name: "big", status: "pass", details: "x".repeat(33 * MIB) }] });
    const api = await open({ runners: { eu: (await scriptedRegion((response) => response.end(answer))).url } });
    const runners = [1, 2].map((url) => ({ name: "big", region: "eu", input: { url: `page ${url}` } }));
    const { jobs } = await api.run({ mode: "remote", runners, concurrency: 1 }, STRANGER);
    expect(jobs.map(({ state, error }) => [state, error])).toEqual([
      ["completed", undefined],
      ["failed", expect.stringContaining("64 MiB")],
    ]);
  });
});
