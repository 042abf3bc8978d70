// Studio on a runner, and a browser on Studio.

import { createRunner } from "@agent-runner/core";
import { createStudio } from "@agent-runner/studio";
import { findBrowser } from "@runner-kit/native";
import { chromium } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { expectAccessible } from "../support/accessibility.ts";
import { StreamingModel } from "../support/scripted-model.ts";

export const MARKUP = "<img src=x> & more";

const browser = await chromium.launch({ executablePath: findBrowser(true) });
afterAll(() => browser.close());

/** Fails its test on an uncaught error, and on markup that was obeyed. */
async function newTab(url) {
  const page = await browser.newPage();
  page.setDefaultTimeout(15_000);
  const surprises = [];
  page.on("pageerror", (error) => surprises.push(error));
  page.on(
    "request",
    (request) => request.resourceType() === "image" && request.url().endsWith("/x") && surprises.push("img"),
  );
  onTestFinished(async () => {
    await page.close();
    expect(surprises).toEqual([]);
  });
  await page.goto(url);
  const text = () => page.locator("main").innerText();
  const field = (label) => page.getByLabel(label, { exact: true });
  return {
    page,
    text,
    field,
    click: (role, name) => page.getByRole(role, { name, exact: true }).last().click(),
    shows: (wanted) => expect.poll(text, { timeout: 15_000 }).toContain(wanted),
    say: (message) =>
      field("Message")
        .fill(message)
        .then(() => page.getByRole("button", { name: "Send" }).click()),
    isAccessible: () => expectAccessible(page, "main"),
  };
}

/** `agents` are stored, and `open` gives a new tab. */
export async function studio({ replies = ["Hello"], agents = [], ...config } = {}) {
  const model = new StreamingModel(...replies);
  const runner = createRunner({ modelProvider: model, retry: { maxRetries: 0 }, ...config });
  for (const agent of agents) await runner.agents.putAgent(agent);
  const { url, close } = await createStudio(runner, { port: 0 });
  onTestFinished(close);
  return { runner, model, open: (path) => newTab(url + path) };
}
