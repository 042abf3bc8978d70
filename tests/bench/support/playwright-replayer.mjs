// The peer: replays test files on Playwright, with its default checks and nothing added.
// As in ours, they share one browser, each in a fresh context, as many at a time as there are cores.
// Usage: node playwright-replayer.mjs <file.md>..., with CHROME_PATH set.
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { replayOn } from "./playwright-steps.mjs";

// `require` loads Playwright a little sooner than `import`, and the peer should be at its best.
const { chromium } = createRequire(import.meta.url)("playwright-core");

const waiting = process.argv.slice(2);
const browser = await chromium.launch({ executablePath: process.env.CHROME_PATH });

async function work() {
  while (waiting.length) {
    const file = waiting.shift();
    const page = await browser.newPage();
    await replayOn(page, file);
    // The last pages end with the browser.
    if (waiting.length) await page.close();
  }
}

try {
  await Promise.all(Array.from({ length: availableParallelism() }, work));
} finally {
  await browser.close();
}
