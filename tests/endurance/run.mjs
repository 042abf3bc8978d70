// Usage: run.mjs [--no-spinners] [faults] [schemas] [limits] [fuzz] [tabs] [kills] [plain] [flakes]. See docs/endurance.md.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { parseArgs } from "node:util";

const ROOT = join(import.meta.dirname, "../..");
const ROUNDS = Number(process.env.ROUNDS ?? 30);
const RUN_LIMIT_MS = 900_000;
// A spinner ends by itself if this process is killed.
const SPIN = "for (const parent = process.ppid; process.ppid === parent; );";

/** The files whose cases are judged by what a page saw. */
const BROWSER_CASES =
  "actionability choosing dialogs evaluate frames isolation locators navigation painting pointer scopes tabs typing upload waits".split(
    " ",
  );

/** Each part is a list of Vitest runs: the starts of files' paths, and a pattern for the names of their tests. */
const PARTS = {
  faults: [
    {
      files: ["endurance/faults", "replay/lifetime", "mcp/children", "runners/http", "runners/playwright"],
      names: "under a fault|Chrome (dying|losing)|a child that dies|a disconnect aborts|a browser that dies",
    },
  ],
  schemas: [{ files: ["endurance/schemas"] }],
  limits: [{ files: ["endurance/limits"] }, { files: ["endurance/growth"] }],
  fuzz: [{ files: ["endurance/fuzz"] }],
  tabs: [{ files: ["endurance/tabs"] }],
  kills: [{ files: ["endurance/kills"] }],
  plain: ["replay/", "verdicts/"].map((folder) => ({ files: [folder], env: { RUNNER_KIT_FAST_PATH: "0" } })),
  flakes: Array.from({ length: ROUNDS }, () => ({
    files: BROWSER_CASES.map((name) => `replay/${name}.test`),
    workers: 4,
  })),
};

async function passes({ files, names = "", workers = 2, env }) {
  const options = [
    "--config",
    "tests/endurance/vitest.config.mjs",
    "--reporter=dot",
    `--maxWorkers=${workers}`,
    "-t",
    names,
  ];
  const args = ["node_modules/vitest/vitest.mjs", "run", ...options, ...files.map((file) => `tests/${file}`)];
  const [code] = await once(
    spawn(process.execPath, args, {
      cwd: ROOT,
      env: { ...process.env, ...env },
      stdio: "inherit",
      timeout: RUN_LIMIT_MS,
    }),
    "exit",
  );
  return code === 0;
}

const { values, positionals } = parseArgs({ options: { "no-spinners": { type: "boolean" } }, allowPositionals: true });
const chosen = positionals.length > 0 ? positionals : Object.keys(PARTS);
if (!chosen.every((part) => Object.hasOwn(PARTS, part)) || !(Number.isInteger(ROUNDS) && ROUNDS > 0)) {
  console.error(`The parts are ${Object.keys(PARTS).join(", ")}, and ROUNDS is a positive whole number.`);
  process.exit(2);
}

const spinners = values["no-spinners"] ? [] : [1, 2].map(() => spawn(process.execPath, ["-e", SPIN]));
const summary = {};
for (const part of chosen) {
  const start = performance.now();
  let failed = 0;
  for (const run of PARTS[part]) if (!(await passes(run))) failed++;
  summary[part] = { runs: PARTS[part].length, failed, seconds: Math.round((performance.now() - start) / 1000) };
  if (failed > 0) process.exitCode = 1;
}
for (const spinner of spinners) spinner.kill();
console.table(summary);
