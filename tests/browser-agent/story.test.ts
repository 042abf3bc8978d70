// The demo behind `npm start`, judged by what it prints and by the files that it leaves.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { findBrowser } from "@runner-kit/native";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { ACCOUNT } from "../../examples/shop/catalogue.mjs";
import { CALLS } from "../../examples/shop/purchase.mjs";
import { tempFolder } from "../support/folders.ts";
import { startNode } from "../support/projects.ts";

const SHOP = join(import.meta.dirname, "../../examples/shop");
const inBothRegions = (result) => ["eu", "us"].map((region) => ({ region, ...result }));

/** Each result in a report, as a browser shows it. */
async function resultsIn(page, file) {
  await page.goto(pathToFileURL(file).href);
  return page.locator("details.result").evaluateAll((results) =>
    results.map((result) => {
      const texts = (selector) => [...result.querySelectorAll(selector)].map(({ textContent }) => textContent);
      return {
        region: texts("summary")[0].match(/ in (\w+)/)[1],
        badges: texts(".badge"),
        steps: texts(".steps li").length,
        failedSteps: texts(".steps .fail"),
        healedFrom: texts("del"),
        hasPicture: result.querySelector(".evidence img")?.naturalWidth > 0,
        outlinedHeals: texts(".steps .healed .mark").length,
        logs: texts(".evidence pre").join("\n"),
      };
    }),
  );
}

test("an agent records a purchase, which runs in two regions, heals, and fails with a picture", async () => {
  const { code, stdout, stderr } = await startNode(SHOP, ["demo.mjs"], { TMPDIR: tempFolder() }).exited;
  expect(code, stdout + stderr).toBe(0);
  expect(stdout).toContain("The model in this demo is scripted");
  expect(stdout.match(/^Healed in \w+(?=: .*Address.* → )/gm)).toEqual(["Healed in eu", "Healed in us"]);
  expect(stdout).toMatch(/✓ cookie_banner.*All runners passed \(1\/1\)/s);
  expect(stdout).toMatch(/Alert: checkout down in eu, us\. Step \d+.*500.*Alert: checkout recovered/s);
  // The model's server and the shop keep these counts.
  expect(stdout.match(/^Model calls.*/gm)).toEqual([
    `Model calls: ${CALLS.length + 1}. Orders placed: 1.`,
    "Model calls: 0. Orders placed: 2.",
    "Model calls: 0. Orders placed: 2.",
    "Model calls: 0. Orders placed: 0.",
  ]);

  const failedReport = stdout.match(/screenshot: (.*)/)[1];
  const folder = dirname(failedReport);
  const read = (...path) => readFileSync(join(...path), "utf8");
  expect(read(folder, "tests/purchase.md")).toContain("{{secret.PASSWORD}}");
  expect(read(folder, "model-requests.json")).toContain("Order 1001 is on its way");
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const written = files.map(({ parentPath, name }) => read(parentPath, name));
  expect([stdout, stderr, ...written].join()).not.toContain(ACCOUNT.password);

  const browser = await chromium.launch({ executablePath: findBrowser(true) });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ offline: true });
  const passed = {
    badges: ["pass"],
    steps: CALLS.length,
    failedSteps: [],
    healedFrom: [],
    hasPicture: false,
    outlinedHeals: 0,
    logs: "",
  };
  const healed = {
    ...passed,
    badges: ["pass", "healed"],
    healedFrom: [expect.stringContaining("Address")],
    outlinedHeals: 1,
  };
  expect(await resultsIn(page, join(folder, "passed.html"))).toEqual(inBothRegions(passed));
  expect(await resultsIn(page, join(folder, "healed.html"))).toEqual(inBothRegions(healed));
  expect(await resultsIn(page, failedReport)).toEqual(
    inBothRegions({
      ...healed,
      badges: ["fail", "healed"],
      failedSteps: [expect.stringContaining("Place order")],
      hasPicture: true,
      logs: expect.stringMatching(/POST \S+\/checkout: .*500/),
    }),
  );
}, 150_000);
