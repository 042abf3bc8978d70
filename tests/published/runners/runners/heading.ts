import type { Runner } from "runners";
import { withPlaywright } from "runners/playwright";

export const heading: Runner = async (ctx, input) => {
  "use runner";
  const { page, url, region, log, browser, context } = await withPlaywright(ctx, input.url);
  await page.goto(input.url);
  const text = await page.locator("h1").innerText();
  log("Read the heading", { text });
  const details = { text, url, region, connected: browser.isConnected(), pages: context.pages().length };
  return { name: "page_heading", status: "pass", details };
};
