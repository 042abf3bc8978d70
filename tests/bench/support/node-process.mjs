// Temporary projects, and whole Node.js processes inside them.
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

const NODE_MODULES = join(import.meta.dirname, "../../../node_modules");

/** Calls `work` with a folder that holds `files` and can import every installed package. */
export async function inProject(files, work) {
  const folder = mkdtempSync(join(tmpdir(), "runners-bench-"));
  try {
    symlinkSync(NODE_MODULES, join(folder, "node_modules"), "junction");
    for (const [name, content] of Object.entries({ "package.json": `{ "type": "module" }`, ...files })) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content);
    }
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Runs Node.js to a successful end, and gives its stdout and the time from spawn to exit. */
export async function runNode(args, cwd) {
  // Extra certificates slow every start of Node.js, which would flatter a ratio.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
  const start = performance.now();
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd, env });
  return { stdout, milliseconds: performance.now() - start };
}

/** Runs a script of this folder in a process of its own, and gives the JSON that it prints. */
export async function measureIn(cwd, script, ...args) {
  const { stdout } = await runNode(["--expose-gc", join(import.meta.dirname, script), ...args.map(String)], cwd);
  return JSON.parse(stdout);
}

/** Shrinks a workload by `BENCH_SCALE`, for a quick trial of the benchmark itself. */
export function scaled(size) {
  return Math.ceil(size * Number(process.env.BENCH_SCALE ?? 1));
}
