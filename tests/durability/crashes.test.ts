import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { hasPostgres, startPostgres } from "../support/postgres.mjs";
import { expectOneResultEach, expectOneStartEach, test, until } from "./cluster.ts";

const withPostgres = test.skipIf(!hasPostgres());

async function usePostgres(cluster, onTestFinished) {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.destroy());
  cluster.store = await postgres.database();
  return postgres;
}

test.concurrent("a job that kills its process every time fails after three attempts", async ({ cluster, witness }) => {
  witness.answer();
  const first = await cluster.embed();
  const request = cluster.jobs("local", 2, { concurrency: 1, runId: "doomed" });
  request.runners[0].name = "fatal";
  // The process may die before its answer is out.
  await Promise.allSettled([first.submit(request)]);
  expect(await first.exited).toBe("SIGKILL");
  expect(await (await cluster.embed()).exited).toBe("SIGKILL");
  expect(await (await cluster.embed()).exited).toBe("SIGKILL");

  expect(await (await cluster.embed()).finished("doomed")).toMatchObject({
    state: "failed",
    summary: { total: 2, passed: 1, errored: 1 },
    jobs: [
      { state: "failed", attempts: 3, error: expect.stringContaining("died"), results: [{ status: "error" }] },
      { state: "completed", attempts: 1 },
    ],
  });
  expect(readFileSync(join(cluster.folder, "fatal.log"), "utf8")).toBe("started\n".repeat(3));
}, 90_000);

test.concurrent.for(["local", "remote"])(
  "a %s run on SQLite resumes unasked after kill -9",
  async (mode, { cluster, witness }) => {
    witness.answer(({ serial }) => (serial < 4 ? 0 : undefined));
    const first = await cluster.serve();
    const runId = await first.submit(cluster.jobs(mode, 10, { concurrency: 2 }));
    await until(() => expect(witness.visits).toHaveLength(6));
    await first.signal("SIGKILL");
    await until(() => expect(witness.in("dropped")).toHaveLength(2));

    witness.answer();
    const second = await cluster.serve();
    await until(() => expect(witness.in("answered")).toHaveLength(10));
    const { jobs } = await expectOneResultEach(second, runId, witness, 10);
    expect(witness.visits).toHaveLength(12);
    expect(jobs.map(({ attempts }) => attempts)).toEqual(jobs.map((_, job) => witness.startsOf(job).length));
  },
);

withPostgres.concurrent(
  "three processes on Postgres keep to `concurrency`, then outlast a kill and a database restart",
  async ({ cluster, witness, onTestFinished }) => {
    const postgres = await usePostgres(cluster, onTestFinished);
    const servers = await Promise.all([cluster.serve(), cluster.serve(), cluster.serve()]);
    // A process has four calls to a region in flight at most, so nine need all three.
    const runId = await servers[0].submit(cluster.jobs("remote", 60, { concurrency: 9 }));
    await until(() => expect(witness.in("open")).toHaveLength(9));
    witness.answer(({ serial }) => (serial < 30 ? 20 + (serial % 5) * 20 : undefined));
    await until(() => expect(witness.visits).toHaveLength(39));
    expect(witness.mostOpen).toBe(9);
    expect(new Set(witness.visits.map(({ job }) => job)).size).toBe(39);

    await servers[0].signal("SIGKILL");
    await until(() => expect(witness.in("dropped")).not.toHaveLength(0));
    await postgres.stop();
    // These results arrive while there is nowhere to keep them.
    witness.answer(() => 50);
    await until(() => expect(witness.in("open")).toHaveLength(0));
    await postgres.start();

    const run = await expectOneResultEach(servers[1], runId, witness, 60);
    expect(await servers[2].finished(runId)).toEqual(run);
    for (const { job } of witness.in("dropped")) expect(run.jobs[job].attempts).toBeGreaterThan(1);
  },
);

withPostgres.concurrent(
  "a database restart alone starts no active job again",
  async ({ cluster, witness, onTestFinished }) => {
    const postgres = await usePostgres(cluster, onTestFinished);
    const first = await cluster.serve();
    const runId = await first.submit(cluster.jobs("remote", 4));
    await until(() => expect(witness.in("open")).toHaveLength(4));
    await cluster.serve();
    await postgres.stop();
    await sleep(1500);
    await postgres.start();
    // Long enough for a silent worker to count as dead.
    await sleep(7000);
    witness.answer();
    await expectOneStartEach(first, runId, witness, 4);
  },
);
