import { getRequestListener } from "@hono/node-server";
import express from "express";
import { Hono } from "hono";
import { getRunnerInfo } from "runners";
import { createHttpRunner, toNodeListener } from "runners/http";
import { describe, expect, test } from "vitest";
import { call, echo, execute, hang, listen, pass } from "../support/runners-api.ts";

const handlerFor = (runners, options) => createHttpRunner({ runners, trustLocal: true, ...options });
const durationMs = expect.any(Number);
const MIB = 1024 * 1024;

/** A runner that waits to be released. `contexts` grows as calls start. */
function gate() {
  const contexts = [];
  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  return { contexts, release, held: (ctx) => contexts.push(ctx) && released.then(pass) };
}

describe("execute", () => {
  test("names and objects mix and repeat, and every outcome is a 200", async () => {
    const throws = () => Promise.reject(new Error("broken"));
    const handler = handlerFor({ alias: echo, throws, hang, fails: async () => ({ status: "fail" }) });
    const ids = { runId: "r1", region: "eu" };
    const runners = ["alias", "throws", "hang", "fails", { name: "alias", input: { n: 1 } }];
    const { status, body } = await execute(handler, { runners, ...ids, timeout: 200, unknownKey: 1 });
    expect(status).toBe(200);
    expect(body).toStrictEqual({
      ...ids,
      results: [
        { name: "alias", status: "pass", details: ids, durationMs },
        { name: "throws", status: "error", errorMessage: "broken", location: expect.any(String), durationMs },
        { name: "hang", status: "error", errorMessage: 'Runner "hang" exceeded timeout of 200ms', durationMs },
        { name: "fails", status: "fail", durationMs },
        { name: "alias", status: "pass", details: { input: { n: 1 }, ...ids }, durationMs },
      ],
    });
  });

  test("a runId is generated, and the handler's region outranks the request's", async () => {
    const { body: bare } = await execute(handlerFor({ echo }), { runners: ["echo"] });
    expect(Object.keys(bare)).toEqual(["runId", "results"]);
    const { body } = await execute(handlerFor({ echo }, { region: "us" }), { runners: ["echo"], region: "eu" });
    expect([body.region, body.results[0].details]).toEqual(["us", { region: "us", runId: body.runId }]);
    expect(body.runId).not.toBe(bare.runId);
  });

  test.each([
    [undefined, 30],
    [10, 10],
    [9_999_999, 60],
  ])("a requested timeout of %s gives %ims", async (timeout, used) => {
    const { body } = await execute(handlerFor({ hang }, { timeout: 30, maxTimeout: 60 }), {
      runners: ["hang"],
      timeout,
    });
    expect(body.results[0].errorMessage).toBe(`Runner "hang" exceeded timeout of ${used}ms`);
  });

  test("details may be any JSON value, and bad ones spoil only their result", async () => {
    const cycle = {};
    cycle.self = cycle;
    const good = [[1, null], "text", 0, false, { when: new Date(0) }, { 2: "é🍪\0", big: 2 ** 53, half: "\ud83c" }];
    const runners = [cycle, { big: 1n }, ...good].map((details, i) => [
      `r${i}`,
      async () => ({ status: "pass", details }),
    ]);
    const { body } = await execute(handlerFor(Object.fromEntries(runners)), { runners: runners.map(([name]) => name) });
    const spoiled = (name) => ({ name, status: "error", errorMessage: expect.stringMatching(/details/i), durationMs });
    expect(body.results.slice(0, 2)).toEqual([spoiled("r0"), spoiled("r1")]);
    expect(body.results.slice(2).map(({ details }) => details)).toEqual(JSON.parse(JSON.stringify(good)));
  });

  test("unknown names are all listed, only own functions count, and nothing runs", async () => {
    const { held, contexts } = gate();
    const handler = handlerFor(Object.assign(Object.create({ inherited: pass }), { held, constant: 1 }));
    const missingRunners = ["Held", "inherited", "constant", "toString", "__proto__"];
    const { status, body } = await execute(handler, { runners: ["held", ...missingRunners] });
    expect([status, contexts]).toEqual([404, []]);
    expect(body).toEqual({
      code: "RUNNER_NOT_FOUND",
      message: "One or more runners not found",
      data: { missingRunners, availableRunners: ["held"] },
    });
  });
});

