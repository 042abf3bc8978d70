// The peer: replays test files on Playwright, with its default checks and nothing added.
// As in ours, they share one browser, each in a fresh context, as many at a time as there are cores.
// Usage: node playwright-replayer.mjs <file.md>..., with CHROME_PATH set.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";

// `require` loads Playwright a little sooner than `import`, and the peer should be at its best.
const { chromium } = createRequire(import.meta.url)("playwright-core");

const finders = {
  css: (page, { value }) => page.locator(value),
  placeholder: (page, { value, options }) => page.getByPlaceholder(value, options),
  role: (page, { value, options }) => page.getByRole(value, options),
};
const find = (page, locator) => finders[locator.by](page, locator);
const primitives = {
  click: (page, { locator }) => find(page, locator).click(),
  fill: (page, { locator, value }) => find(page, locator).fill(value),
  press: (page, { locator, key }) => find(page, locator).press(key),
  evaluate: (page, { js }) => page.evaluate(js),
};

const waiting = process.argv.slice(2);
const browser = await chromium.launch({ executablePath: process.env.CHROME_PATH });

async function work() {
  while (waiting.length) {
    const markdown = readFileSync(waiting.shift(), "utf8");
    const blocks = JSON.parse(markdown.match(/^```json$(.+)^```$/ms)[1]);
    const page = await browser.newPage();
    await page.goto(markdown.match(/^base_url: (.+)$/m)[1]);
    for (const { primitive, args } of blocks.flatMap((block) => block.actions)) await primitives[primitive](page, args);
    // The last pages end with the browser.
    if (waiting.length) await page.close();
  }
}

try {
  await Promise.all(Array.from({ length: availableParallelism() }, work));
} finally {
  await browser.close();
}
