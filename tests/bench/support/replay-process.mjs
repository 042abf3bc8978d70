// Starts either replayer as a whole process, on the same browser.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";

const RUNNER = join(import.meta.dirname, "../../../typescript/st4ck-runner/bin/st4ck-runner.cjs");
const PEER = join(import.meta.dirname, "playwright-replayer.mjs");
export const CHROME_PATH = createRequire(import.meta.url)("@runner-kit/native").findBrowser(true);

export const ours = (...files) => [RUNNER, "run", ...files.map((file) => `--test-file=${file}`), "--headless"];
export const playwright = (...files) => [PEER, ...files];
export const playwrightTest = () => [
  createRequire(import.meta.url).resolve("@playwright/test/cli"),
  "test",
  `--config=${join(import.meta.dirname, "playwright.config.mjs")}`,
];

export function testFile(url, actions) {
  const blocks = JSON.stringify([{ block: 0, block_type: "frontend", actions }], null, 2);
  return `---\nname: bench\nbase_url: ${url}\n---\n\n## Blocks\n\n\`\`\`json\n${blocks}\n\`\`\`\n`;
}

/** Replays `markdown` (one test, or a list) and gives the time from spawn to exit. `onSpawn` is told the process id. */
export async function timeReplay(replayer, markdown, onSpawn = () => {}) {
  const folder = mkdtempSync(join(tmpdir(), "replay-bench-"));
  try {
    const tests = [markdown].flat();
    const files = tests.map((_, index) => join(folder, `todos-${index}.md`));
    for (const [index, file] of files.entries()) writeFileSync(file, tests[index]);
    const start = performance.now();
    const child = spawn(process.execPath, replayer(...files), {
      env: { ...process.env, CHROME_PATH, FLOWS: folder },
      stdio: ["ignore", "pipe", "inherit"],
    });
    onSpawn(child.pid);
    const [chunks, [status]] = await Promise.all([child.stdout.toArray(), once(child, "close")]);
    const milliseconds = performance.now() - start;
    if (status !== 0) throw new Error(`the replay exited with ${status}: ${Buffer.concat(chunks).subarray(-2000)}`);
    return milliseconds;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
