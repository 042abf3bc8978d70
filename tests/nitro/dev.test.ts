import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { behindDevServer, CALLER_HEADER, describeCaller } from "../../typescript/runners/dist/nitro/runtime/caller.js";
import { client, jobsOf } from "../orchestrator/harness.ts";
import { type App, createApp, FRAMEWORKS, runnerSource, type Server } from "./apps.ts";
import { expectBrowserRun, GREET, PACKAGES, projectFiles, RUNNERS, servesTheApi } from "./project.ts";

const LOCAL_RECORD = describeCaller("id", { host: "localhost" }, "127.0.0.1");

describe.each(FRAMEWORKS)("the dev server of %s", (framework) => {
  let app: App;
  let server: Server;
  beforeAll(async () => {
    app = createApp(framework, projectFiles(framework), { packages: PACKAGES });
    server = await app.serveDev();
  });
  afterAll(() => app.close());

  const soon = (read) => expect.poll(read, { timeout: 40_000, interval: 200 });
  const names = async () => (await server.info()).runners;
  const details = (body) => async () => (await server.execute(body)).body.results[0].details;

  servesTheApi(() => server);

  test("lets a developer point a browser at localhost", async () => {
    await expectBrowserRun(server, { headers: { origin: server.url } });
  });

  test.each([
    { "x-forwarded-for": "127.0.0.1" },
    { "x-forwarded-proto": "http" },
    { forwarded: "for=127.0.0.1" },
    { host: "tunnel.example" },
    { "x-forwarded-for": "127.0.0.1", [CALLER_HEADER]: LOCAL_RECORD },
  ])("does not trust a request with %j", async (headers) => {
    const answer = await server.execute({ ...GREET, url: server.url }, { headers });
    expect(answer).toMatchObject({ status: 403, body: { code: "TARGET_NOT_ALLOWED" } });
  });

  test("follows a runner file that is added, edited and deleted", async () => {
    app.write({ "src/new/late.ts": runnerSource("late", "1") });
    await soon(details({ runners: ["late"] })).toBe(1);
    app.write({ "src/new/late.ts": runnerSource("renamed", "2") });
    await soon(details({ runners: ["renamed"] })).toBe(2);
    rmSync(join(app.root, "src/new/late.ts"));
    await soon(names).toEqual(RUNNERS);
  });

  test("follows a file that a runner imports", async () => {
    app.write({ "lib/greeting.ts": `export const greeting = "Howdy";` });
    await soon(details(GREET)).toMatchObject({ text: "Howdy Ada!" });
  });

  test("after a reload, only the new orchestrator works on jobs, the interrupted one included", async () => {
    const api = client(server.url);
    const waiting =
      'export async function reloaded(ctx) { "use runner"; ctx.log("interruptible"); await new Promise(() => {}); }';
    app.write({ "src/reloaded.ts": waiting });
    await soon(names).toContain("reloaded");
    const interrupted = await api.submit({ runners: [{ name: "reloaded" }] });
    await soon(server.output).toContain("interruptible");
    app.write({ "src/reloaded.ts": runnerSource("reloaded") + runnerSource("witness") });
    await soon(names).toContain("witness");

    expect((await api.run({ runners: jobsOf(100, "witness") })).summary.passed).toBe(100);
    expect((await api.finished(interrupted)).summary.passed).toBe(1);
  });

  test.each([
    ["a new runner file", "runners/typo.ts", runnerSource("typo", "3"), { runners: ["typo"] }, 3],
    [
      "an imported file",
      "lib/greeting.ts",
      `export const greeting = "Hi";`,
      GREET,
      { text: "Hi Ada!", region: "from-config" },
    ],
  ])("reports a syntax error in %s, and recovers", async (_name, file, source, body, expected) => {
    const seen = server.output().length;
    app.write({ [file]: `${source}\nconst = ;` });
    await soon(() => server.output().slice(seen)).toContain(file);
    app.write({ [file]: source });
    await soon(details(body)).toEqual(expected);
  });
});

test.each([
  ["the recorded peer after a hop over a socket file", undefined, "203.0.113.7", "203.0.113.7"],
  ["the recorded peer after a hop over loopback", "::ffff:127.0.0.1", "203.0.113.7", "203.0.113.7"],
  ["the real peer when the record did not come from the dev server", "203.0.113.7", "127.0.0.1", "203.0.113.7"],
])("the dev worker takes %s", async (_name, hop, recorded, expected) => {
  const request = new Request("http://localhost/", {
    headers: { [CALLER_HEADER]: describeCaller("id", {}, recorded) },
  });
  expect(await behindDevServer((_request, { peer }) => peer)(request, { peer: hop })).toBe(expected);
});
