import { readFileSync } from "node:fs";
import { join } from "node:path";
import { findBrowser, renderReport } from "@runner-kit/native";
import { type Browser, chromium } from "playwright-core";
import { toNodeListener } from "runners/http";
import { createOrchestratorHandler } from "runners/orchestrator";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { client, scriptedRegion } from "../orchestrator/harness.ts";
import { expectAccessible } from "../support/accessibility.ts";
import { fillSecret, JPEG, recording, SECRET, SECRET_ENV } from "../support/checks.ts";
import { gap, go } from "../support/markup.ts";
import { cli, project } from "../support/projects.ts";
import { runRunner } from "../support/runner.ts";
import { listen, runnerSource } from "../support/runners-api.ts";
import { serveSite } from "../support/site.ts";
import { block, briefly, button, click, css, evaluate, testFile } from "../support/steps.ts";

let browser: Browser;
beforeAll(async () => {
  browser = await chromium.launch({ executablePath: findBrowser(true) });
});
afterAll(() => browser.close());

async function show(html) {
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.setContent(html);
  return page;
}

const showReport = (cwd) => show(readFileSync(join(cwd, "report.html"), "utf8"));
const st4ck = (cwd, args) =>
  runRunner(["run", "--test-file", "tests", "--headless", ...args], { cwd, env: SECRET_ENV });
const resultsOf = async (cwd, args) =>
  JSON.parse((await cli(cwd, ["run", "--json", ...args], SECRET_ENV)).stdout).results;
const rowsOf = (page) =>
  page
    .locator("tbody tr:visible")
    .allInnerTexts()
    .then((rows) => rows.map((row) => row.replace(/\s+/g, " ").trim()));

/** The colour of a picture at the middle of its outline, or near its bottom. */
const colourIn = (figure) =>
  figure.evaluate(async (figure) => {
    const [image, mark] = [figure.querySelector("img"), figure.querySelector(".mark")?.style];
    await image.decode();
    const middle = (start, size) => (Number.parseFloat(start) + Number.parseFloat(size) / 2) / 100;
    const [x, y] = mark ? [middle(mark.left, mark.width), middle(mark.top, mark.height)] : [0.5, 0.98];
    const canvas = new OffscreenCanvas(1, 1).getContext("2d");
    canvas.drawImage(image, -Math.round(x * image.naturalWidth), -Math.round(y * image.naturalHeight));
    const [red, green, blue] = canvas.getImageData(0, 0, 1, 1).data;
    return [red, green, blue].map((part) => (part > 127 ? "f" : "0")).join("");
  });

const patch = (colour) => `style="display:block;width:100%;height:200px;border:0;font-size:0;background:#${colour}"`;

test("in 40 checks by three regions, failures come first, can be filtered, and the headings stay", async () => {
  const statuses = { "37 us": "fail", "21 ap": "error" };
  const cases = [...Array(40).keys()].flatMap((row) =>
    ["eu", "us", "ap"].map((region) => ({
      name: `check ${row}`,
      region,
      status: statuses[`${row} ${region}`] ?? "pass",
      durationMs: 7,
      details: row === 30 ? { steps: [], healed: 1 } : undefined,
      errorMessage: row === 37 ? "\u001b[31mred\u001b[39m\ttext" : undefined,
    })),
  );
  const html = renderReport(JSON.stringify({ title: "Nightly", date: "2026-03-04T05:06:07.000Z", cases }), true);
  const page = await show(html);
  expect((await page.locator("tbody th").allInnerTexts()).slice(0, 4)).toEqual(
    [37, 21, 30, 0].map((it) => `check ${it}`),
  );
  expect(await page.locator("summary").first().innerText()).toContain("check 37 in us");
  expect(await page.locator(".message").first().textContent()).toBe("red\ttext");
  expect(await page.innerText("time")).toBe("2026-03-04 05:06:07 UTC");
  const colourOf = (kind) =>
    page
      .locator(`.badge.${kind}`)
      .first()
      .evaluate((it) => getComputedStyle(it).color);
  expect(new Set(await Promise.all(["pass", "fail", "error", "healed"].map(colourOf))).size).toBe(4);

  await page.locator("tbody tr").last().scrollIntoViewIfNeeded();
  const { x, y } = await page.getByRole("columnheader", { name: "us" }).boundingBox();
  expect(await page.evaluate(([x, y]) => document.elementFromPoint(x + 5, y + 5)?.textContent, [x, y])).toBe("us");
  await page.getByLabel("Failed").check();
  await expectAccessible(page);

  const host = await show("<div></div>");
  await host.evaluate((html) => {
    const parts = new DOMParser().parseFromString(html, "text/html").querySelectorAll("style, main");
    document
      .querySelector("div")
      .attachShadow({ mode: "open" })
      .append(...parts);
  }, html);
  await host.getByLabel("Errored").check();
  expect(await rowsOf(host)).toEqual(["check 21 pass 7 ms pass 7 ms error 7 ms"]);
  expect(await host.locator("details:visible").count()).toBe(1);
  expect(await host.locator("details:not([id]), input:not([id])").count()).toBe(0);
});

