// Time per step and peak memory as a test grows. Both should stay level.
import assert from "node:assert/strict";
import { median } from "./support/median.mjs";
import { watchMemory } from "./support/memory.mjs";
import { ours, timeReplay } from "./support/replay-process.mjs";
import { addTodos, clearCompleted, completeTodos, reportCompleted, serveTodoMvc } from "./support/todomvc.mjs";

const SIZES = [1000, 10_000];
// Each round ends with an empty list, so that any growth is the runner's or Chrome's and not the page's.
const ROUND = [...addTodos(1), ...completeTodos(1), reportCompleted, clearCompleted];

export default async function benchmark({ runs = 1 }) {
  const app = await serveTodoMvc();
  try {
    const rows = {};
    for (const size of SIZES) {
      const samples = [];
      while (samples.length < runs) samples.push(await measure(app, size));
      const typical = (key) => median(samples.map((sample) => sample[key]));
      rows[`${size} steps`] = {
        "total (s)": Number((typical("milliseconds") / 1000).toFixed(1)),
        "per step (ms)": Number((typical("milliseconds") / size).toFixed(2)),
        "runner peak RSS (MiB)": Math.round(typical("own")),
        "Chrome peak PSS (MiB)": Math.round(typical("descendants")),
      };
    }
    console.table(rows);
  } finally {
    app.close();
  }
}

async function measure(app, size) {
  const rounds = size / ROUND.length;
  let stopWatching;
  const milliseconds = await timeReplay(ours, app.testFile(Array(rounds).fill(ROUND).flat()), (pid) => {
    stopWatching = watchMemory(pid);
  });
  assert.deepEqual(app.takeReports(), Array(rounds).fill(1), "the replay left the page in the wrong state");
  return { milliseconds, ...stopWatching() };
}
