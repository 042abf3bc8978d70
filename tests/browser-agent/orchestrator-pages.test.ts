import { findBrowser } from "@runner-kit/native";
import { chromium } from "playwright-core";
import { toNodeListener } from "runners/http";
import { createOrchestratorHandler } from "runners/orchestrator";
import { expect, onTestFinished, test } from "vitest";
import { client, scriptedRegion } from "../orchestrator/harness.ts";
import { printedUrl, project, startCli } from "../support/projects.ts";
import { listen } from "../support/runners-api.ts";

const TOKEN = "token-7c1e52";
const MARKUP = `<img src=x onerror="document.title='ran'">&run=../#?`;
const FAILURE = {
  status: "fail",
  errorMessage: MARKUP,
  evidence: { consoleErrors: [`Uncaught ${MARKUP}`], failedRequests: [] },
};

/** An orchestrator with one finished run, in which `checkout` has failed in `us`. */
async function afterOneRun(runId, token) {
  const region = (checkout) =>
    scriptedRegion((response, { body }) => {
      const resultOf = ({ name }) => ({ name, status: "pass", durationMs: 7, ...(name === "checkout" && checkout) });
      response.writeHead(200, { "content-type": "application/json" });
      response.end(JSON.stringify({ results: body.runners.map(resultOf) }));
    });
  const runners = { eu: (await region()).url, us: (await region(FAILURE)).url };
  const handler = createOrchestratorHandler({ runners, token, trustLocal: true, store: ":memory:" });
  onTestFinished(() => handler.close());
  const origin = await listen(toNodeListener(handler));
  const api = client(origin, token);
  const entries = ["eu", "us"].flatMap((region) => ["home", "checkout"].map((name) => ({ name, region })));
  await api.run({ mode: "remote", runId, runners: entries });
  return { api, origin, entries };
}

test("a person gives the token, finds a run and reads its grid", async () => {
  const { api, origin, entries } = await afterOneRun(MARKUP, TOKEN);
  await api.run({ mode: "remote", runId: "newer", runners: entries.slice(0, 1) });
  const browser = await chromium.launch({ executablePath: findBrowser(true) });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const surprises = [];
  page.on("pageerror", (error) => surprises.push(error));
  page.on("request", (request) => request.url().includes(TOKEN) && surprises.push(request.url()));
  const table = () =>
    page
      .locator("tr")
      .evaluateAll((rows) => rows.map((row) => [...row.cells].slice(0, 4).map((cell) => cell.textContent.trim())));
  async function signIn(token) {
    await page.getByLabel("Token").fill(token);
    await page.getByRole("button", { name: "Show runs" }).click();
  }

  await page.goto(`${origin}/api/orchestrator/ui`);
  await signIn("wrong");
  expect(await page.getByRole("alert").innerText()).toBe("That token was refused.");
  expect(await table()).toEqual([]);

  await signIn(TOKEN);
  await expect.poll(table).toEqual([
    ["Run", "State", "Jobs ended", "Submitted"],
    ["newer", "completed", "1 of 1", expect.stringMatching(/\d:\d\d/)],
    [MARKUP, "completed", "2 of 2", expect.stringMatching(/\d:\d\d/)],
  ]);
  expect(await page.getByLabel("Token").isVisible()).toBe(false);

  await page.getByRole("link", { name: MARKUP }).click();
  await page.getByRole("heading", { name: `Run ${MARKUP} (completed)` }).waitFor();
  expect(await table()).toEqual([
    ["Runner", "eu", "us"],
    ["home", "pass 7 ms", "pass 7 ms"],
    ["checkout", "pass 7 ms", "fail 7 ms"],
  ]);
  expect(await page.locator("details[open] pre").allInnerTexts()).toEqual([MARKUP, `Uncaught ${MARKUP}`]);
  expect([await page.locator("img").count(), await page.title(), surprises]).toEqual([0, "Runs", []]);

  await page.goto(`${origin}/api/orchestrator/ui?run=missing`);
  expect(await page.getByRole("alert").innerText()).toContain('no run "missing"');
});

test.each([
  ["has no token", TOKEN, {}, 401],
  ["has the wrong token", TOKEN, { authorization: "Bearer wrong" }, 401],
  ["comes through a proxy to a server with no token", undefined, { "x-forwarded-for": "203.0.113.9" }, 403],
])("a caller who %s gets neither the report nor the evidence", async (_who, token, headers, status) => {
  const { api } = await afterOneRun("nightly", token);
  expect((await api.send("/nightly/report", { headers })).status).toBe(status);
  for (const path of ["/nightly/report", "/nightly"]) {
    expect(JSON.stringify((await api.send(path)).body)).toContain("Uncaught");
    expect(JSON.stringify((await api.send(path, { headers })).body)).not.toContain("Uncaught");
  }
});

test("the address that `runners serve` prints signs in", async () => {
  const server = startCli(project(), ["serve", "--port", "0", "--store", ":memory:"]);
  const url = await printedUrl(server);
  const browser = await chromium.launch({ executablePath: findBrowser(true) });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`${url}/api/orchestrator/ui`);
  await page.getByLabel("Token").waitFor();
  await page.goto(server.output.stdout.match(/Dashboard: (.+)/)[1]);
  await page.getByText("No runs yet.").waitFor();
  expect(page.url()).toBe(`${url}/api/orchestrator/ui`);
});

test("no run can take the page's name", async () => {
  const { api, entries } = await afterOneRun("nightly", TOKEN);
  const { status, body } = await api.send("", { body: { mode: "remote", runId: "ui", runners: entries } });
  expect([status, JSON.stringify(body)]).toEqual([400, expect.stringContaining("runId")]);
});
