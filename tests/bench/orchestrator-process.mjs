// One measurement of an orchestrator on an empty store, as JSON. Usage: orchestrator-process.mjs <measure> <store> <jobs>
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { createOrchestratorHandler } from "runners/orchestrator";
import { median } from "./support/median.mjs";

const [measure, store, jobCount] = process.argv.slice(2);
const handler = createOrchestratorHandler({ store, trustLocal: true });

async function call(path, body) {
  const init = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await handler(new Request(`http://localhost/api/orchestrator${path}`, init));
  const answer = await response.json();
  assert.equal(response.status, 200, answer.message);
  return answer;
}

/** Each entry has a region of its own, and so is a job. */
async function submit(jobs, options) {
  const runners = Array.from({ length: jobs }, (_, job) => ({ name: "noop", region: `r${job}` }));
  return (await call("", { mode: "local", runners, ...options })).runId;
}

async function complete(jobs) {
  const runId = await submit(jobs);
  let status;
  do {
    await sleep(20);
    status = await call(`/${runId}/status`);
  } while (["queued", "running"].includes(status.state));
  assert.equal(status.completedJobs, jobs);
  return runId;
}

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const measures = {
  /** Jobs a second, from before the submission until the last result is stored. */
  async throughput() {
    const [jobs, start] = [Number(jobCount), performance.now()];
    const runId = await complete(jobs);
    const seconds = (performance.now() - start) / 1000;
    assert.equal((await call(`/${runId}`)).summary.passed, jobs);
    return jobs / seconds;
  },

  /** Median milliseconds from before the submission to the runner's first line. */
  async start() {
    const waits = [];
    while (waits.length < 50) {
      await sleep(60);
      const started = new Promise((resolve) => {
        globalThis.onJobStart = () => resolve(performance.now());
      });
      const before = performance.now();
      await submit(1);
      waits.push((await started) - before);
    }
    return median(waits);
  },

  /** Pairs of milliseconds for a large and a small run. Each has a job that holds up the rest, so both are running. */
  async status() {
    const held = [];
    globalThis.onJobStart = () => new Promise((release) => held.push(release));
    const runIds = [await submit(10_000, { concurrency: 1 }), await submit(100, { concurrency: 1 })];
    while (held.length < 2) await sleep(20);
    const time = (runId) => timed(() => call(`/${runId}/status`));
    const pairs = [];
    while (pairs.length < 500) pairs.push([await time(runIds[0]), await time(runIds[1])]);
    for (const runId of runIds) await call(`/${runId}/cancel`, {});
    for (const release of held) release();
    return pairs;
  },
};

// Opens the store and loads the runner.
await complete(1);
console.log(JSON.stringify(await measures[measure]()));
await handler.close();
