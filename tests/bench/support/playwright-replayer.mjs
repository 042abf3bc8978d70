// The peer: replays a test file on Playwright, with its default checks and nothing added.
// Usage: node playwright-replayer.mjs <file.md>, with CHROME_PATH set.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

// `require` loads Playwright a little sooner than `import`, and the peer should be at its best.
const { chromium } = createRequire(import.meta.url)("playwright-core");

const markdown = readFileSync(process.argv[2], "utf8");
const baseUrl = markdown.match(/^base_url: (.+)$/m)[1];
const blocks = JSON.parse(markdown.match(/^```json$(.+)^```$/ms)[1]);

const browser = await chromium.launch({ executablePath: process.env.CHROME_PATH });
const page = await browser.newPage();

const finders = {
  css: ({ value }) => page.locator(value),
  placeholder: ({ value, options }) => page.getByPlaceholder(value, options),
  role: ({ value, options }) => page.getByRole(value, options),
};
const find = (locator) => finders[locator.by](locator);
const primitives = {
  click: ({ locator }) => find(locator).click(),
  fill: ({ locator, value }) => find(locator).fill(value),
  press: ({ locator, key }) => find(locator).press(key),
  evaluate: ({ js }) => page.evaluate(js),
};

try {
  await page.goto(baseUrl);
  for (const { primitive, args } of blocks.flatMap((block) => block.actions)) await primitives[primitive](args);
} finally {
  await browser.close();
}
