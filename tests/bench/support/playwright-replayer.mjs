// The peer: replays test files on Playwright, with its default checks and nothing added.
// As in ours, they share one browser, each in a fresh context, as many at a time as there are cores.
// Usage: node playwright-replayer.mjs <file.md>... [--base-url ORIGIN] [--timeout-ms N] [--workers N] [--sign-in FILE]
// CHROME_PATH must be set.
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { replayOn } from "./playwright-steps.mjs";

// `require` loads Playwright a little sooner than `import`, and the peer should be at its best.
const { chromium } = createRequire(import.meta.url)("playwright-core");

const { values, positionals: waiting } = parseArgs({
  allowPositionals: true,
  options: {
    "base-url": { type: "string" },
    "sign-in": { type: "string" },
    "timeout-ms": { type: "string", default: "30000" },
    workers: { type: "string", default: String(availableParallelism()) },
  },
});
const browser = await chromium.launch({ executablePath: process.env.CHROME_PATH });

async function signIn(file) {
  const page = await browser.newPage();
  await replayOn(page, file, values["base-url"]);
  return page
    .context()
    .storageState()
    .finally(() => page.close());
}

async function work(storageState) {
  while (waiting.length) {
    const file = waiting.shift();
    const page = await browser.newPage({ storageState });
    page.setDefaultTimeout(Number(values["timeout-ms"]));
    await replayOn(page, file, values["base-url"]);
    // The last pages end with the browser.
    if (waiting.length) await page.close();
  }
}

try {
  const storageState = values["sign-in"] && (await signIn(values["sign-in"]));
  await Promise.all(Array.from({ length: Number(values.workers) }, () => work(storageState)));
} finally {
  await browser.close();
}
