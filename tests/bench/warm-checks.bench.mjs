// Recorded checks a minute over HTTP from `runners serve`, beside a Playwright whose browser is up already.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { median } from "./support/median.mjs";
import { inProject, scaled } from "./support/node-process.mjs";
import { replayOn } from "./support/playwright-steps.mjs";
import { addTodos, completeTodos, cycleFilters, reportCompleted, serveTodoMvc } from "./support/todomvc.mjs";

const BIN = join(import.meta.dirname, "../../typescript/runners/bin/runners.cjs");
const CHECKS = scaled(20);
const TODOS = 3;
const TOKEN = "benchmark";

export default async function benchmark({ runs = 3 }) {
  const app = await serveTodoMvc();
  const markdown = app.testFile([...addTodos(TODOS), ...completeTodos(TODOS), ...cycleFilters(1), reportCompleted]);
  const browser = await chromium.launch({ executablePath: process.env.CHROME_PATH });
  await inProject({ "tests/todos.md": markdown }, async (cwd) => {
    const env = { ...process.env, RUNNERS_TOKEN: TOKEN };
    const server = spawn(process.execPath, [BIN, "serve", "--port", "0"], { cwd, env, stdio: ["ignore", "pipe", 2] });
    try {
      const [url] = String((await once(server.stdout, "data"))[0]).match(/http:\S+/);
      const sides = [() => execute(url), () => replayWith(browser, join(cwd, "tests/todos.md"))];
      const rows = {};
      for (const inFlight of [1, availableParallelism()])
        rows[`${inFlight} at a time`] = await compare(
          runs,
          sides.map((check) => () => rateOf(app, check, inFlight)),
        );
      console.table(rows);
    } finally {
      server.kill();
      await Promise.all([once(server, "exit"), browser.close(), app.close()]);
    }
  });
}

async function execute(url) {
  const request = { method: "POST", headers: { authorization: `Bearer ${TOKEN}` }, body: '{"runners":["bench"]}' };
  const answer = await (await fetch(`${url}/api/runner/execute`, request)).json();
  assert.equal(answer.results?.[0].status, "pass", JSON.stringify(answer));
}

async function replayWith(browser, file) {
  const page = await browser.newPage();
  await replayOn(page, file);
  await page.close();
}

async function rateOf(app, check, inFlight) {
  let left = CHECKS;
  async function client() {
    while (left-- > 0) await check();
  }
  const start = performance.now();
  await Promise.all(Array.from({ length: inFlight }, client));
  const minutes = (performance.now() - start) / 60_000;
  assert.deepEqual(app.takeReports(), Array(CHECKS).fill(TODOS), "a check left the page in the wrong state");
  return CHECKS / minutes;
}

async function compare(runs, [ours, peer]) {
  await ours(); // Starts the workers and their browsers.
  const pairs = [];
  while (pairs.length < runs) pairs.push([await ours(), await peer()]);
  return {
    "runners serve": Math.round(median(pairs.map(([rate]) => rate))),
    Playwright: Math.round(median(pairs.map(([, rate]) => rate))),
    "median ratio": Number(median(pairs.map(([ours, peer]) => ours / peer)).toFixed(2)),
  };
}
