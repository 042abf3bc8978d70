import { createRunner } from "@agent-runner/core";
import { createStudio } from "@agent-runner/studio";
import { findBrowser } from "@runner-kit/native";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test, vi } from "vitest";
import { calling, StreamingModel, tool } from "../support/scripted-model.ts";

const MARKUP = "<img src=x> Shipped";

test("a person creates an agent, chats with it, runs its evals and reads the log", async () => {
  let finishLookup: ((output: string) => void) | undefined;
  const lookup = tool(
    "lookup",
    () =>
      new Promise((resolve) => {
        finishLookup = resolve;
      }),
  );
  const runner = createRunner({ modelProvider: new StreamingModel(calling("lookup"), MARKUP), tools: [lookup] });
  const studio = await createStudio(runner, { port: 0 });
  const browser = await chromium.launch({ executablePath: findBrowser(true) });
  onTestFinished(() => Promise.all([browser.close(), studio.close()]));
  const page = await browser.newPage();
  page.setDefaultTimeout(15_000);
  const surprises = [];
  page.on("pageerror", (error) => surprises.push(error));
  page.on("request", (request) => request.url().startsWith(studio.url) || surprises.push(request.url()));
  const press = (role, name) => page.getByRole(role, { name, exact: true }).press("Enter");
  const field = (label) => page.getByLabel(label, { exact: true });
  const shows = (text) => expect.poll(() => page.locator("main").innerText()).toContain(text);

  await page.goto(studio.url);
  await shows("No agents yet");
  await press("link", "New agent");
  await field("Evals (JSON)").fill("{");
  await press("button", "Save");
  await shows("This is required.");
  await shows("Not valid JSON");
  const evals = JSON.stringify({
    testCases: ["shipped", "refunded"].map((expectedOutput) => ({ input: "Status?", expectedOutput })),
  });
  const values = { ID: "support", Name: "Support", "System prompt": "Help.", Model: "m", "Evals (JSON)": evals };
  for (const [label, value] of Object.entries(values)) await field(label).fill(value);
  await field("lookup").press("Space");
  await press("button", "Save");

  await press("link", "Chat");
  await field("Message").fill("Where is my order?");
  await field("Message").press("Enter");
  await shows("Running…");
  await expect.poll(() => finishLookup).toBeDefined();
  finishLookup("parcel 17");
  await shows("View log");
  await shows(MARKUP);
  expect(await page.locator("img").count()).toBe(0);

  await press("link", "Evals");
  await press("button", "Run evals");
  await shows("1 of 2 passed");

  await press("link", "Logs");
  await shows("Median latency");
  expect(await page.getByRole("img", { name: "Latency" }).locator("rect").count()).toBe(3);
  await press("link", "Where is my order?");
  await page.locator("summary", { hasText: "lookup" }).press("Enter");
  await shows("parcel 17");
  await press("link", "Open session");
  await shows("2 messages");

  const session = page.url();
  const kinds = { sessions: "Session", tools: "Tool", evals: "Agent", playground: "Agent" };
  for (const [section, kind] of Object.entries(kinds)) {
    await page.goto(`${studio.url}/${section}/absent`);
    await shows(`${kind} not found`);
  }
  await runner.sessions.append("other", [{ role: "user", content: "Still here", timestamp: new Date().toISOString() }]);
  await page.goto(session);
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Delete session" }).click();
  await shows("Still here");

  await press("link", "Tools");
  finishLookup = undefined;
  await press("button", "Run tool");
  await expect.poll(() => finishLookup).toBeDefined();
  finishLookup("parcel 18");
  await shows("parcel 18");

  await page.goto(`${studio.url}/context/notes`);
  await field("New entry").fill(MARKUP);
  await press("button", "Add entry");
  await shows("19 characters");

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await field("Theme").selectOption("dark");
  await expect.poll(background).not.toBe(light);

  await studio.close();
  await press("link", "Agents");
  await shows("did not answer");
  expect(surprises).toEqual([]);
});

test("on an address other than loopback, the API needs the token that the sign-in address holds", async () => {
  const printed = vi.spyOn(console, "error").mockImplementation(() => {});
  const studio = await createStudio(createRunner(), { port: 0, hostname: "0.0.0.0" });
  const browser = await chromium.launch({ executablePath: findBrowser(true) });
  onTestFinished(() => Promise.all([browser.close(), studio.close(), printed.mockRestore()]));
  expect(printed).toHaveBeenCalledWith(expect.stringContaining(studio.signInUrl));
  const [url, signInUrl] = [studio.url, studio.signInUrl].map((it) => it.replace("0.0.0.0", "127.0.0.1"));
  const status = async (token) =>
    (await fetch(`${url}/api/agents`, { headers: { authorization: `Bearer ${token}` } })).status;
  expect([await status(""), await status("wrong"), await status(studio.token)]).toEqual([401, 401, 200]);

  const page = await browser.newPage();
  await page.goto(url);
  await page.getByText("Studio needs its token").first().waitFor();
  await page.goto(signInUrl);
  await page.getByText("No agents yet").waitFor();
  expect(page.url()).not.toContain(studio.token);
});
