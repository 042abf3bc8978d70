// Records a flow on the old release, at a model's pace.
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { withApp } from "./app-process.mjs";
import { digest, recordingsFolder } from "./environment.mjs";
import { startRunner } from "./runner-process.mjs";

export const STEP_LIMIT_MS = 10_000;

export const recordingOf = ({ id, start, commands, pace_ms, app }) =>
  join(recordingsFolder(), `${id}-${digest([start, commands, pace_ms, app.releases.old])}.md`);

async function sendSteps(runner, { commands, pace_ms }) {
  const opening = await runner.receive();
  if (opening.error) return opening.error.detail;
  for (const [at, command] of commands.entries()) {
    await sleep(pace_ms);
    runner.send({ ...command, timeout_ms: STEP_LIMIT_MS });
    const { status, error } = await runner.receive();
    if (status !== "passed") return `step ${at + 1}: ${error?.detail}`;
  }
}

async function record(flow, origin, file) {
  mkdirSync(dirname(file), { recursive: true });
  const args = ["record", origin + flow.start, "--instruction", flow.instruction, "--out", file];
  if (flow.signIn) args.push("--session", recordingOf(flow.signIn));
  const runner = startRunner(args, flow.app.folder);
  const problem = await sendSteps(runner, flow);
  runner.send({ op: problem ? "abort" : "continue" });
  const { status, messages } = await runner.finish();
  if (status === 0) return;
  rmSync(file, { force: true });
  return problem ?? JSON.stringify(messages.at(-1));
}

/** Gives the reason if the flow could not be recorded. */
export async function ensureRecorded(flow) {
  const file = recordingOf(flow);
  if (existsSync(file)) return;
  // A sign-in follows its test to another address only if both were recorded at the same one.
  return withApp(flow, {}, async (origin) => {
    if (flow.signIn) rmSync(recordingOf(flow.signIn), { force: true });
    const problem = flow.signIn && (await record(flow.signIn, origin, recordingOf(flow.signIn)));
    return problem || record(flow, origin, file);
  });
}