test("a run has a row for each runner and input, pending cells, and its checks' verdict", async () => {
  let release: (value?: unknown) => void;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const region = (ready, result) =>
    scriptedRegion(async (response, { body }) => {
      await ready;
      response.writeHead(200, { "content-type": "application/json" });
      response.end(JSON.stringify({ results: body.runners.map(() => ({ durationMs: 7, ...result })) }));
    });
  const eu = await region(null, { name: "Home page", status: "fail" });
  const us = await region(released, { name: "home", status: "error", errorMessage: "threw" });
  const handler = createOrchestratorHandler({
    runners: { eu: eu.url, us: us.url },
    trustLocal: true,
    store: ":memory:",
  });
  onTestFinished(() => handler.close());
  const origin = await listen(toNodeListener(handler));
  const inputs = [{ url: `${origin}/a` }, { url: `${origin}/b` }, { url: origin.replace("//", `//ann:${SECRET}@`) }];
  const runners = ["eu", "us"].flatMap((region) => inputs.map((input) => ({ name: "home", region, input })));
  await client(origin).send("", { body: { mode: "remote", runId: "r", runners } });
  const report = async () => (await fetch(`${origin}/api/orchestrator/r/report`)).text();
  const rows = (last) => inputs.map(({ url }) => `home ${url.replace(SECRET, "********")} fail 7 ms ${last}`);

  await expect.poll(report, { timeout: 20_000 }).toContain("3 failed, 0 errored, 3 pending");
  expect(await rowsOf(await show(await report()))).toEqual(rows("pending"));
  release();
  await expect.poll(report, { timeout: 20_000 }).toContain("Run r (failed)");
  expect(await rowsOf(await show(await report()))).toEqual(rows("error 7 ms"));
});

