// Replays a flow's recording on a fresh app, and times the whole process.
import { execFile } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { withApp } from "./app-process.mjs";
import { ENV } from "./environment.mjs";
import { recordingOf, STEP_LIMIT_MS } from "./record.mjs";
import { errorOf, startRunner } from "./runner-process.mjs";

const PEER = join(import.meta.dirname, "../../support/playwright-replayer.mjs");

async function onRunner(files, flags, cwd) {
  const args = ["run", ...files.map((file) => `--test-file=${file}`), ...flags];
  const { status, messages } = await startRunner(args, cwd).finish();
  const last = messages.at(-1);
  // A run that never began must not count as a fault that was caught.
  if (!last || last.type === "runner_error") throw new Error(`${files[0]} did not start: ${JSON.stringify(last)}`);
  if (status === 0) return { passed: true, note: `passed, ${last.healed} healed` };
  return { passed: false, note: messages.map(errorOf).find(Boolean)?.detail ?? "failed" };
}

export const onPlaywright = (files, flags, cwd) =>
  promisify(execFile)(process.execPath, [PEER, ...files, ...flags], { cwd, env: ENV }).then(
    () => ({ passed: true }),
    () => ({ passed: false }),
  );

/** A file that is named twice runs once, so a suite needs copies. */
function copiesOf(file, count) {
  const copies = Array.from({ length: count - 1 }, (_, at) => file.replace(/\.md$/, `.${at + 1}.md`));
  for (const copy of copies) copyFileSync(file, copy);
  return [file, ...copies];
}

export function replay(flow, { release, fault, replayer = onRunner, copies = 1 } = {}) {
  const files = copiesOf(recordingOf(flow), copies);
  return withApp(flow, { release, fault }, async (origin) => {
    const flags = ["--workers=1", `--base-url=${origin}`, `--timeout-ms=${STEP_LIMIT_MS}`];
    if (flow.signIn && replayer === onPlaywright) flags.push(`--sign-in=${recordingOf(flow.signIn)}`);
    const start = performance.now();
    const outcome = await replayer(files, flags, flow.app.folder);
    return { ...outcome, ms: performance.now() - start };
  });
}
