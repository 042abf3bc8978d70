// Whole-process replay time beside Playwright. Runs alternate, so that a busy spell slows both sides of a ratio.
import assert from "node:assert/strict";
import { median } from "./support/median.mjs";
import { watchMemory } from "./support/memory.mjs";
import { ours, playwright, playwrightTest, timeReplay } from "./support/replay-process.mjs";
import { addTodos, completeTodos, cycleFilters, reportCompleted, serveTodoMvc } from "./support/todomvc.mjs";

const FLOWS = {
  short: { todos: 1, rounds: 0 },
  long: { todos: 15, rounds: 5 },
  suite: { todos: 3, rounds: 1, files: 10 },
};

export default async function benchmark({ runs = 7 }) {
  const app = await serveTodoMvc();
  try {
    const rows = {};
    for (const [name, flow] of Object.entries(FLOWS)) rows[name] = await compare(app, flow, runs);
    console.table(rows);
  } finally {
    app.close();
  }
}

async function compare(app, { todos, rounds, files = 1 }, runs) {
  const steps = [...addTodos(todos), ...completeTodos(todos), ...cycleFilters(rounds), reportCompleted];
  const markdown = Array(files).fill(app.testFile(steps));

  async function timePair() {
    const pair = { ours: await timeReplay(ours, markdown), peer: await timeReplay(playwright, markdown) };
    pair.framework = await timeReplay(playwrightTest, markdown);
    assert.deepEqual(app.takeReports(), Array(3 * files).fill(todos), "a replay left the page in the wrong state");
    return pair;
  }

  await timePair(); // Warms the disk cache.
  const pairs = [];
  while (pairs.length < runs) pairs.push(await timePair());

  // In runs of their own, since sampling takes time.
  const peaks = [];
  for (const replayer of [ours, playwright, playwrightTest]) {
    let stop;
    await timeReplay(replayer, markdown, (pid) => {
      stop = watchMemory(pid, 50);
    });
    const { own, descendants } = stop();
    peaks.push(Math.round(own + descendants));
  }
  app.takeReports();

  return {
    files,
    steps: steps.length * files,
    "st4ck-runner (ms)": Math.round(median(pairs.map((pair) => pair.ours))),
    "Playwright (ms)": Math.round(median(pairs.map((pair) => pair.peer))),
    "median ratio": Number(median(pairs.map((pair) => pair.peer / pair.ours)).toFixed(2)),
    "@playwright/test (ms)": Math.round(median(pairs.map((pair) => pair.framework))),
    "its ratio": Number(median(pairs.map((pair) => pair.framework / pair.ours)).toFixed(2)),
    "peak MiB of the three": peaks.join(", "),
  };
}
