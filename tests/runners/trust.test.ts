// Every target here is a loopback server that the test itself started.
import { once } from "node:events";
import { createServer, get } from "node:http";
import { discoverRunners } from "runners";
import { createHttpRunner, createOrpcRunnerHandler, toNodeListener } from "runners/http";
import { closeBrowser, withPlaywright } from "runners/playwright";
import { afterAll, afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { project } from "../support/projects.ts";
import { call, execute, listen, pass, runnerSource } from "../support/runners-api.ts";
import { respond, serveSite } from "../support/site.ts";

afterEach(() => vi.unstubAllEnvs());
afterAll(() => closeBrowser());

const bearer = (token) => ({ headers: { authorization: `Bearer ${token}` } });
const verdict = ({ status, body }) => (status === 200 ? "allowed" : `${status} ${body.code}`);
const REFUSED = "403 TARGET_NOT_ALLOWED";

/** A server that counts the connections made to it, whatever their protocol. */
async function privateServer() {
  const server = createServer((_request, response) => response.end("private"));
  const target = { connections: 0 };
  server.on("connection", () => target.connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return Object.assign(target, { port, url: `http://127.0.0.1:${port}` });
}

test.each(["option", "RUNNERS_TOKEN"])("a token from %s guards all routes but the docs", async (source) => {
  if (source !== "option") vi.stubEnv(source, "sesame");
  const handler = createHttpRunner({ runners: { pass }, token: source === "option" ? "sesame" : undefined });
  for (const options of [{}, bearer("sesam"), bearer("sesame2"), { headers: { authorization: "sesame" } }]) {
    expect(verdict(await execute(handler, { runners: ["pass"] }, options))).toBe("401 UNAUTHORIZED");
    expect(verdict(await call(handler, "info", options))).toBe("401 UNAUTHORIZED");
  }
  expect(verdict(await execute(handler, { runners: ["pass"] }, bearer("sesame")))).toBe("allowed");
  for (const route of ["docs", "spec.json"]) {
    const answer = await call(handler, route);
    expect(answer.status).toBe(200);
    expect(JSON.stringify(answer.body)).not.toContain("sesame");
  }
});

test.each([
  ["http://localhost", "allowed"],
  ["http://localhost:8", "403 FORBIDDEN"],
  ["https://elsewhere.test", "403 FORBIDDEN"],
  ["null", "403 FORBIDDEN"],
])("the Origin %s is %s", async (origin, expected) => {
  const handler = createHttpRunner({ runners: { pass } });
  expect(verdict(await execute(handler, { runners: ["pass"] }, { headers: { origin } }))).toBe(expected);
});

// `origin` only labels a request that is handed to the handler in process.
const PUBLIC = { origin: "https://runners.test" };

test.each([
  ["a developer on localhost", {}, "allowed"],
  ["a developer on 127.0.0.1", { request: { origin: "http://127.0.0.1:3000" } }, "allowed"],
  ["a developer on ::1", { request: { origin: "http://[::1]:3000" } }, "allowed"],
  ["a token holder", { token: "t", request: { ...PUBLIC, ...bearer("t") } }, "allowed"],
  ["a caller of a public host", { request: PUBLIC }, REFUSED],
  ["a caller of a host that looks local", { request: { origin: "http://localhost.runners.test" } }, REFUSED],
  ["a bearer of a token that was never set", { request: { ...PUBLIC, ...bearer("undefined") } }, REFUSED],
  ["a local caller with no token, when one is set", { token: "t" }, "401 UNAUTHORIZED"],
  ["a developer who sends publicOnly", { publicOnly: true }, REFUSED],
  ["a token holder who sends publicOnly", { token: "t", request: bearer("t"), publicOnly: true }, REFUSED],
  ...["forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip"].map((header) => [
    `a caller behind ${header}`,
    { request: { headers: { [header]: "127.0.0.1" } } },
    REFUSED,
  ]),
])("with `trustLocal`, a loopback target for %s", async (_, { token, request, publicOnly }, expected) => {
  const { url } = await privateServer();
  const handler = createHttpRunner({ runners: { pass }, token, trustLocal: true });
  expect(verdict(await execute(handler, { runners: ["pass"], url, publicOnly }, request))).toBe(expected);
});

test.each([createHttpRunner, createOrpcRunnerHandler])(
  "by default a local caller is a stranger (%#)",
  async (create) => {
    vi.stubEnv("NODE_ENV", undefined);
    const { url } = await privateServer();
    const server = await listen(toNodeListener(create({ runners: { pass } })));
    expect(verdict(await execute(server, { runners: ["pass"], url }))).toBe(REFUSED);
    expect(verdict(await execute(server, { runners: ["pass"] }))).toBe("allowed");
  },
);

test("strangers leave turns for a trusted caller", async () => {
  const releases = [];
  const held = () => new Promise((release) => releases.push(() => release({ status: "pass" })));
  const handler = createHttpRunner({ runners: { pass, held }, maxConcurrency: 2, trustLocal: true });
  const flood = Array.from({ length: 502 }, () => new AbortController());
  const answers = flood.map(({ signal }) => execute(handler, { runners: ["held"] }, { ...PUBLIC, signal }));
  onTestFinished(() => flood.map((request) => request.abort()));
  expect(verdict(await Promise.race(answers))).toBe("429 BUSY");
  await expect.poll(() => releases.length).toBe(1);
  expect(verdict(await execute(handler, { runners: ["pass"] }))).toBe("allowed");
});

test("a stranger is refused however the target is spelled or placed", async () => {
  const { port, url } = await privateServer();
  const handler = createHttpRunner({ runners: { pass } });
  const hosts = ["localhost", "LOCALHOST", "2130706433", "0x7f.1", "127.1", "[::ffff:127.0.0.1]", "user@127.0.0.1"];
  for (const body of [
    ...hosts.map((host) => ({ runners: ["pass"], url: `http://${host}:${port}/` })),
    { runners: ["pass"], input: { url } },
    { runners: ["pass", { name: "pass", input: { url } }] },
  ]) {
    expect(verdict(await execute(handler, body, PUBLIC)), JSON.stringify(body)).toBe(REFUSED);
  }
});

test("a stranger cannot give a `url` to a runner that reads a secret", async () => {
  const { url } = await privateServer();
  const signIn = async () => ({ status: "pass", details: { sent: !!process.env.ST4CK_SECRET_PIN } });
  const source = `const pin = process.env.ST4CK_SECRET_PIN;\n${runnerSource("found", 'return { status: "pass" }')}`;
  const found = await discoverRunners(`${project({ "src/a.ts": source })}/src/a.ts`);
  const runners = new Map([...found, ["signIn", signIn], ["pass", pass]]);
  const handler = createHttpRunner({ runners, allowTargets: ["127.0.0.1"] });
  const bodies = [["signIn", url], ["found", url], ["signIn"], ["pass", url]].map(([name, url]) => ({
    runners: [name],
    url,
  }));
  const verdicts = await Promise.all(bodies.map((body) => execute(handler, body, PUBLIC).then(verdict)));
  expect(verdicts).toEqual(["403 FORBIDDEN", "403 FORBIDDEN", "allowed", "allowed"]);
});

test("allowTargets lists hosts, ports and ranges", async () => {
  const [listed, other] = [await privateServer(), await privateServer()];
  const verdicts = (allowTargets) => {
    const handler = createHttpRunner({ runners: { pass }, allowTargets });
    return Promise.all(
      [listed, other].map(({ url }) => execute(handler, { runners: ["pass"], url }, PUBLIC).then(verdict)),
    );
  };
  expect(await verdicts(["127.0.0.1"])).toEqual(["allowed", "allowed"]);
  expect(await verdicts(["127.0.0.0/8"])).toEqual(["allowed", "allowed"]);
  expect(await verdicts(["127.0.1.0/24"])).toEqual([REFUSED, REFUSED]);
  expect(await verdicts([`127.0.0.1:${listed.port}`])).toEqual(["allowed", REFUSED]);
  vi.stubEnv("RUNNERS_ALLOW_TARGETS", `127.0.1.0/24, 127.0.0.1:${other.port}`);
  expect(await verdicts(undefined)).toEqual([REFUSED, "allowed"]);
});

test("over a socket, `trustLocal` trusts a developer and a malformed Host does no harm", async () => {
  const { url } = await privateServer();
  const server = await listen(toNodeListener(createHttpRunner({ runners: { pass }, trustLocal: true })));
  const [response] = await once(get(`${server}/api/runner/info`, { headers: { host: "bad host[" } }), "response");
  expect(response.resume().statusCode).toBeLessThan(500);
  expect(verdict(await execute(server, { runners: ["pass"], url }))).toBe("allowed");
});

describe("the pages of a stranger's run", () => {
  /** Runs `work(ctx, url)` with only `site` allowed, and gives its result. */
  async function run(site, work, { publicOnly = true, path = "/" } = {}) {
    const check = async (ctx, { url }) => ({ status: "pass", details: await work(ctx, url) });
    const handler = createHttpRunner({ runners: { check }, trustLocal: true, allowTargets: [new URL(site.url).host] });
    return (await execute(handler, { runners: ["check"], url: site.url + path, publicOnly })).body.results[0];
  }
  const title = async (ctx, url) => (await withPlaywright(ctx, url, { waitUntil: "load" })).page.title();
  const inPage = (script) => async (ctx, url) => {
    const { page } = await withPlaywright(ctx, url, { waitUntil: "load" });
    await page.evaluate(script);
  };
  const element = (tag, src) =>
    inPage(`new Promise((done) => document.body.append(
      Object.assign(document.createElement("${tag}"), { src: "${src}", onload: done, onerror: done })))`);

  test("reach an allowed site", async () => {
    const site = await serveSite({ "/": respond(302, { location: "/home" }), "/home": "<title>Home</title>" });
    expect(await run(site, title)).toMatchObject({ status: "pass", details: "Home" });
  });

  // A trusted run follows each guarded one, to show that the route does lead to the target.
  test.each([
    ["a redirect", () => (ctx, url) => title(ctx, `${url}redirect`)],
    ["a URL of the runner's choosing", (target) => (ctx) => title(ctx, target.url)],
    ["a name that resolves inward", (target) => (ctx) => title(ctx, `http://localhost:${target.port}`)],
    ["an image", (target) => element("img", target.url)],
    ["a redirected script", () => element("script", "/redirect")],
    ["a frame", (target) => element("iframe", target.url)],
    ["fetch", (target) => inPage(`fetch("${target.url}").catch(() => {})`)],
    [
      "a WebSocket",
      (target) => inPage(`new Promise((done) => { new WebSocket("ws://127.0.0.1:${target.port}").onclose = done })`),
    ],
    [
      "a worker",
      (target) =>
        inPage(`new Promise((done) => {
          const source = 'fetch("${target.url}").catch(() => {}).then(() => postMessage(1))';
          new Worker(URL.createObjectURL(new Blob([source]))).onmessage = done;
        })`),
    ],
    [
      "a context opened through the browser",
      (target) => async (ctx, url) => {
        const { browser } = await withPlaywright(ctx, url, { waitUntil: "load" });
        await (await (await browser.newContext()).newPage()).goto(target.url);
      },
    ],
    [
      "a page opened through the browser",
      (target) => async (ctx, url) => {
        const { browser } = await withPlaywright(ctx, url, { waitUntil: "load" });
        await (await browser.newPage()).goto(target.url);
      },
    ],
    [
      "the page's request client",
      (target) => async (ctx, url) => {
        await (await withPlaywright(ctx, url, { waitUntil: "load" })).page.request.get(target.url);
      },
    ],
    ["a copied context", (target) => (ctx) => title({ ...ctx, region: "copy" }, target.url)],
  ])("cannot go inward by %s", async (_, route) => {
    const target = await privateServer();
    const site = await serveSite({ "/": "<body>", "/redirect": respond(302, { location: target.url }) });
    await run(site, route(target));
    expect(target.connections).toBe(0);
    await run(site, route(target), { publicOnly: false });
    expect(target.connections).toBeGreaterThan(0);
  });

  test("report a refused navigation as an error", async () => {
    const target = await privateServer();
    const site = await serveSite({ "/": respond(302, { location: target.url }) });
    expect(await run(site, title)).toMatchObject({ status: "error" });
  });

  test("cannot be given a proxy", async () => {
    const proxy = await privateServer();
    const work = (ctx, url) => withPlaywright(ctx, url, { context: { proxy: { server: proxy.url } } }).then(() => {});
    const result = await run(await serveSite({ "/": "" }), work);
    expect(result).toMatchObject({ status: "error", errorMessage: expect.stringMatching(/proxy/) });
    expect(proxy.connections).toBe(0);
  });
});
