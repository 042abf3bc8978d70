// A subject is one control on one real page, with a locator for it and the changed copies of that page: its cases.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { digest } from "../apps/support/environment.mjs";
import { cached } from "./cache.mjs";
import { pagesOf } from "./capture.mjs";
import { chooseLocator, truthOfMatches } from "./locators.mjs";
import { seeded } from "./page/random.mjs";
import { PLANS } from "./page/workbench.mjs";

/** A case's number is its subject's times this, plus its plan's, so that one case can be made without the others. */
export const CASES_PER_SUBJECT = 100;
const SCRIPTS = join(import.meta.dirname, "page");
const WORKBENCH = "http://workbench.localhost";

function generatorDigest() {
  const scripts = readdirSync(SCRIPTS).map((name) => join(SCRIPTS, name));
  const files = [...scripts, import.meta.filename, join(import.meta.dirname, "locators.mjs")];
  return digest(files.map((file) => readFileSync(file, "utf8")));
}

async function openWorkbench(browser) {
  const page = await browser.newPage();
  await page.route("**", (route) => {
    const { origin, pathname } = new URL(route.request().url());
    if (origin === WORKBENCH && pathname === "/")
      return route.fulfill({ contentType: "text/html", body: "<!doctype html>" });
    const isScript = origin === WORKBENCH && pathname.endsWith(".mjs");
    return isScript ? route.fulfill({ path: join(SCRIPTS, pathname), contentType: "text/javascript" }) : route.abort();
  });
  await page.goto(WORKBENCH);
  const module = await page.evaluateHandle(() => import("/workbench.mjs"));
  return { page, call: (name, input) => module.evaluate((it, [name, input]) => it[name](input), [name, input]) };
}

async function makeSubject({ page, call }, frozen, seed) {
  const chosen = await call("chooseTarget", { html: frozen.html, seed });
  const located = chosen && (await chooseLocator(page, chosen.control, seeded(seed, "locator")));
  if (!located) return { cases: [] };

  const cases = [];
  for (const [at, plan] of PLANS.entries()) {
    const changed = await call("change", { plan, seed: [seed, at] });
    if (!changed) continue;
    const matchesAnother = (await truthOfMatches(page, located.locator)).includes(null);
    cases.push({ at, kind: plan.kind, isHarmless: plan.isHarmless, matchesAnother, ...changed });
  }
  return { ...chosen, ...located, address: frozen.address, pageName: frozen.name, cases };
}

/** Chrome is started only for what is not cached, and `close` may be called between uses. */
export function subjectSource(apps, seed) {
  const version = generatorDigest();
  const pagesByApp = new Map();
  let [browser, workbench] = [];
  const lazyBrowser = {
    async newPage() {
      browser ??= await chromium.launch({ executablePath: process.env.CHROME_PATH });
      return browser.newPage();
    },
  };
  const appOf = (number) => apps[number % apps.length];

  return {
    appOf,
    async subject(number) {
      const app = appOf(number);
      if (!pagesByApp.has(app)) pagesByApp.set(app, await pagesOf(app, lazyBrowser));
      const frozen = seeded(seed, number, "page").pick(pagesByApp.get(app));
      const subject = await cached(`subjects/${version}/${digest([seed, number, frozen])}`, async () => {
        workbench ??= await openWorkbench(lazyBrowser);
        return makeSubject(workbench, frozen, [seed, number]);
      });
      const cases = subject.cases.map((it) => ({ ...it, number: number * CASES_PER_SUBJECT + it.at }));
      return { ...subject, app, cases };
    },
    async close() {
      await browser?.close();
      [browser, workbench] = [];
    },
  };
}
