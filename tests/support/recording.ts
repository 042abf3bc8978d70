import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { tempFolder } from "./folders.ts";
import { runRunner, startRunner } from "./runner.ts";
import { serveSite } from "./site.ts";
import { command } from "./steps.ts";

export const CONTINUE = { op: "continue" };
export const QUICK = ["--timeout-ms", "800"];
export const ISO_TIME = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/);

/** Serves `html`, starts recording it to `file`, and waits for the opening `pause`. */
export async function startRecording(html, { pages = {}, path = "/", args = [], env = {}, out = "flow.md" } = {}) {
  const site = await serveSite({ "/": html, ...pages });
  const cwd = tempFolder();
  const recordArgs = ["record", site.url + path, "--instruction", "Try the page", "--out", out, "--headless"];
  const runner = startRunner([...recordArgs, ...args], { cwd, env });
  const pause = await runner.next();
  expect(pause.type, JSON.stringify(pause)).toBe("agentic_pause");
  return { site, runner, pause, cwd, file: join(cwd, out) };
}

/** Records `steps` on `before`, then serves `after` in its place. */
export async function recorded(before, steps, after = before) {
  const { site, runner, file } = await startRecording(before);
  const { last } = await runner.finish(...steps.map(command));
  expect(last).toMatchObject({ action_count: steps.length, failed_count: 0 });
  site.pages["/"] = after;
  site.seen.length = 0;
  return { site, file, replay: (...args) => runRunner(["run", "--test-file", file, "--headless", ...QUICK, ...args]) };
}

export function savedBlocks(file) {
  return JSON.parse(readFileSync(file, "utf8").match(/^```json\n(.*?)\n```$/ms)[1]);
}

export function savedEvidence(file) {
  return JSON.parse(readFileSync(file, "utf8").match(/^## Evidence\n\n```json\n(.*?)\n```$/ms)[1]);
}

export function savedActions(file) {
  return savedBlocks(file)[0].actions;
}

/** `passed`, or the error class. */
export const verdict = (result) => result.error?.class ?? result.status;
