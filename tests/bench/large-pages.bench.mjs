// Snapshots and replays on pages of 50,000 elements, beside Playwright. `BENCH_SHAPE` picks one page.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { startRunner } from "./apps/support/runner-process.mjs";
import { SHAPES, STEPS, serveLargePages } from "./support/large-pages.mjs";
import { connect } from "./support/mcp-client.mjs";
import { median } from "./support/median.mjs";
import { inProject } from "./support/node-process.mjs";
import { CHROME_PATH, ours, playwright, testFile, timeReplay } from "./support/replay-process.mjs";

export default async function benchmark({ runs = 3 }) {
  const site = await serveLargePages();
  try {
    const [snapshots, replays] = [{}, {}];
    for (const shape of process.env.BENCH_SHAPE?.split(",") ?? Object.keys(SHAPES)) {
      const url = `${site.origin}/${shape}`;
      const { recording, ...times } = await inProject({}, (folder) => record(url, folder, runs));
      const overMcp = await inProject({}, (folder) => timeOverMcp(url, folder, runs));
      snapshots[shape] = { ...times, "MCP (ms)": overMcp, ...(await timeInPlaywright(url, runs)) };
      replays[shape] = await compareReplays(url, recording, runs);
    }
    console.table(snapshots);
    console.table(replays);
  } finally {
    site.close();
  }
}

async function medianTime(runs, work) {
  const times = [];
  while (times.length < runs) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return Math.round(median(times));
}

async function record(url, folder, runs) {
  const file = join(folder, "recorded.md");
  const runner = startRunner(["record", url, "--instruction", "Use a large page", "--out", file], folder);
  async function ask(command) {
    runner.send(command);
    assert.ifError((await runner.receive()).error?.detail);
  }

  await runner.receive();
  const recordingTime = await medianTime(1, async () => {
    for (const step of STEPS) await ask(step);
  });
  const snapshotTime = await medianTime(runs, () => ask({ op: "snapshot" }));
  runner.send({ op: "continue" });
  await runner.finish();
  return { recording: readFileSync(file, "utf8"), "recording (ms)": recordingTime, "snapshot (ms)": snapshotTime };
}

async function timeOverMcp(url, folder, runs) {
  const server = startRunner(["mcp"], folder);
  const call = await connect(server);
  await call("start_recording", { url, instruction: "Read a large page", name: "large" });
  return medianTime(runs, () => call("snapshot", {})).finally(server.finish);
}

async function timeInPlaywright(url, runs) {
  const browser = await chromium.launch({ executablePath: CHROME_PATH });
  try {
    const page = await browser.newPage();
    await page.goto(url);
    return { "ariaSnapshot (ms)": await medianTime(runs, () => page.locator("body").ariaSnapshot({ timeout: 0 })) };
  } finally {
    await browser.close();
  }
}

async function compareReplays(url, recording, runs) {
  const actions = STEPS.map(({ op, ...args }) => ({ primitive: op, args }));
  const written = testFile(url, actions);
  const rounds = [];
  while (rounds.length < runs) {
    rounds.push({
      written: await timeReplay(ours, written),
      peer: await timeReplay(playwright, written),
      recorded: await timeReplay(ours, recording),
    });
  }
  const time = (side) => Math.round(median(rounds.map((it) => it[side])));
  const ratio = (side) => Number(median(rounds.map((it) => it.peer / it[side])).toFixed(2));
  return {
    "Playwright (ms)": time("peer"),
    "written (ms)": time("written"),
    "its ratio": ratio("written"),
    "recorded (ms)": time("recorded"),
    "that one's ratio": ratio("recorded"),
  };
}
