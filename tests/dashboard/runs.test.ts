import { EventEmitter, once } from "node:events";
import { expect, test } from "vitest";
import { expectAccessible } from "../support/accessibility.ts";
import { column, dashboard, linksIn, MARKUP } from "./harness.ts";

const FAILURE = { status: "fail", errorMessage: MARKUP };
const resultOf = (name) => ({ checkout: FAILURE, broken: { status: "error" } })[name];

const remoteRun = (runId, names, more) => ({
  mode: "remote",
  runId,
  runners: ["eu", "us"].flatMap((region) => names.map((name) => ({ name, region }))),
  ...more,
});

test("runs read as their results, and filters are kept in the address", async () => {
  const { api, open, page } = await dashboard({ resultOf });
  const runs = linksIn(page, "Runs");
  await api.run(remoteRun(MARKUP, ["checkout"]));
  await open("?view=runs");
  await expect.poll(column(page, "Runs", 1)).toEqual(["Failed"]);
  await api.run(remoteRun("second", ["broken"]));
  await api.run(remoteRun("third", ["home"], { tags: ["nightly"] }));
  await expect.poll(column(page, "Runs", 1)).toEqual(["Passed", "Error", "Failed"]);
  expect(await column(page, "Runs", 3)()).toEqual(["2 passed", "2 errored", "2 failed"]);
  await expectAccessible(page);

  const today = await page.evaluate(() => new Date().toLocaleDateString("sv"));
  await page.getByLabel("Tag").fill("nightly");
  await expect.poll(runs).toEqual(["third"]);
  await page.getByLabel("To", { exact: true }).fill("2020-01-01");
  await page.getByRole("link", { name: "Clear the filters" }).click();
  await page.getByLabel("Result").selectOption("error");
  await expect.poll(runs).toEqual(["second"]);
  await page.getByLabel("Result").selectOption("");
  await page.getByLabel("Check").fill("checkout");
  await page.getByLabel("To", { exact: true }).fill(today);
  expect(new URL(page.url()).search).toBe(`?view=runs&check=checkout&to=${today}`);
  await page.reload();
  await expect.poll(runs).toEqual([MARKUP]);

  await page.getByRole("link", { name: MARKUP }).click();
  await page.locator(".report pre", { hasText: MARKUP }).first().waitFor();
  await expectAccessible(page);
  await open("?run=missing");
  expect(await page.getByRole("alert").innerText()).toContain('no run "missing"');
});

test("an open run fills in through an outage, and stays as its reader left it", async () => {
  const gate = new EventEmitter();
  const released = once(gate, "open");
  const late = { status: "fail", errorMessage: "Late news" };
  const { api, open, page, proxy } = await dashboard({
    resultOf: (_name, region) => (region === "us" ? released.then(() => late) : FAILURE),
  });
  await api.submit(remoteRun("slow", ["checkout"]));
  await open("?run=slow");
  const first = page.locator("details[id]", { hasText: MARKUP }).first();
  const summary = first.locator("summary").first();
  await summary.press("Enter");
  const isOpen = () => first.evaluate((details) => details.open);
  expect(await isOpen()).toBe(false);

  proxy.isDown = true;
  await page.getByRole("alert").getByText("Not updating.").waitFor();
  expect(await summary.isVisible()).toBe(true);
  gate.emit("open");
  proxy.isDown = false;
  await page.locator("pre", { hasText: "Late news" }).first().waitFor();
  expect(await page.getByRole("alert").count()).toBe(0);
  expect([await isOpen(), await summary.evaluate((element) => element.matches(":focus"))]).toEqual([false, true]);

  await page.setViewportSize({ width: 800, height: 200 });
  const link = page.locator(`a[href^="#${await first.getAttribute("id")}"]`).first();
  await link.click();
  expect(await isOpen()).toBe(true);
  const { y } = await page.locator(await link.getAttribute("href")).boundingBox();
  expect(Math.abs(y)).toBeLessThan(200);
  expect(new URL(page.url()).hash).toBe("");
});
