// The handler, the command line and discovery, each beside its baseline. Runs alternate, in processes of their own.
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { noopBody } from "./support/execute-handlers.mjs";
import { median } from "./support/median.mjs";
import { inProject, measureIn, runNode, scaled } from "./support/node-process.mjs";
import { socketRate } from "./support/socket-rate.mjs";

const BIN = join(import.meta.dirname, "../../typescript/runners/bin/runners.cjs");
const RATE_SCRIPT = join(import.meta.dirname, "support/execute-rate.mjs");
const SERVER_SCRIPT = join(import.meta.dirname, "support/execute-server.mjs");
const REQUESTS = scaled(5000);
const FILES = scaled(5000);
const RUNNER_FILES = 10;

const runnerFile = (name) => `import type { Runner } from "runners";
export const ${name}: Runner = async () => {
  "use runner";
  return { name: "${name}", status: "pass" };
};
`;
const ordinaryFunction = (index) => `/** Gives the rows that use more than a share of the total. */
export async function select${index}(rows: { size: number }[], total: number): Promise<number[]> {
  return rows.map((row) => row.size).filter((size) => size > total / ${index + 1});
}
`;

export default async function benchmark({ runs = 5 }) {
  console.table({
    "executes a second, 1 in flight; Hono and Zod": await executeRate(runs * 8, 1),
    "executes a second, 32 in flight; Hono and Zod": await executeRate(runs * 8, 32),
    "over a socket, 1 in flight; the same on Hono's Node server": await servedRate(runs * 4, 1),
    "over a socket, 32 in flight; the same on Hono's Node server": await servedRate(runs * 4, 32),
    "runners run (ms); node -e 0": await startTime(runs * 4),
    [`discovery of ${RUNNER_FILES} runners in ${FILES} files (ms); reading them`]: await discoveryTime(runs),
  });
}

/** Turns are short, since a shared machine changes speed from one second to the next. */
function executeRate(runs, inFlight) {
  return inProject({}, async (cwd) => {
    const sides = ["runners", "hono"].map((side) => fork(RATE_SCRIPT, [side], { cwd }));
    const rateOf = (side) => async () => {
      side.send({ requests: REQUESTS, inFlight });
      return (await once(side, "message"))[0];
    };
    try {
      return await compare(runs, ...sides.map(rateOf));
    } finally {
      for (const side of sides) side.kill();
    }
  });
}

function servedRate(runs, inFlight) {
  return inProject({}, async (cwd) => {
    const sides = ["runners", "hono"].map((side) => fork(SERVER_SCRIPT, [side], { cwd }));
    try {
      const ports = await Promise.all(sides.map((side) => once(side, "message")));
      return await compare(
        runs,
        ...ports.map(
          ([port]) =>
            () =>
              socketRate(port, noopBody("timed"), REQUESTS, inFlight),
        ),
      );
    } finally {
      for (const side of sides) side.kill();
    }
  });
}

function startTime(runs) {
  return inProject({ "runners/noop.ts": runnerFile("noop") }, (cwd) => {
    const time = (args, expected) => async () => {
      const { stdout, milliseconds } = await runNode(args, cwd);
      assert.match(stdout, expected);
      return milliseconds;
    };
    return compare(runs, time([BIN, "run"], /All runners passed \(1\/1\)/), time(["-e", "0"], /^$/));
  });
}

function discoveryTime(runs) {
  const ordinary = Array.from({ length: 16 }, (_, index) => ordinaryFunction(index)).join("\n");
  const files = Array.from({ length: FILES }, (_, index) => [
    `src/area${index % 10}/part${index % 250}/file${index}.ts`,
    index < RUNNER_FILES ? runnerFile(`check${index}`) : ordinary,
  ]);
  return inProject(Object.fromEntries(files), (cwd) => {
    const time = (pass, expected) => async () => {
      const { count, milliseconds } = await measureIn(cwd, "discovery-time.mjs", pass);
      assert.equal(count, expected);
      return milliseconds;
    };
    return compare(runs, time("discover", RUNNER_FILES), time("read", FILES));
  });
}

async function compare(runs, measureOurs, measureBaseline) {
  const measurePair = async () => ({ ours: await measureOurs(), baseline: await measureBaseline() });
  await measurePair(); // Warms the caches.
  const pairs = [];
  while (pairs.length < runs) pairs.push(await measurePair());
  return {
    runners: Math.round(median(pairs.map(({ ours }) => ours))),
    baseline: Math.round(median(pairs.map(({ baseline }) => baseline))),
    "median ratio": Number(median(pairs.map(({ ours, baseline }) => ours / baseline)).toFixed(2)),
  };
}
