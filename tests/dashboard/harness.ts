// A real orchestrator behind a path prefix, and a browser on its dashboard.
import { findBrowser } from "@runner-kit/native";
import { chromium } from "playwright-core";
import { toNodeListener } from "runners/http";
import { createOrchestratorHandler } from "runners/orchestrator";
import { afterAll, expect, onTestFinished } from "vitest";
import { client, scriptedRegion } from "../orchestrator/harness.ts";
import { listen } from "../support/runners-api.ts";

export const TOKEN = "token-7c1e52";
export const MARKUP = `<img src=x onerror="document.title='ran'">&run=../#?`;
const PREFIX = "/ops";

const browser = await chromium.launch({ executablePath: findBrowser(true) });
afterAll(() => browser.close());

/** Fails its test on an uncaught error, on markup that was obeyed, and on a request that strays or shows the token. */
export async function newPage(base) {
  const page = await browser.newPage();
  page.setDefaultTimeout(15_000);
  const surprises = [];
  page.on("pageerror", (error) => surprises.push(error));
  page.on("console", (line) => line.text().includes("Content Security Policy") && surprises.push(line.text()));
  page.on("request", (request) => {
    const url = request.url();
    if (!url.startsWith(`${base}/api/orchestrator/`) || url.includes(TOKEN)) surprises.push(url);
  });
  onTestFinished(async () => {
    const injected = await page.locator("img[src=x]").count();
    await page.close();
    expect([injected, surprises]).toEqual([0, []]);
  });
  return page;
}

/** In the regions `eu` and `us`, a check passes unless `resultOf(name, region)` says otherwise. */
export async function dashboard({ resultOf = () => ({}), ...options } = {}) {
  const region = (id) =>
    scriptedRegion(async (response, { body }) => {
      const answer = async ({ name }) => ({ name, status: "pass", durationMs: 7, ...(await resultOf(name, id)) });
      const results = await Promise.all((body?.runners ?? []).map(answer));
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ results }));
    });
  const runners = { eu: (await region("eu")).url, us: (await region("us")).url };
  const handler = createOrchestratorHandler({ runners, token: TOKEN, store: ":memory:", ...options });
  onTestFinished(() => handler.close());
  const serve = toNodeListener(handler);
  const proxy = { isDown: false };
  const origin = await listen((request, response) => {
    if (proxy.isDown) return response.writeHead(502).end("<h1>Bad gateway</h1>");
    request.url = request.url.slice(PREFIX.length);
    serve(request, response);
  });
  const base = origin + PREFIX;
  const address = `${base}/api/orchestrator/ui`;
  const page = await newPage(base);
  const open = (query = "") => page.goto(`${address}${query}#token=${TOKEN}`);
  return { api: client(base, TOKEN), address, open, page, proxy };
}

/** The text of a table's column, counted from 1. */
export const column = (page, table, number) => () =>
  page.getByRole("table", { name: table }).locator(`td:nth-child(${number})`).allInnerTexts();

/** The names that a table's rows link to. */
export const linksIn = (page, table) => () => page.locator(`table[aria-label=${table}] a`).allInnerTexts();
