// Replays a test file on a Playwright page.
import { readFileSync } from "node:fs";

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

export async function replayOn(page, file) {
  const markdown = readFileSync(file, "utf8");
  const blocks = JSON.parse(markdown.match(/^```json$(.+)^```$/ms)[1]);
  await page.goto(markdown.match(/^base_url: (.+)$/m)[1]);
  for (const { primitive, args } of blocks.flatMap((block) => block.actions)) await primitives[primitive](page, args);
}
