// Agents at scale. Memory should stay level, and a turn in a long session should cost at most twice one in a short.
import assert from "node:assert/strict";
import { join } from "node:path";
import { PostgresStore } from "@agent-runner/store-postgres";
import { SqliteStore } from "@agent-runner/store-sqlite";
import { hasPostgres, startPostgres } from "../support/postgres.mjs";
import { courierRunner, repeat } from "./support/courier.mjs";
import { median } from "./support/median.mjs";
import { withModelServer } from "./support/model-server.mjs";
import { inProject, measureIn, scaled } from "./support/node-process.mjs";

const [SHORT, LONG] = [100, scaled(10_000)];
const AT_ONCE = scaled(1000);
const TURNS_PER_RUN = 10;

export default function benchmark({ runs = 5 }) {
  return withModelServer((baseURL) =>
    inProject({}, async (cwd) => {
      console.log("Memory, by two-step invocations done");
      console.table(await measureIn(cwd, "invocation-memory.mjs", baseURL, scaled(100_000)));
      console.log(`${AT_ONCE} five-step invocations at once: ${await burst(baseURL)} ms`);

      const measure = (store) => turnTimes(courierRunner(baseURL, store), runs * TURNS_PER_RUN);
      const rows = { SQLite: await measure(new SqliteStore(join(cwd, "agents.db"))) };
      if (hasPostgres()) {
        const postgres = await startPostgres();
        try {
          rows.Postgres = await measure(new PostgresStore(await postgres.database()));
        } finally {
          await postgres.destroy();
        }
      }
      console.log("A turn, by messages in its session");
      console.table(rows);
    }),
  );
}

async function burst(baseURL) {
  const [runner, start] = [courierRunner(baseURL), performance.now()];
  await repeat(AT_ONCE, AT_ONCE, async () => assert.equal((await runner.invoke("courier", "5")).output, "5 steps"));
  return Math.round(performance.now() - start);
}

async function turnTimes(runner, turns) {
  const time = async (sessionId) => {
    const start = performance.now();
    assert.equal((await runner.invoke("courier", "1", { sessionId })).output, "1 steps");
    return performance.now() - start;
  };
  // Each short turn has a session of its own, since turns lengthen it.
  const shortIds = Array.from({ length: turns }, (_, turn) => `short-${turn}`);
  await runner.sessions.append("long", history(LONG));
  for (const id of shortIds) await runner.sessions.append(id, history(SHORT));
  const pairs = [];
  for (const id of shortIds) pairs.push([await time(id), await time("long")]);
  await runner.shutdown();
  const [short, long] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
  const round = (value) => Number(value.toFixed(2));
  return { [`short, ${SHORT} (ms)`]: round(short), [`long, ${LONG} (ms)`]: round(long), ratio: round(long / short) };
}

function history(length) {
  const timestamp = new Date().toISOString();
  const content = "A sentence of an ordinary conversation. ".repeat(5);
  return Array.from({ length }, (_, index) => ({ role: index % 2 ? "assistant" : "user", content, timestamp }));
}
