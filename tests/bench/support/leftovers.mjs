// Prints what a process holds as a workload goes on, then must exit by itself.
// Usage: node --expose-gc leftovers.mjs <requests | browser | guarded> <count> [url]
import { existsSync, readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createHttpRunner } from "runners/http";
import { withPlaywright } from "runners/playwright";
import { executeMany, HANDLERS, noopBody } from "./execute-handlers.mjs";

const STAGES = 5;
const [workload, count, url] = process.argv.slice(2);
let browser;

// The pipes to the parent would otherwise count as handles.
for (const stream of [process.stdout, process.stderr]) stream.unref?.();

async function title(ctx, input) {
  const opened = await withPlaywright(ctx, input.url, { waitUntil: "load" });
  browser = opened.browser;
  return { status: (await opened.page.title()).includes("Example Shop") ? "pass" : "fail" };
}

const [handler, body] =
  workload === "requests"
    ? [await HANDLERS.runners(), noopBody("memory")]
    : [
        createHttpRunner({ runners: { title }, trustLocal: true, allowTargets: [new URL(url).host] }),
        JSON.stringify({ runners: ["title"], url, publicOnly: workload === "guarded" }),
      ];

async function sample() {
  // Finalizers run between collections, and free native memory.
  for (let round = 0; round < 3; round++) {
    globalThis.gc();
    await sleep(50);
  }
  const { rss, heapUsed } = process.memoryUsage();
  const resources = process.getActiveResourcesInfo();
  const timers = resources.filter((kind) => kind === "Timeout").length;
  return {
    "RSS (MiB)": Math.round(rss / 2 ** 20),
    "heap (MiB)": Number((heapUsed / 2 ** 20).toFixed(1)),
    contexts: browser?.contexts().length ?? 0,
    timers,
    handles: resources.length - timers,
    // Descriptors include the engine's sockets, which Node.js does not know of.
    descriptors: existsSync("/proc/self/fd") ? readdirSync("/proc/self/fd").length : undefined,
  };
}

const rows = {};
const perStage = Math.ceil(count / STAGES);
for (let stage = 1; stage <= STAGES; stage++) {
  await executeMany(handler, body, perStage);
  rows[stage * perStage] = await sample();
}
console.log(JSON.stringify(rows));
