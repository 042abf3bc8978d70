// Replays a test file on a Playwright page.
import { readFileSync } from "node:fs";

const FINDERS = {
  css: "locator",
  label: "getByLabel",
  placeholder: "getByPlaceholder",
  role: "getByRole",
  testid: "getByTestId",
  text: "getByText",
};

export function find(root, { by, value, options, index }) {
  const matches = root[FINDERS[by]](value, options);
  return index === undefined ? matches : matches.nth(index);
}

export async function locate(page, { locator, scope = [] }) {
  let root = page;
  for (const part of [scope].flat()) {
    root = typeof part === "string" ? root.getByRole(part) : find(root, part);
    if (await root.evaluate((element) => element.localName === "iframe")) root = root.contentFrame();
  }
  return find(root, locator);
}

const WAITS = {
  custom: ({ page, js }) => page.waitForFunction(js),
  networkidle: ({ page }) => page.waitForLoadState("networkidle"),
  url: ({ page, url }) => page.waitForURL(url),
};

const PRIMITIVES = {
  check_box: ({ target, checked }) => target.setChecked(checked),
  click: ({ target, button, click_count }) => target.click({ button, clickCount: click_count }),
  evaluate: ({ page, js }) => page.evaluate(js),
  fill: ({ target, value }) => target.fill(value),
  hover: ({ target }) => target.hover(),
  navigate: ({ page, url }) => page.goto(new URL(url, page.url()).href),
  press: ({ page, target, key }) => (target ?? page.keyboard).press(key),
  select: ({ target, value }) => target.selectOption(value),
  wait_until: (step) => WAITS[step.kind]?.(step) ?? step.target.waitFor({ state: step.kind }),
};

export async function perform(page, { primitive, args }) {
  if (!PRIMITIVES[primitive]) throw new Error(`the peer has no ${primitive} step`);
  if (args.dialog?.accept) page.once("dialog", (dialog) => dialog.accept(args.dialog.text));
  await PRIMITIVES[primitive]({ ...args, page, target: args.locator && (await locate(page, args)) });
}

export const fillPlaceholders = (text, baseUrl, env = process.env) =>
  text
    .replaceAll("{{base_url}}", baseUrl.replace(/\/$/, ""))
    .replace(/{{secret\.(\w+)}}/g, (_, name) => env[`ST4CK_SECRET_${name}`]);

/** `origin` takes the place of the recorded one. */
export async function replayOn(page, file, origin) {
  const markdown = readFileSync(file, "utf8");
  const recorded = new URL(markdown.match(/^base_url: (.+)$/m)[1]);
  const start = recorded.href.replace(recorded.origin, origin ?? recorded.origin);
  const blocks = JSON.parse(fillPlaceholders(markdown.match(/^```json$(.+?)^```$/ms)[1], start));
  await page.goto(start);
  for (const action of blocks.flatMap((block) => block.actions)) await perform(page, action);
}
