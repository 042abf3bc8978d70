// The queue's tables hold the jobs of everything in a database that uses apalis.
import { afterAll, describe, expect, test } from "vitest";
import { hasPostgres, query, startPostgres } from "../support/postgres.mjs";
import { jobsOf, orchestrator, soon } from "./harness.ts";

const postgres = hasPostgres() ? await startPostgres() : undefined;
afterAll(() => postgres?.destroy());

describe.skipIf(!postgres)("in a shared database", () => {
  test("another app's jobs and workers are left alone", async () => {
    const store = await postgres.database();
    const api = await orchestrator({ store });
    const id = await api.submit({ runners: jobsOf(1, "held") });
    const column = async (sql) => (await query(store, sql)).flatMap(Object.values);
    await query(
      store,
      `INSERT INTO apalis.jobs (id, job_type, job, status, idempotency_key)
        VALUES ('done', 'mail', '', 'Done', NULL), ('pending', 'mail', '', 'Pending', '1:welcome');
      INSERT INTO apalis.workers (id, worker_type, storage_name, last_seen)
        VALUES ('mailer', 'mail', '', now() - interval '1 day')`,
    );
    await api.cancel(id);
    await api.run({ runners: jobsOf(1, "echo") });

    // Ours go at the next housekeeping.
    await soon(() => column("SELECT id FROM apalis.jobs ORDER BY id")).toEqual(["done", "pending"]);
    expect(await column("SELECT id FROM apalis.workers")).toContain("mailer");
  });

  test("orchestrators in separate schemas each run their own jobs", async () => {
    const database = await postgres.database();
    await query(database, `CREATE SCHEMA shop; CREATE SCHEMA "shop:region"`);
    const inSchema = (name) => `${database}?options=${encodeURIComponent(`-c search_path=${name}`)}`;
    const apis = await Promise.all(["shop", '"shop:region"'].map((name) => orchestrator({ store: inSchema(name) })));
    const runs = apis.flatMap((api) => Array.from({ length: 5 }, () => api.run({ runners: jobsOf(3, "echo") })));
    for (const { runId, jobs } of await Promise.all(runs)) {
      expect(jobs).toMatchObject(Array(3).fill({ attempts: 1, results: [{ details: { runId } }] }));
    }
  });

  test("queued runs that the queue has under other names, as 0.1.0 left them, or has lost, still run", async () => {
    const store = await postgres.database();
    const first = await orchestrator({ store, maxConcurrentJobs: 1 });
    const id = await first.submit({ runners: [...jobsOf(1, "held", "us"), ...jobsOf(4, "echo")], concurrency: 3 });
    await soon(() => first.holds.length).toBe(1);
    const closed = first.close();
    first.holds[0].release();
    await closed;
    await query(
      store,
      "DELETE FROM apalis.jobs WHERE idempotency_key = '1:1'; UPDATE apalis.jobs SET job_type = 'local'",
    );

    const { jobs } = await (await orchestrator({ store })).finished(id);
    expect(jobs).toMatchObject(Array(5).fill({ state: "completed", attempts: 1 }));
  });
});
