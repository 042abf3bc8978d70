// Throughput beside a bare queue worker, the wait for a job's start, and the cost of a status call, on each store.
// BARE_WORKER may name a built `bare_worker` example.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { hasPostgres, startPostgres } from "../support/postgres.mjs";
import { median } from "./support/median.mjs";
import { inProject, measureIn, scaled } from "./support/node-process.mjs";

const ROOT = join(import.meta.dirname, "../..");
const JOBS = scaled(2000);
const RUNNERS = `export async function noop() {
  "use runner";
  await globalThis.onJobStart?.();
  return { name: "noop", status: "pass" };
}`;

export default async function benchmark({ runs = 3 }) {
  const bareWorker = process.env.BARE_WORKER ?? buildBareWorker();
  await inProject({ "runners/noop.ts": RUNNERS }, async (cwd) => {
    const rows = {};
    async function measureOn(kind, newStore) {
      const ours = async (measure) => measureIn(cwd, "../orchestrator-process.mjs", measure, await newStore(), JOBS);
      const bare = async () => Number(execFileSync(bareWorker, [await newStore(), String(JOBS)]));
      const pairs = [];
      while (pairs.length < runs) pairs.push([await ours("throughput"), await bare()]);
      rows[`${kind}: no-op jobs a second; a bare apalis worker`] = compared(pairs, "ratio 0.8 or more");
      rows[`${kind}: submission to start, idle (ms)`] = { runners: round(await ours("start")), target: "10 or less" };
      rows[`${kind}: status of 10,000 jobs (ms); of 100`] = compared(await ours("status"), "ratio 3 or less");
    }

    let files = 0;
    await measureOn("SQLite", () => join(cwd, `store-${++files}.db`));
    if (hasPostgres()) {
      const postgres = await startPostgres();
      await measureOn("Postgres", () => postgres.database()).finally(() => postgres.destroy());
    }
    console.table(rows);
  });
}

function buildBareWorker() {
  const args = ["build", "--release", "--workspace", "--example", "bare_worker", "--message-format=json"];
  const lines = execFileSync("cargo", args, { cwd: ROOT, encoding: "utf8", maxBuffer: Infinity }).trim().split("\n");
  return lines.map((line) => JSON.parse(line)).find(({ target }) => target?.name === "bare_worker").executable;
}

const round = (figure) => Number(figure.toFixed(2));

function compared(pairs, target) {
  return {
    runners: round(median(pairs.map(([ours]) => ours))),
    baseline: round(median(pairs.map(([, baseline]) => baseline))),
    "median ratio": round(median(pairs.map(([ours, baseline]) => ours / baseline))),
    target,
  };
}
