// Main inputs at a usual size and at ten times that, each in a new process.
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { runScript } from "../support/projects.ts";
import { startRecording, verdict } from "../support/recording.ts";
import { mebibytes, serveNoop, show } from "./support.ts";

async function measure(pid, work) {
  const start = performance.now();
  await work();
  return { ms: Math.round(performance.now() - start), peakMiB: mebibytes(pid, "VmHWM") };
}

async function browserSteps(size) {
  const { runner } = await startRecording("");
  return measure(runner.child.pid, async () => {
    for (let step = 0; step < size; step++) {
      expect(verdict(await runner.ask({ op: "evaluate", js: `${step}` }))).toBe("passed");
    }
  });
}

async function submittedEntries(size) {
  const { child, send, post } = await serveNoop();
  const body = JSON.stringify({ mode: "local", runId: "run", runners: Array(size).fill({ name: "noop" }) });
  const read = async (path) => (await send(`/api/orchestrator/${path}`)).json();
  return measure(child.pid, async () => {
    expect((await post("/api/orchestrator", body)).status).toBe(200);
    await expect.poll(() => read("run/status"), { timeout: 120_000 }).toMatchObject({ state: "completed" });
    expect((await read("run")).summary.passed).toBe(size);
  });
}

const storedTurns = (Store, from) => async (size) => {
  const script = `import { ${Store} } from "${from}";
    const store = new ${Store}(${JSON.stringify(join(tempFolder(), "store"))});
    const message = { role: "user", content: "word ".repeat(100), timestamp: new Date().toISOString() };
    const start = performance.now();
    for (let turn = 0; turn < ${size}; turn++) await store.append("session", [message, message]);
    const { length } = await store.getMessages("session");
    const figures = { ms: Math.round(performance.now() - start), peakMiB: process.resourceUsage().maxRSS >> 10 };
    console.log(JSON.stringify({ length, ...figures }));
    await store.close();`;
  const { length, ...figures } = JSON.parse(await runScript(import.meta.dirname, script));
  expect(length).toBe(2 * size);
  return figures;
};

test.each([
  ["steps of a recording", 100, browserSteps],
  ["entries of a submission", 1000, submittedEntries],
  ["turns of a SQLite session", 100, storedTurns("SqliteStore", "@agent-runner/store-sqlite")],
  ["turns of a JSON session", 100, storedTurns("JsonFileStore", "@agent-runner/core")],
])("%s", async (name, size, work) => {
  const [usual, tenfold] = [await work(size), await work(10 * size)];
  show(name, { size, usual, tenfold });
  expect(tenfold.peakMiB).toBeLessThan(10 * usual.peakMiB);
});