describe("bad requests", () => {
  const handler = () => handlerFor({ pass });
  const runners = ["pass"];

  test.each([
    ["no runners", {}, "runners"],
    ["an empty list", { runners: [] }, "runners"],
    ["a list of 1001", { runners: Array(1001).fill("pass") }, "runners"],
    ["an entry with no name", { runners: ["pass", { input: {} }] }, "runners.1"],
    ["an input that is no object", { runners, input: [1] }, "input"],
    [
      "an input that is copied past 64 MiB",
      { runners: Array(1000).fill("pass"), input: { pad: "x".repeat(68_000) } },
      "input",
    ],
    ["a relative url", { runners, url: "/shop" }, "url"],
    ["a url of another scheme", { runners, url: "data:text/html,hello" }, "url"],
    ["a shared input's scheme", { runners, input: { url: "data:text/html,hello" } }, "url"],
    ["an own input's scheme", { runners: [{ name: "pass", input: { url: " JavaScript:void 0" } }] }, "url"],
    ["a negative timeout", { runners, timeout: -1 }, "timeout"],
    ["a numeric runId", { runners, runId: 1 }, "runId"],
    ["a textual publicOnly", { runners, publicOnly: "true" }, "publicOnly"],
  ])("%s is refused, naming the field", async (_, request, field) => {
    const { status, body } = await execute(handler(), request);
    expect([status, body.code]).toEqual([400, "BAD_REQUEST"]);
    expect(body.data.issues[0]).toEqual({
      path: expect.any(Array),
      message: expect.any(String),
      code: expect.any(String),
    });
    expect(body.data.issues[0].path.join(".")).toContain(field);
  });

  test.each([
    ["malformed JSON", "execute", { body: "{" }, 400, "BAD_REQUEST"],
    ["an empty body", "execute", { method: "POST" }, 400, "BAD_REQUEST"],
    ["a body of null", "execute", { body: "null" }, 400, "BAD_REQUEST"],
    ["a body over 1 MiB", "execute", { body: { runners, pad: "x".repeat(MIB) } }, 413, "PAYLOAD_TOO_LARGE"],
    ["an unknown route", "absent", {}, 404, "NOT_FOUND"],
    ["a path outside the API", "../../other", {}, 404, "NOT_FOUND"],
    ["GET on execute", "execute", {}, 405, "METHOD_NOT_ALLOWED", /POST/],
    ["POST on info", "info", { body: {} }, 405, "METHOD_NOT_ALLOWED", /GET/],
  ])("%s", async (_, route, options, status, code, allow = /^$/) => {
    const answer = await call(handler(), route, options);
    expect(answer).toMatchObject({ status, body: { code, message: expect.any(String) } });
    expect(answer.headers.get("allow") ?? "").toMatch(allow);
  });

  test("the limits themselves are accepted", async () => {
    const { body } = await execute(handler(), JSON.stringify({ runners: Array(1000).fill("pass") }).padEnd(MIB));
    expect(body.results).toHaveLength(1000);
  });

  test.each([
    ["never ends", (stream) => stream.enqueue(new Uint8Array(65536)), [413]],
    ["breaks", (stream) => stream.error(new Error("cut off")), [400, 500]],
  ])("a body that %s gets an answer", async (_, pull, statuses) => {
    const init = { method: "POST", body: new ReadableStream({ pull }), duplex: "half" };
    const response = await handler()(new Request("http://localhost/api/runner/execute", init));
    expect(statuses).toContain(response.status);
    expect(await response.json()).toHaveProperty("code");
  });
});

test("maxConcurrency requests execute, 1000 wait and the next is turned away", async () => {
  const { held, contexts, release } = gate();
  const handler = handlerFor({ held }, { maxConcurrency: 2 });
  const answers = Array.from({ length: 1003 }, () => execute(handler, { runners: ["held"] }));
  const busy = await Promise.race(answers);
  expect([busy.status, busy.body.code]).toEqual([429, "BUSY"]);
  expect(busy.headers.get("retry-after")).toMatch(/^\d+$/);
  await expect.poll(() => contexts.length).toBe(2);
  expect((await call(handler, "info")).status).toBe(200);
  release();
  expect((await Promise.all(answers)).filter(({ status }) => status === 200)).toHaveLength(1002);
});

describe.each([
  ["Fetch", (handler) => handler],
  ["node:http", (handler) => listen(toNodeListener(handler))],
  ["Express", (handler) => listen(express().use(toNodeListener(handler)))],
  [
    "Express, mounted after a body parser",
    (handler) => listen(express().use(express.json()).use("/api/runner", toNodeListener(handler))),
  ],
  [
    "Hono",
    (handler) =>
      listen(
        getRequestListener(new Hono().all("/api/runner/*", (c) => handler(c.req.raw)).fetch, {
          overrideGlobalObjects: false,
        }),
      ),
  ],
])("through %s", (_, serve) => {
  test("requests are answered", async () => {
    const target = await serve(handlerFor({ echo }));
    const { body } = await execute(target, { runners: ["echo"], input: { text: "é🍪" } });
    expect(body.results[0].details.input).toEqual({ text: "é🍪" });
    expect((await call(target, "info?fresh=1")).body.count).toBe(1);
    expect((await execute(target, { runners: ["echo"], pad: "x".repeat(2 * MIB) })).status).toBe(413);
  });

  test("a disconnect aborts the current runner, skips the rest and frees the slot", async () => {
    const { held, contexts } = gate();
    const target = await serve(handlerFor({ held, pass }, { maxConcurrency: 1 }));
    const client = new AbortController();
    const abandoned = execute(target, { runners: ["held", "held"] }, { signal: client.signal }).catch(() => {});
    await expect.poll(() => contexts.length).toBe(1);
    client.abort();
    await expect.poll(() => contexts[0].signal.aborted).toBe(true);
    await abandoned;
    expect((await execute(target, { runners: ["pass"] })).status).toBe(200);
    expect(contexts).toHaveLength(1);
  });
});

test("info and getRunnerInfo describe the runners", async () => {
  const runners = { c: pass, a: pass, b: pass };
  const listing = { runners: ["c", "a", "b"], count: 3 };
  const example = { url: "https://example.com", runners: ["c", "a"] };
  const full = { ...listing, region: "eu", usage: { method: "POST", endpoint: "/api/runner/execute", example } };
  expect((await call(handlerFor(runners, { region: "eu" }), "info")).body).toStrictEqual(full);
  expect((await call(handlerFor({}), "info")).body).toStrictEqual({ runners: [], count: 0, usage: expect.anything() });
  expect(getRunnerInfo(runners)).toStrictEqual(listing);
  expect(getRunnerInfo(runners, { region: "eu", usageExample: {} })).toStrictEqual(full);
  const usageExample = { method: "PUT", endpoint: "/run", exampleUrl: "http://localhost/" };
  expect(getRunnerInfo(runners, { usageExample }).usage).toEqual({
    method: "PUT",
    endpoint: "/run",
    example: { ...example, url: "http://localhost/" },
  });
});
