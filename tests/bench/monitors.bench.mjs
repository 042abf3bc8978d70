// One process with 1,000 no-op monitors in three regions, on a store that holds ten million results.
// MINUTES is the length of each part, and RESULTS the size of the store.
import { execFileSync, fork } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { median } from "./support/median.mjs";
import { inProject, scaled } from "./support/node-process.mjs";

const MINUTES = Number(process.env.MINUTES ?? 4);
const RESULTS = Number(process.env.RESULTS ?? scaled(10_000_000));
const MONITORS = scaled(1000);
const REGIONS = ["eu", "us", "ap"];
const REQUESTS = [
  "/monitors",
  ...["", "/results", "/incidents", "/history?days=1", "/history?days=14", "/history?days=400"].map(
    (end) => `/monitors/m7${end}`,
  ),
  ...["", "source=all", "monitor=m7", "source=all&result=fail", "source=all&check=noop&result=pass"].map(
    (query) => `?${query}`,
  ),
  ...["check=absent", "tag=absent", `to=${new Date(Date.now() - 3_600_000).toISOString()}`].map(
    (query) => `?source=all&${query}`,
  ),
];

/** One server for all the regions. It notes when each run first reached one. */
async function serveRegions() {
  const arrivals = new Map();
  const server = createServer(async (request, response) => {
    const { runId } = await json(request);
    if (!arrivals.has(runId)) arrivals.set(runId, Date.now());
    const results = [{ name: "noop", status: "pass", durationMs: Math.round(200 + 200 * Math.random()) }];
    response.setHeader("content-type", "application/json").end(JSON.stringify({ results }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const runners = Object.fromEntries(REGIONS.map((name) => [name, `http://127.0.0.1:${server.address().port}`]));
  return { server, arrivals, runners };
}

async function withOrchestrator(cwd, options, work) {
  const monitors = Array.from({ length: MONITORS }, (_, at) => ({
    name: `m${at}`,
    runner: "noop",
    every: "1m",
    regions: REGIONS,
  }));
  const child = fork(join(import.meta.dirname, "support/monitors-process.mjs"), { cwd });
  const ask = async (message) => child.send(message) && (await once(child, "message"))[0];
  const url = await ask({ monitors, trustLocal: true, ...options });
  const get = async (path) => (await fetch(`${url}/api/orchestrator${path}`)).json();
  await work({ get, megabytes: () => ask("memory") }).finally(() => child.kill());
  await once(child, "exit");
}

async function eachMinute(read) {
  const figures = [];
  while (figures.length < MINUTES) figures.push(await sleep(60_000).then(read));
  return figures.join(", ");
}

async function timeRequests(get) {
  const rows = {};
  for (const path of REQUESTS) {
    const times = [];
    while (times.length < 10) {
      const start = performance.now();
      await get(path);
      times.push(performance.now() - start);
    }
    rows[path] = {
      "median ms": Math.round(median(times)),
      "slowest ms": Math.round(Math.max(...times)),
      target: "under 100",
    };
  }
  console.table(rows);
}

async function reportDelays(get, arrivals, startedAt) {
  const delays = [];
  for (let at = 0; at < MONITORS; at++) {
    const { results } = await get(`/monitors/m${at}/results?limit=${(MINUTES + 2) * REGIONS.length}`);
    const fresh = results.filter(({ region, at }) => region === REGIONS[0] && Date.parse(at) >= startedAt);
    delays.push(...fresh.map(({ at, runId }) => arrivals.get(runId) - Date.parse(at)));
  }
  delays.sort((one, other) => one - other);
  const prompt = delays.filter((ms) => ms < 1000).length / delays.length;
  console.log(`${delays.length} ticks; ${(100 * prompt).toFixed(2)}% reached a region within a second (target 99%).`);
  console.log(`Median ${median(delays)} ms, 99th percentile ${delays[Math.floor(delays.length * 0.99)]} ms.`);
}

export default async function benchmark() {
  const { server, arrivals, runners } = await serveRegions();
  await inProject({}, async (cwd) => {
    const [full, brief] = [join(cwd, "full.db"), join(cwd, "brief.db")];
    const megabytesOf = (store) => Math.round(statSync(store).size / 2 ** 20);
    await withOrchestrator(cwd, { store: full, runners: {}, monitors: [] }, async () => {});
    execFileSync(
      "python3",
      [join(import.meta.dirname, "support/fill-history.py"), full, MONITORS, RESULTS].map(String),
    );
    execFileSync("sync");
    console.log(`${RESULTS} results, with their runs and summaries, take ${megabytesOf(full)} MB.`);

    await withOrchestrator(cwd, { store: full, runners }, async ({ get, megabytes }) => {
      const startedAt = Date.now();
      console.log(`Memory at each minute (MB): ${await eachMinute(megabytes)}`);
      await reportDelays(get, arrivals, startedAt);
      await timeRequests(get);
    });
    await withOrchestrator(cwd, { store: brief, runners, retentionDays: 1 / 1440 }, async () => {
      const sizes = await eachMinute(() => (statSync(brief).size / 2 ** 20).toFixed(1));
      console.log(`With a retention of a minute, the store at each minute (MB): ${sizes}`);
    });
  });
  server.close().closeAllConnections();
}
