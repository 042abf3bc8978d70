// Locators, snapshots and actions must agree with Playwright's, in the same Chrome.
//
// The pages keep clear of the two intended differences: our snapshots mask password values and take in frames.
import { findBrowser } from "@runner-kit/native";
import { chromium } from "playwright-core";
import { afterAll, describe, expect, test } from "vitest";
import { serveSite } from "../support/site.ts";
import { command, role } from "../support/steps.ts";
import { buildPages } from "./build-pages.ts";
import { flows } from "./flows.ts";
import { KINDS, pageQueries, scopedQueries } from "./generate-locators.mjs";
import { COLLECT_STRINGS, IS_AT_REST, NUMBER_ELEMENTS } from "./page-scripts.mjs";
import { openInPlaywright } from "./playwright-driver.ts";
import { openInRunner } from "./runner-driver.ts";

const pages = await buildPages();
const browser = await chromium.launch({ executablePath: findBrowser(true) });
afterAll(() => browser.close());

/** Opens a page in both. Comparisons are soft, so that one run shows every difference. */
async function openInBoth(name) {
  const url = `${(await serveSite(pages)).url}/${name}`;
  const [ours, theirs] = await Promise.all([openInRunner(url), openInPlaywright(browser, url)]);
  const perform = (step) => Promise.all([ours.perform(step), theirs.perform(step)]);

  return {
    perform,
    /** Waits for the page to rest, names its elements and returns its strings. */
    async survey() {
      await perform({ op: "wait_until", kind: "custom", js: IS_AT_REST });
      const [ourElements, theirElements] = await perform({ op: "evaluate", js: NUMBER_ELEMENTS });
      expect(ourElements, "the elements of the two pages").toEqual(theirElements);
      return theirs.perform({ op: "evaluate", js: COLLECT_STRINGS });
    },
    async compareSnapshots(what, locator?) {
      const [ourSnapshot, theirSnapshot] = await perform({ op: "snapshot", locator });
      expect.soft(ourSnapshot, `the snapshot ${what}`).toBe(theirSnapshot);
      return theirSnapshot;
    },
    async compareMatches(what, queries) {
      const expected = await Promise.all(queries.map(theirs.matches));
      expect(expected.flat(), `Playwright's matches ${what}`).not.toHaveLength(0);
      const differences = [];
      for (const [index, query] of queries.entries()) {
        const difference = await ours.differenceFrom(expected[index], query);
        if (difference) differences.push(`${JSON.stringify(query)}: ${difference}; Playwright: [${expected[index]}]`);
      }
      expect.soft(differences, `the matches ${what}`).toEqual([]);
    },
  };
}

async function compareWithin(both, scope, strings) {
  const where = `within ${JSON.stringify(scope)}`;
  const snapshot = await both.compareSnapshots(where, typeof scope === "string" ? role(scope) : scope);
  await both.compareMatches(where, scopedQueries(scope, snapshot, strings));
}

describe.each(Object.entries(flows))("the %s page", (name, { kinds = KINDS, scopes, stages }) => {
  // Each query goes to both sides, one at a time.
  test("has Playwright's snapshots and matches", { timeout: 180_000 }, async () => {
    const both = await openInBoth(name);
    const strings = await both.survey();
    const snapshot = await both.compareSnapshots("of the page");
    for (const kind of kinds) await both.compareMatches(`by ${kind}`, pageQueries(kind, snapshot, strings));
    for (const scope of scopes) await compareWithin(both, scope, strings);
  });

  test.runIf(stages.length)("is left by each action as Playwright leaves it", async () => {
    const both = await openInBoth(name);
    await both.survey();
    for (const { name: stage, steps, scope } of stages) {
      for (const step of steps) await both.perform(command(step));
      const strings = await both.survey();
      await both.compareSnapshots(`after ${stage}`);
      if (scope) await compareWithin(both, scope, strings);
    }
  });
});
