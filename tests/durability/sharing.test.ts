import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, describe, expect } from "vitest";
import { hasPostgres, startPostgres } from "../support/postgres.mjs";
import { expectOneStartEach, test, until } from "./cluster.ts";

const postgres = hasPostgres() ? await startPostgres() : undefined;
afterAll(() => postgres?.destroy());

describe.concurrent.each(postgres ? ["SQLite", "Postgres"] : ["SQLite"])("on one %s store", (kind) => {
  test.beforeEach(async ({ cluster }) => {
    if (kind === "Postgres") cluster.store = await postgres.database();
  });

  test.concurrent("jobs that outlast the heartbeat's limit on a full worker run once", async ({ cluster, witness }) => {
    const full = await cluster.serve();
    const runId = await full.submit(cluster.jobs("remote", 6));
    await until(() => expect(witness.in("open")).toHaveLength(4));
    // This one has room for any job that looks abandoned.
    await cluster.serve();
    await sleep(7000);
    expect(witness.in("open")).toHaveLength(6);
    witness.answer();
    await expectOneStartEach(full, runId, witness, 6);
  });

  test.concurrent("two processes that start together share a run and its `concurrency`", async ({
    cluster,
    witness,
  }) => {
    const [first, second] = await Promise.all([cluster.serve(), cluster.serve()]);
    // A process has four calls to a region in flight at most, so six need both.
    const runId = await first.submit(cluster.jobs("remote", 40, { concurrency: 6 }));
    await until(() => expect(witness.in("open")).toHaveLength(6));
    witness.answer(({ serial }) => (serial % 4) * 15);
    await expectOneStartEach(second, runId, witness, 40);
    expect(witness.mostOpen).toBe(6);
  });

  test.concurrent("a cancel through another process aborts the runners", async ({ cluster, witness }) => {
    const working = await cluster.serve();
    const runId = await working.submit(cluster.jobs("local", 4, { concurrency: 2, timeout: 600_000 }));
    await until(() => expect(witness.in("open")).toHaveLength(2));
    const other = await cluster.embed();
    expect(await other.cancel(runId)).toMatchObject({ state: "failed", completedJobs: 0, failedJobs: 4 });
    await until(() => expect(witness.in("dropped")).toHaveLength(2));

    const { jobs, summary } = await working.finished(runId);
    expect(jobs).toMatchObject(Array(4).fill({ state: "failed", error: "cancelled" }));
    expect(summary).toEqual({ total: 4, passed: 0, failed: 0, errored: 4 });
    expect(witness.visits).toHaveLength(2);
  });

  test.concurrent("a large cancelled run does not hold up the next", async ({ cluster, witness }) => {
    const server = await cluster.serve();
    await server.cancel(await server.submit(cluster.jobs("remote", 10_000)));
    witness.answer();
    const runId = await server.submit(cluster.jobs("remote", 1, { timeout: 10_000 }));
    expect(await server.finished(runId)).toMatchObject({ state: "completed", summary: { passed: 1 } });
  });

  test.concurrent.for([
    ["SIGTERM", "serve", "local", 143],
    ["close()", "embed", "remote", 0],
  ])("%s finishes active jobs and leaves the rest to others", async ([, start, mode, status], { cluster, witness }) => {
    const leaving = await cluster[start]();
    const runId = await leaving.submit(cluster.jobs(mode, 8, { concurrency: 2, timeout: 600_000 }));
    await until(() => expect(witness.in("open")).toHaveLength(2));
    const exited = leaving.signal("SIGTERM");
    await until(() => leaving.expectClosing(runId));

    // One job goes on, so the process is still there while the others need a new home.
    witness.answer(({ serial }) => (serial === 0 ? undefined : 0));
    await sleep(1000);
    expect(witness.visits).toHaveLength(2);
    const staying = await cluster.serve();
    await until(() => expect(witness.in("answered")).toHaveLength(7));
    expect(leaving.child.exitCode).toBeNull();

    witness.answer();
    expect(await exited).toBe(status);
    await expectOneStartEach(staying, runId, witness, 8);
  });

  test.concurrent("a script stays for the run that it submitted, then exits by itself", async ({
    cluster,
    witness,
  }) => {
    witness.answer(() => 300);
    const body = JSON.stringify(cluster.jobs("remote", 3, { concurrency: 1, runId: "unwatched" }));
    const script = cluster.script(`import { createOrchestratorHandler } from "runners/orchestrator";
      const init = { method: "POST", headers: { authorization: "Bearer " + process.env.RUNNERS_TOKEN }, body: ${JSON.stringify(body)} };
      await createOrchestratorHandler()(new Request("http://localhost/api/orchestrator", init));`);
    expect(await script.exited, script.output).toBe(0);
    expect(witness.in("answered")).toHaveLength(3);
    await expectOneStartEach(await cluster.embed(), "unwatched", witness, 3);
  });
});
