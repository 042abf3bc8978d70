import { PostgresStore } from "@agent-runner/store-postgres";
import { afterAll, describe, expect, test } from "vitest";
import { jobsOf, orchestrator, soon } from "../orchestrator/harness.ts";
import { hasPgBouncer, throughPgBouncer } from "../support/pgbouncer.ts";
import { hasPostgres, query, startPostgres } from "../support/postgres.mjs";
import { agent, closing, log, message, range, wholeTurns } from "./records.ts";

const postgres = hasPostgres() && hasPgBouncer() ? await startPostgres() : undefined;
afterAll(() => postgres?.destroy());

// Few sessions, lent in turn, so that a client seldom gets the same one twice.
const BY_TRANSACTION = { pool_mode: "transaction", default_pool_size: 3, server_round_robin: 1 };

describe.skipIf(!postgres).each([
  ["its defaults", {}],
  ["transaction pooling", BY_TRANSACTION],
])("through PgBouncer with %s", (_name, settings) => {
  test("two agent stores migrate, write and read at once", async () => {
    const connection = await throughPgBouncer(postgres, await postgres.database(), settings);
    const stores = range(2).map(() => closing(new PostgresStore(connection)));
    async function use(index) {
      const [store, id] = [stores[index % 2], `${index}`];
      await store.putAgent(agent(id));
      await store.append("shared", [message(`${id}?`), message(`${id}!`)]);
      await store.log(log(id));
      expect([await store.getAgent(id), await store.getLog(id)]).toMatchObject([{ id }, log(id)]);
    }
    await Promise.all(range(40).map(use));
    expect(wholeTurns(await stores[0].getMessages("shared"))).toHaveLength(40);
  });

  test("two orchestrators start together, run each job once and cancel, with no failed query", async () => {
    const direct = await postgres.database();
    const store = await throughPgBouncer(postgres, direct, settings);
    const logged = postgres.errors.length;
    const apis = await Promise.all(range(2).map(() => orchestrator({ store })));
    const request = { mode: "remote", runners: jobsOf(8, "echo"), concurrency: 3 };
    for (const { jobs } of await Promise.all(range(6).map((index) => apis[index % 2].run(request)))) {
      expect(jobs).toMatchObject(Array(8).fill({ state: "completed", attempts: 1 }));
    }

    const id = await apis[0].submit({ runners: jobsOf(1, "held") });
    await soon(() => apis[0].holds.length).toBe(1);
    await apis[1].cancel(id);
    await soon(() => apis[0].holds[0].signal.aborted).toBe(true);
    expect(postgres.errors.slice(logged)).toEqual([]);
    expect(await query(direct, "SELECT pid FROM pg_locks WHERE locktype = 'advisory'")).toEqual([]);
  });
});

test.skipIf(!postgres)("a direct connection reads without the round trips of a transaction", async () => {
  const connection = await postgres.database();
  await closing(new PostgresStore(`${connection}?application_name=reader`)).listAgents();
  const latest = await query(connection, "SELECT query FROM pg_stat_activity WHERE application_name = 'reader'");
  expect(latest).toContainEqual({ query: expect.stringContaining("FROM ar_agents") });
});
