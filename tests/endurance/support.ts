// Real processes under resource limits. Uses prlimit and /proc, so Linux only.
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { readIfAlive } from "../support/processes.ts";
import { printedUrl, project, startCli } from "../support/projects.ts";
import { runnerSource } from "../support/runners-api.ts";

export const MIB = 1 << 20;
export const MEMORY_CAP = `--data=${512 * MIB}`;
export const TOKEN = "endurance";
export const bin = (name) => join(import.meta.dirname, `../../typescript/${name}/bin/${name}.cjs`);

export function runLimited(limit, args, cwd = import.meta.dirname) {
  return spawnSync("prlimit", [limit, process.execPath, ...args], { cwd, encoding: "utf8", timeout: 60_000 });
}

export const capMemory = (pid) => execFileSync("prlimit", [MEMORY_CAP, `--pid=${pid}`]);

export function mebibytes(pid, field) {
  return Math.round(Number(readIfAlive(`/proc/${pid}/status`).match(`${field}:\\s*(\\d+)`)[1]) / 1024);
}

/** `runners serve` with a token, no regions and one runner, `noop`, which does nothing. */
export async function serveNoop() {
  const cwd = project({ "runners/noop.ts": runnerSource("noop", "") });
  const env = { RUNNERS_TOKEN: TOKEN, PLAYWRIGHT_RUNNERS: undefined, RUNNERS_STORE: undefined };
  const server = startCli(cwd, ["serve", "--port", "0"], env);
  const url = await printedUrl(server);
  const send = (path, init) => fetch(url + path, { headers: { authorization: `Bearer ${TOKEN}` }, ...init });
  return { ...server, cwd, url, send, post: (path, body) => send(path, { method: "POST", body }) };
}

/** Prints a measurement. Time is reported and never asserted. */
export const show = (name, figures) => process.stdout.write(`\n${name}: ${JSON.stringify(figures)}\n`);
