// Exports a flow's recording, and runs the result under `@playwright/test` on a fresh app.
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify, stripVTControlCharacters } from "node:util";
import { CHROME_PATH } from "../../support/replay-process.mjs";
import { withApp } from "./app-process.mjs";
import { ENV, RUNNER } from "./environment.mjs";
import { recordingOf } from "./record.mjs";

const PLAYWRIGHT = resolve("node_modules/@playwright/test/cli.js");
const CONFIG = "export default { use: { launchOptions: { executablePath: process.env.CHROME_PATH } } };";
const run = promisify(execFile);

export async function runExported(flow) {
  const [folder, cwd] = [mkdtempSync(join(tmpdir(), "exported-")), flow.app.folder];
  try {
    symlinkSync(resolve("node_modules"), join(folder, "node_modules"), "junction");
    writeFileSync(join(folder, "playwright.config.mjs"), CONFIG);
    await run(RUNNER, ["export", recordingOf(flow), "--to=playwright", `--out=${join(folder, "flow.spec.ts")}`], {
      cwd,
    });
    return await withApp(flow, {}, async (origin) => {
      const args = [PLAYWRIGHT, "test", `--config=${folder}`, `--output=${join(folder, "results")}`, "--reporter=json"];
      const options = { cwd, env: { ...ENV, CHROME_PATH, ST4CK_BASE_URL: origin } };
      const { stdout } = await run(process.execPath, args, options).catch((failure) => failure);
      const { suites, errors, stats } = JSON.parse(stdout);
      if (stats.expected === 1) return { passed: true, note: "passed" };
      const error = errors[0] ?? suites[0].specs[0].tests[0].results[0].error;
      return { passed: false, note: stripVTControlCharacters(error.message) };
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
}
