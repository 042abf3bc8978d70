import { describe, expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { chromeProcesses, isRunning, listeningAddresses, profileFolders } from "../support/processes.ts";
import { CONTINUE, savedActions, startRecording, verdict } from "../support/recording.ts";
import { replaySteps, startReplay } from "../support/replaying.ts";
import { serveSite } from "../support/site.ts";
import { block, command, evaluate, IDLE, report, testFile, until } from "../support/steps.ts";

const endlessWait = [report("'waiting'"), until("custom", { js: "false", timeout_ms: 50_000 })];

/** A replay that has reached a wait that will not end, with a TMPDIR of its own. */
async function startWaiting() {
  const tmp = tempFolder();
  const site = await serveSite({ "/": "" });
  const runner = startReplay(testFile(site.url, [block(endlessWait)]), { env: { TMPDIR: tmp } });
  await expect.poll(() => site.seen).toEqual(["waiting"]);
  return { tmp, site, runner, chrome: runningChrome(tmp) };
}

async function startPaused() {
  const tmp = tempFolder();
  const recording = await startRecording("", { env: { TMPDIR: tmp } });
  return { tmp, ...recording, chrome: runningChrome(tmp) };
}

function runningChrome(tmp) {
  expect(profileFolders(tmp)).toHaveLength(1);
  const processes = chromeProcesses(tmp);
  expect(processes).not.toEqual([]);
  return processes;
}

async function expectEnded(processes) {
  await expect.poll(() => processes.filter(({ pid }) => isRunning(pid))).toEqual([]);
}

async function expectNothingLeft({ tmp, chrome }) {
  await expectEnded(chrome);
  expect(profileFolders(tmp)).toEqual([]);
}

function killAll(processes) {
  for (const { pid } of processes) {
    try {
      process.kill(pid, "SIGKILL");
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
  }
}

describe.runIf(process.platform === "linux")("Chrome and its profile", () => {
  test.each([
    ["continue", 0],
    ["abort", 1],
  ])("are gone after %s", async (op, code) => {
    const run = await startPaused();
    expect((await run.runner.finish({ op, reason: "enough" })).code).toBe(code);
    await expectNothingLeft(run);
  });

  test.each([
    ["SIGINT", "a step", 130, startWaiting],
    ["SIGTERM", "a step", 143, startWaiting],
    ["SIGINT", "a pause", 130, startPaused],
    ["SIGTERM", "a pause", 143, startPaused],
  ])("are gone after %s during %s, with status %i", async (signal, _moment, code, start) => {
    const run = await start();
    run.runner.child.kill(signal);
    expect((await run.runner.exited).code).toBe(code);
    await expectNothingLeft(run);
  });

  test("are gone when the reader of stdout goes away", async () => {
    const run = await startPaused();
    run.runner.child.stdout.destroy();
    await run.runner.finish({ op: "url" });
    await expectNothingLeft(run);
  });

  test("are gone after kill -9: Chrome at once, the profile at the next run", async () => {
    const { tmp, site, runner, chrome } = await startWaiting();
    runner.child.kill("SIGKILL");
    await expectEnded(chrome);

    expect((await replaySteps(site.url, IDLE, { env: { TMPDIR: tmp } })).code).toBe(0);
    expect(profileFolders(tmp)).toEqual([]);
  });

  test("are left alone by another run while in use", async () => {
    const { tmp, site, runner } = await startPaused();
    const inUse = profileFolders(tmp);
    expect((await replaySteps(site.url, IDLE, { env: { TMPDIR: tmp } })).code).toBe(0);
    expect(profileFolders(tmp)).toEqual(inUse);
    expect(verdict(await runner.ask(command(evaluate("1"))))).toBe("passed");
  });
});

describe.runIf(process.platform === "linux")("Chrome", () => {
  test("listens on no TCP port, and neither does the runner", async () => {
    const { runner, chrome } = await startPaused();
    expect(listeningAddresses([process.pid]), "the test's own site shows that the probe works").not.toEqual([]);
    expect(listeningAddresses([runner.child.pid, ...chrome.map(({ pid }) => pid)])).toEqual([]);
  });

  test.each([
    ["dying", () => true],
    ["losing its tab", ({ commandLine }) => commandLine.includes("--type=renderer")],
  ])("%s in the middle of a step is a browser_error", async (_mishap, isVictim) => {
    const run = await startWaiting();
    killAll(run.chrome.filter(isVictim));
    const { code, last } = await run.runner.exited;
    expect([code, last.type, last.blocks[0].error.class]).toEqual([1, "replay_complete", "browser_error"]);
    await expectNothingLeft(run);
  });

  test("dying during a recording loses none of the steps before it", async () => {
    const { runner, chrome, file } = await startPaused();
    await runner.ask(command(evaluate("1")));
    killAll(chrome);
    await expectEnded(chrome);
    const { results } = await runner.finish(command(evaluate("2")), CONTINUE);
    expect(results.map(verdict)).toEqual(["passed", "browser_error"]);
    expect(savedActions(file)).toHaveLength(1);
  });
});