test("each block has its own errors, and each failing one its own picture, below the fold too", async () => {
  const { url } = await serveSite({
    "/": `<h1>Till</h1>${gap(1500)}<button id=pay disabled ${patch("f00")}></button>${gap(1500)}<div ${patch("00f")}></div>`,
  });
  const lenient = { critical: false };
  const cwd = project({
    "tests/a.md": testFile(url, [
      block([evaluate(`fetch("/absent").then(() => console.error("first block"))`)]),
      block([click(css("#pay"), briefly), click(css("#receipt"))], lenient),
      block([click(css("#gone"), briefly)]),
      block([click(css("#later"))]),
    ]),
  });
  const [{ details, evidence }] = await resultsOf(cwd, ["--reporter", "html"]);
  expect(details.steps.map(({ passed }) => passed)).toEqual([true, false, false]);
  expect(evidence).toMatchObject({ screenshot: JPEG, pageUrl: `${url}/`, consoleErrors: ["first block"] });
  expect(evidence.pageText).toContain("Till");
  expect(evidence.steps).toBeUndefined();

  const page = await showReport(cwd);
  expect(await page.locator("summary").first().innerText()).toContain(url);
  const patterns = [/first block.*absent.*404/s, /#receipt.*did not run/s, /#gone/, /#later.*did not run/s];
  expect(await page.locator(".block").allInnerTexts()).toEqual(patterns.map((it) => expect.stringMatching(it)));
  const figure = (block) => page.locator(".block").nth(block).locator("figure");
  expect([await colourIn(figure(1)), await colourIn(figure(2))]).toEqual(["f00", "00f"]);

  const width = async () => (await figure(1).locator("img").boundingBox()).width;
  await figure(1).locator("img").click();
  expect(await width()).toBeGreaterThan(1200);
  await page.keyboard.press("Space");
  expect(await width()).toBeLessThan(640);
  await expectAccessible(page);
});

test("a heal shows the element that was taken, before the step changed it", async () => {
  const { url } = await serveSite({
    "/": `${gap(1500)}<button ${patch("0f0")} onclick="document.body.innerHTML = 'Gone'">Go</button>`,
  });
  const target = { role: "button", name: "Go", tag: "button", text: "Go" };
  const moved = { ...click(css("#old"), { timeout_ms: 3000 }), fallbacks: [button("Go", true)], target };
  const cwd = project({ "tests/a.md": recording("a", url, [moved]) });
  expect((await st4ck(cwd, ["--reporter", "html"])).code).toBe(0);
  const page = await showReport(cwd);
  expect(await page.locator(".heal").innerText()).toMatch(/Before: .*\nAfter: the button "Go"/);
  expect(await page.locator("figure").count()).toBe(2);
  expect(await colourIn(page.locator("figure").first())).toBe("0f0");
  await expectAccessible(page);
});

test("a trace has each step's picture and requests, and no secret", async () => {
  const { url } = await serveSite({ "/": "<label>Pin <input type=password></label>" });
  const pin = `document.querySelector("input").value`;
  const steps = [
    fillSecret,
    evaluate(`fetch("/pin/" + ${pin} + "?token=unknown").then(() => 1)`),
    evaluate(`void document.body.append(${pin})`),
  ];
  const cwd = project({ "tests/a.md": recording("a", url, steps) });
  const [traced] = await resultsOf(cwd, ["--trace"]);
  expect(traced.evidence.steps).toMatchObject([
    { step: 0, screenshot: JPEG, requests: [{ method: "GET", url: `${url}/`, status: 200 }] },
    { step: 1, screenshot: JPEG, requests: [{ url: `${url}/pin/********`, status: 404 }] },
  ]);
  expect(JSON.stringify(traced)).not.toContain(SECRET);

  expect((await st4ck(cwd, ["--trace"])).code).toBe(0);
  const page = await showReport(cwd);
  expect(await page.locator("li:has(img):has(.request)").count()).toBe(2);
  expect(await page.content()).not.toContain(SECRET);
});

test.each([
  ["runners run", (cwd, args) => cli(cwd, ["run", ...args])],
  ["st4ck-runner run", st4ck],
])("%s traces a retry, and no first pass", async (_, run) => {
  const { url } = await serveSite({ "/": go() });
  let visits = 0;
  const flaky = await listen((request, response) => {
    response.writeHead(200, { "content-type": "text/html" });
    response.end(request.url === "/" && visits++ ? "<button>Go</button>" : "Busy");
  });
  const cwd = project({
    "tests/flaky.md": recording("flaky", flaky, [click(button("Go"), { timeout_ms: 1500 })]),
    "tests/steady.md": recording("steady", url, [click(button("Go"))]),
  });
  expect((await run(cwd, ["--retries", "1", "--reporter", "html"])).code).toBe(0);
  const page = await showReport(cwd);
  const pictures = (summary) => page.locator(".result", { hasText: summary }).locator("img").count();
  expect([
    await pictures(/flaky.*2 attempts/),
    await pictures(/steady.*1 attempt/),
    await page.locator("img").count(),
  ]).toEqual([1, 0, 1]);
});

test("a Playwright runner's failure has the page below the fold, its masked text and a plain message", async () => {
  const { url } = await serveSite({
    "/": `<h1>Till</h1>${gap(2000)}<div ${patch("00f")}></div>`,
    "/pin": `<p style="text-transform:uppercase">Pin ${SECRET}</p>`,
  });
  const failing = (name, path) =>
    runnerSource(
      name,
      `await withPlaywright(arguments[0], "${url}${path}"); throw new Error("\\u001b[2mdim\\u001b[22m")`,
    );
  const cwd = project({
    "runners/a.ts": `import { withPlaywright } from "runners/playwright";\n${failing("long", "/?token=unknown")}${failing("shy", "/pin")}`,
  });
  const [long, shy] = await resultsOf(cwd, ["--reporter", "html"]);
  expect(long).toMatchObject({ errorMessage: "dim", evidence: { pageUrl: `${url}/`, pageText: "Till" } });
  expect([shy.evidence.pageText, shy.evidence.screenshot]).toEqual(["Pin ********", undefined]);
  expect(await colourIn((await showReport(cwd)).locator("figure"))).toBe("00f");
});

test("evidence over its bounds loses the start of the trace, and keeps the failure", async () => {
  const evidence = `{ screenshot: picture, pageText: picture, consoleErrors: Array(500).fill("e".repeat(9000)), failedRequests: [],
    steps: [0, 1, 2, 3].map((step) => ({ step, screenshot: picture, requests: [] })) }`;
  const body = `const picture = "A".repeat(1e6); return { status: "fail", evidence: ${evidence} }`;
  const [result] = await resultsOf(project({ "runners/a.ts": runnerSource("big", body) }), []);
  const { screenshot, pageText, steps } = result.evidence;
  expect([screenshot.length, pageText.length]).toEqual([1e6, 10_001]);
  expect(steps.filter((it) => it.screenshot).map((it) => it.step)).toEqual([2, 3]);
  expect(JSON.stringify(result).length).toBeLessThan(4 << 20);
});
