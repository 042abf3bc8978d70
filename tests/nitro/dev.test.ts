import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { client, jobsOf } from "../orchestrator/harness.ts";
import { type App, createApp, FRAMEWORKS, runnerSource, type Server } from "./apps.ts";
import { expectBrowserRun, GREET, PACKAGES, projectFiles, RUNNERS, servesTheApi } from "./project.ts";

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

  test("lets the holder of the local token point a browser at localhost", async () => {
    await expectBrowserRun(server, { headers: { origin: server.url, authorization: `Bearer ${app.localToken()}` } });
  });

  test("prints an address that signs in, and keeps the token out of the bundle", () => {
    expect(server.output()).toContain(`Dashboard: ${server.url}/api/orchestrator/ui#token=${app.localToken()}`);
    const holders = spawnSync("grep", ["-rlF", app.localToken(), "."], { cwd: app.root, encoding: "utf8" });
    expect(holders.stdout).toBe("./.runners/token\n");
  });

  test("does not trust a caller for being local", async () => {
    expect(await server.execute({ ...GREET, url: server.url })).toMatchObject({ body: { code: "TARGET_NOT_ALLOWED" } });
    expect(await server.execute({ runners: ["sign-in"] })).toMatchObject({ body: { code: "FORBIDDEN" } });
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
    const api = client(server.url, app.localToken());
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
