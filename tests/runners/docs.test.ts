import { findBrowser } from "@runner-kit/native";
import { chromium } from "playwright-core";
import { createHttpRunner, toNodeListener } from "runners/http";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { z as z3 } from "zod3";
import { call, listen, pass } from "../support/runners-api.ts";

const Tree = z.object({ children: z.array(z.lazy(() => Tree)) });
const SCHEMAS = {
  modern: z.object({ url: z.url(), depth: z.number().default(1) }),
  older: z3.object({ url: z3.string() }),
  recursive: z.object({ tree: Tree }),
  opaque: { "~standard": { version: 1, vendor: "test", validate: (value) => ({ value }) } },
  unchecked: undefined,
};
const handler = (extra) =>
  createHttpRunner({
    runners: { ...Object.fromEntries(Object.keys(SCHEMAS).map((name) => [name, pass])), ...extra },
    schemas: new Map(Object.entries(SCHEMAS).map(([name, schema]) => [name, { name, schema }])),
  });

test("the OpenAPI document is complete", async () => {
  const { body: spec } = await call(handler(), "spec.json");
  expect(spec).toMatchObject({
    openapi: expect.stringMatching(/^3\.1\./),
    info: { title: "Runners HTTP API" },
    servers: [{ url: "/api/runner" }],
  });
  expect(Object.keys(spec.paths).sort()).toEqual(["/execute", "/info"]);

  const follow = (pointer) =>
    pointer
      .split("/")
      .slice(1)
      .reduce((node, key) => node?.[key], spec);
  const resolved = (node) => (node.$ref ? follow(node.$ref) : node);
  const fields = (part) => Object.keys(resolved(resolved(part).content["application/json"].schema).properties).sort();
  const { requestBody, responses } = spec.paths["/execute"].post;
  expect(fields(requestBody)).toEqual(["input", "publicOnly", "region", "runId", "runners", "timeout", "trace", "url"]);
  expect(fields(responses[200])).toEqual(["region", "results", "runId"]);
  for (const status of [400, 401, 403, 404, 413, 429, 500]) {
    expect(fields(responses[status])).toEqual(["code", "data", "message"]);
  }
  expect(fields(spec.paths["/info"].get.responses[200])).toEqual(["count", "region", "runners", "usage"]);

  const { schemas } = spec.components;
  expect(schemas.modernInput).toMatchObject({ required: ["url"], properties: { depth: { default: 1 } } });
  expect(schemas.recursiveInput.properties).toHaveProperty("tree");
  expect([schemas.opaqueInput, schemas.uncheckedInput]).toEqual([undefined, undefined]);
  const pointers = [...JSON.stringify(spec).matchAll(/"\$ref":"([^"]*)"/g)].map(([, pointer]) => pointer);
  expect(pointers.filter((pointer) => pointer === "#" || !follow(pointer))).toEqual([]);
});

test("the document says that a run has an id, and that absent fields are never null", async () => {
  const { body: spec } = await call(handler(), "spec.json");
  const schemas = Object.values(spec.components.schemas);
  const [run, result] = ["results", "durationMs"].map((field) => schemas.find(({ properties }) => properties?.[field]));
  expect(run.required).toContain("runId");
  expect(JSON.stringify([run, result])).not.toContain("null");
});

test("the docs page renders in Chrome from its own origin alone", async () => {
  const origin = await listen(toNodeListener(handler({ "</script><img src=x onerror=injected=1>": pass })));
  const offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
  const browser = await chromium.launch({ executablePath: findBrowser(true), args: [offline] });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("response", (response) => response.status() >= 400 && problems.push(`failed: ${response.url()}`));
  // Foreign requests are stopped inside the browser, so a fault here sends nothing out.
  await page.route(
    (url) => url.origin !== origin,
    (route) => problems.push(`foreign: ${route.request().url()}`) && route.abort(),
  );

  await page.goto(`${origin}/api/runner/docs`, { waitUntil: "networkidle" });
  await page.getByRole("heading", { name: "Runners HTTP API" }).first().waitFor();
  await expect.poll(() => page.locator("body").innerText()).toContain("/execute");
  expect(await page.evaluate("window.injected")).toBeUndefined();
  expect(problems).toEqual([]);
});
