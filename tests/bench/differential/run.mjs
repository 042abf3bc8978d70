// Holds snapshots and locators to Playwright's, on the pages that `mutations` keeps of the real apps.
// Usage: npm run bench differential [app...]
import { join } from "node:path";
import { chromium } from "playwright-core";
import { build } from "rolldown";
import { KINDS, pageQueries } from "../../differential/generate-locators.mjs";
import { COLLECT_STRINGS, NUMBER_ELEMENTS } from "../../differential/page-scripts.mjs";
import { readApps } from "../apps/support/catalog.mjs";
import { ENV } from "../apps/support/environment.mjs";
import { startRunner } from "../apps/support/runner-process.mjs";
import { pagesOf } from "../mutations/capture.mjs";
import { serveSite } from "../mutations/site.mjs";
import { find } from "../support/playwright-steps.mjs";
import { CHROME_PATH } from "../support/replay-process.mjs";

const LOCATE = join(import.meta.dirname, "../../../core/browser/injected/locate.ts");
/** Enough for a page to be searched as a large one. */
const PADDING = 1000;
const MASK = "********";

const ourMatches = (locators) => locators.map((it) => ours.matchesIn([], it).map(({ dataset }) => dataset.node));
const theirMatches = (page, locator) => find(page, locator).evaluateAll((all) => all.map((it) => it.dataset.node));

/** `asked` holds the locators that an earlier page of the app has had. */
async function compareMatches(page, snapshot, asked) {
  await page.evaluate(NUMBER_ELEMENTS);
  const strings = await page.evaluate(COLLECT_STRINGS);
  const isNew = (locator) => !asked.has(JSON.stringify(locator)) && asked.add(JSON.stringify(locator));
  const locators = KINDS.flatMap((kind) => pageQueries(kind, snapshot, strings).map((it) => it.locator)).filter(isNew);
  const expected = await Promise.all(locators.map((locator) => theirMatches(page, locator)));
  const small = await page.evaluate(ourMatches, locators);
  await page.evaluate((count) => {
    while (count--) document.head.appendChild(document.createElement("page-padding")).role = "unknown";
  }, PADDING);
  const large = await page.evaluate(ourMatches, locators);
  return locators.flatMap((locator, at) => {
    const found = [small[at], large[at]].find((it) => `${it}` !== `${expected[at]}`);
    return found ? `${JSON.stringify(locator)}: [${found}]; Playwright: [${expected[at]}]` : [];
  });
}

function compareSnapshots(found, expected) {
  // Ours masks secrets, and a mask needs no quotes of its own.
  const masked = expected.replaceAll(ENV.ST4CK_SECRET_PASSWORD, MASK);
  const [ourLines, theirLines] = [found, masked].map((it) => it.replaceAll(`"${MASK}"`, MASK).split("\n"));
  const at = [...theirLines, undefined].findIndex((line, index) => line !== ourLines[index]);
  return at < 0 ? [] : [`snapshot, line ${at + 1}: ${ourLines[at]?.trim()}; Playwright: ${theirLines[at]?.trim()}`];
}

async function compareApp(app, browser, site, script) {
  const runner = startRunner(["record", site.add("", "/").url, "--instruction", "compare"]);
  function ask(command) {
    runner.send(command);
    return runner.receive();
  }

  const [page, pages, asked] = [await browser.newPage(), await pagesOf(app, browser), new Set()];
  let differences = 0;
  await runner.receive();
  for (const { html, address, name } of pages) {
    const { url } = site.add(html, address);
    await Promise.all([ask({ op: "navigate", url }), page.goto(url)]);
    await page.evaluate(`${script}; globalThis.ours = ours`);
    const [{ evidence }, snapshot] = await Promise.all([ask({ op: "snapshot" }), page.locator("body").ariaSnapshot()]);
    const found = [...compareSnapshots(evidence.result, snapshot), ...(await compareMatches(page, snapshot, asked))];
    for (const difference of found) console.log(`${name} ${difference}`.slice(0, 400));
    differences += found.length;
  }
  await Promise.all([ask({ op: "abort" }).then(runner.finish), page.close()]);
  return { pages: pages.length, locators: asked.size, differences };
}

export default async function benchmark(names) {
  const { output } = await build({ input: LOCATE, write: false, output: { format: "iife", name: "ours" } });
  const [browser, site, rows] = [await chromium.launch({ executablePath: CHROME_PATH }), await serveSite(), {}];
  try {
    for (const app of readApps().filter(({ name }) => !names.length || names.includes(name)))
      rows[app.name] = await compareApp(app, browser, site, output[0].code);
  } finally {
    site.close();
    await browser.close();
  }
  console.table(rows);
  process.exitCode = Object.values(rows).some((it) => it.differences) ? 1 : 0;
}
