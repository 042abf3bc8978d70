import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export const BIN = join(import.meta.dirname, "../../typescript/agent-core/bin/agent-runner.js");

/** Runs the command to its end. It inherits no variable, so no real key or base URL. */
export async function agentRunner(cwd, args, { input = "", env = {} } = {}) {
  const child = spawn(process.execPath, [BIN, ...args], { cwd, env });
  onTestFinished(() => child.kill("SIGKILL"));
  child.stdin.end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { code, stdout, stderr };
}
