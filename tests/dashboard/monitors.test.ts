import { expect, test } from "vitest";
import { expectAccessible } from "../support/accessibility.ts";
import { column, dashboard, linksIn, MARKUP } from "./harness.ts";

const YEARLY = { every: undefined, cron: "0 0 1 7 *" };
const monitor = (name, more) => ({ name, runner: name, every: "1s", regions: ["eu", "us"], retries: 0, ...more });

test("a monitor that goes down comes first, and the list outlasts an outage", async () => {
  const results = {};
  const monitors = [monitor("blog"), monitor("shop")];
  const { open, page, proxy } = await dashboard({ monitors, resultOf: (name) => results[name] });
  const names = linksIn(page, "Monitors");
  await open();
  await expect.poll(column(page, "Monitors", 1)).toEqual(["Up", "Up"]);
  expect(await names()).toEqual(["blog", "shop"]);
  expect(await column(page, "Monitors", 5)()).toEqual(Array(2).fill(expect.stringMatching(/eu\s+\d+ ms \/ \d+ ms/)));
  await page.getByText("Nobody is told").waitFor();

  proxy.isDown = true;
  results.shop = { status: "fail", errorMessage: MARKUP };
  expect(await page.getByRole("alert").innerText()).toContain("Not updating. The server answered with status 502.");
  expect(await names()).toEqual(["blog", "shop"]);
  await expectAccessible(page);

  proxy.isDown = false;
  await expect.poll(names).toEqual(["shop", "blog"]);
  expect(await page.getByRole("row").nth(1).innerText()).toContain(MARKUP);
  expect([await page.getByRole("alert").count(), await page.title()]).toEqual([0, "1 down · Monitors · Runner Kit"]);
  await page.getByRole("button", { name: "1 up" }).click();
  expect(await names()).toEqual(["blog"]);
});

test("a monitor's page shows its history, and mutes and runs it by keyboard", async () => {
  const steps = [{ title: MARKUP, passed: true, startMs: 0, durationMs: 40 }];
  let result = { details: { steps, healed: 0 } };
  const { api, open, page } = await dashboard({ monitors: [monitor("shop", YEARLY)], resultOf: () => result });
  const view = async () => (await api.send("/monitors/shop")).body;
  async function tabToAndPress(name) {
    const target = page.getByRole("button", { name, exact: true });
    await target.waitFor();
    for (let tabs = 0; tabs < 10 && !(await target.evaluate((button) => button.matches(":focus"))); tabs++)
      await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
  }

  await api.send("/monitors/shop/run", { method: "POST" });
  await expect.poll(async () => (await view()).state).toBe("up");
  result = { status: "fail", errorMessage: MARKUP };
  await open("?monitor=shop");
  await tabToAndPress("Run now");
  await page.locator(".report pre", { hasText: MARKUP }).first().waitFor();
  await expect.poll(async () => (await view()).state).toBe("down");
  await page.goBack();
  await expect.poll(column(page, "Incidents", 5)).toEqual([expect.stringContaining(MARKUP)]);
  await expect.poll(column(page, "Results", 3)).toEqual(expect.arrayContaining(["eu", "us"]));
  await expect.poll(column(page, "Steps", 1)).toEqual([`1. ${MARKUP}`]);
  await page.getByRole("heading", { name: "Uptime 50.00%" }).waitFor();

  await tabToAndPress("Mute");
  await page.getByText("Muted until").waitFor();
  expect((await view()).mutedUntil).toBeDefined();
  await tabToAndPress("Unmute");
  await page.getByLabel("Mute for").waitFor();
  expect((await view()).mutedUntil).toBeUndefined();
  await expectAccessible(page);

  await open("?monitor=missing");
  expect(await page.getByRole("alert").innerText()).toContain("missing");
});

test("among 1,000 monitors, the filter finds any and Back keeps the place", async () => {
  const monitors = Array.from({ length: 1000 }, (_, at) => monitor(`site-${at}`, YEARLY));
  const { open, page } = await dashboard({ monitors });
  const scrolled = () => page.evaluate(() => scrollY);
  await open();
  await page.getByRole("button", { name: "Show more" }).click();
  const link = page.locator("a", { hasText: "site-150" });
  await link.scrollIntoViewIfNeeded();
  const place = await scrolled();
  await link.click();
  await page.getByText("No results yet.").waitFor();
  expect([place > 0, await scrolled()]).toEqual([true, 0]);
  await page.goBack();
  await expect.poll(scrolled).toBe(place);

  await page.getByLabel("Filter by name").fill("SITE-999");
  await page.reload();
  await expect.poll(linksIn(page, "Monitors")).toEqual(["site-999"]);
});
