import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { client, jobsOf, passAll, scriptedRegion, soon } from "../orchestrator/harness.ts";
import { SECRET } from "../support/checks.ts";
import { field } from "../support/markup.ts";
import { startRecording } from "../support/recording.ts";
import { closedAddress, serveSite } from "../support/site.ts";
import { command, fill, label } from "../support/steps.ts";
import { type App, config, createApp, FRAMEWORKS, REPOSITORY, runnerSource, type Server } from "./apps.ts";
import { expectBrowserRun, GREET, PACKAGES, projectFiles, servesTheApi } from "./project.ts";

describe.each(FRAMEWORKS)("a copied build on %s, with the project gone", (framework) => {
  let app: App;
  let server: Server;
  let printed: string;
  beforeAll(async () => {
    app = createApp(framework, projectFiles(framework), { packages: PACKAGES });
    printed = await app.deploy();
    server = await app.serveDeployed();
  });
  afterAll(() => app.close());

  servesTheApi(() => server);

  test("was built with no warning about the directive", () => {
    expect(printed).not.toContain("use runner");
  });

  test("holds no path of the build machine, and no secret", () => {
    const hasPath = (text) =>
      // Source maps lead to the linked packages by relative paths.
      [app.root, REPOSITORY, SECRET].some((path) => text.replaceAll(`..${path}`, "").includes(path));
    const files = readdirSync(app.deployed, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name));
    expect(files).toContain(join(app.deployed, "server/runner-kit.node"));
    expect(files.filter((file) => hasPath(readFileSync(file, "latin1")))).toEqual([]);
  });

  test("does not trust a caller for being local", async () => {
    expect(await server.execute({ ...GREET, url: server.url })).toMatchObject({ body: { code: "TARGET_NOT_ALLOWED" } });
    expect((await server.send("/api/orchestrator")).body.code).toBe("FORBIDDEN");
  });

  test("reads the region and the token from the environment it starts in, and drives a browser", async () => {
    const guarded = await app.serveDeployed({ RUNNER_REGION: "from-env", RUNNERS_TOKEN: "secret" });
    const options = { headers: { authorization: "Bearer secret" } };
    expect((await guarded.execute(GREET)).status).toBe(401);
    expect((await guarded.execute({ ...GREET, region: "from-request" }, options)).body.region).toBe("from-env");
    await expectBrowserRun(guarded, options);
  });

  test("replays a recorded test, with secrets from the environment alone", async () => {
    const site = await serveSite({ "/": field("Pin", "type=password") });
    async function signIn(env) {
      const guarded = await app.serveDeployed({ RUNNERS_TOKEN: "secret", ...env });
      const options = { headers: { authorization: "Bearer secret" } };
      return (await guarded.execute({ runners: ["sign-in"], url: site.url }, options)).body.results;
    }
    expect(await signIn()).toMatchObject([
      { status: "error", errorMessage: expect.stringMatching(/ST4CK_SECRET_PIN/) },
    ]);
    expect(await signIn({ ST4CK_SECRET_PIN: "from-env" })).toMatchObject([{ name: "sign-in", status: "pass" }]);
    expect(site.seen).toEqual(["Pin=from-env", "process.env.NODE_ENV"]);
  });
});

describe.each(FRAMEWORKS)("building on %s", (framework) => {
  function project(files, options) {
    const app = createApp(framework, files, options);
    onTestFinished(app.close);
    return app;
  }

  test("works with no runners, no Playwright, a base URL and minification", { timeout: 120_000 }, async () => {
    const app = project({
      "nitro.config.ts": config({
        runners: { pattern: ["checks/*.ts"] },
        baseURL: "/base/",
        minify: true,
        handlers: [{ route: "/own", handler: "./own.ts" }],
      }),
      "runners/outside-the-pattern.ts": runnerSource("unseen"),
      "own.ts": `import { runRunners } from "runners";
        import { withPlaywright } from "runners/playwright";
        const own = () => runRunners({ runners: [(ctx) => withPlaywright(ctx, "about:blank")] });
        export default Object.assign(own, { __is_handler__: true });`,
    });
    expect(await app.deploy()).toContain("No runners found in checks/*.ts");

    const server = await app.serveDeployed({}, "/base");
    expect(await server.info()).toEqual({ runners: [], count: 0, usage: expect.anything() });
    expect((await server.send("/own")).body.results[0].errorMessage).toMatch(/npm .*playwright-core/);
  });

  test("works with the orchestrator alone, which finishes its job on SIGTERM and keeps the run", {
    timeout: 120_000,
  }, async () => {
    const { url, calls } = await scriptedRegion((response, call) => setTimeout(passAll, 1000, response, call));
    const monitors = [{ name: "</script>`", runner: "regions", every: "1s" }];
    const orchestrator = { runners: { eu: url }, pattern: "checks/*.ts", monitors, retentionDays: 3 };
    const files = {
      "nitro.config.ts": config({ modules: ["runners/nitro-orchestrator"], orchestrator }),
      "checks/regions.ts": runnerSource("regions", "{ variable: process.env.PLAYWRIGHT_RUNNERS }"),
      "runners/outside-the-pattern.ts": runnerSource("unseen"),
    };
    const app = project(files, { api: "orchestrator" });
    await app.deploy();
    const variable = JSON.stringify({ eu: await closedAddress() });
    // Nitro 3 does not shut down gracefully where CI is set.
    const env = { RUNNERS_TOKEN: "secret", PLAYWRIGHT_RUNNERS: variable, CI: undefined };
    const server = await app.serveDeployed(env);
    const api = client(server.url, "secret");

    expect((await api.run({ runners: [{ name: "regions" }] })).jobs[0].results[0].details).toEqual({ variable });
    expect((await api.send("", { body: { mode: "local", runners: [{ name: "unseen" }] } })).status).toBe(404);
    expect((await server.send("/api/runner/spec.json")).status).toBe(404);
    await soon(async () => (await api.send("/monitors")).body.monitors).toMatchObject([
      { name: "</script>`", state: "up" },
    ]);
    const id = await api.submit({ mode: "remote", runners: jobsOf(1, "any") });
    await soon(() => calls.length).toBe(1);

    await server.stop("SIGTERM");
    const restarted = client((await app.serveDeployed(env)).url, "secret");
    expect((await restarted.summary(id)).jobs).toMatchObject([{ state: "completed", attempts: 1 }]);
  });

  test("fails for a test that was recorded with --inline-secrets", async () => {
    const { runner, file } = await startRecording(field("Pin", "type=password"), { args: ["--inline-secrets"] });
    await runner.finish(command(fill(label("Pin"), SECRET)));
    const { code, output } = await project({ "tests/flow.md": readFileSync(file) }).build();
    expect([code, output]).toEqual([1, expect.stringMatching(/flow\.md holds passwords/)]);
    expect(output).not.toContain(SECRET);
  });

  test.each([
    ["a name used twice", { "runners/a.ts": runnerSource("twin"), "src/b.ts": runnerSource("twin") }, /a\.ts.*b\.ts/s],
    ["an edge preset", { "nitro.config.ts": config({ preset: "cloudflare-module" }) }, /cannot load the native addon/],
    [
      "a bad pattern",
      { "nitro.config.ts": config({ runners: { pattern: 7 } }) },
      /`runners\.pattern`.* must be a glob/,
    ],
  ])("fails for %s", async (_name, files, reason) => {
    expect(await project(files).build()).toEqual({ code: 1, output: expect.stringMatching(reason) });
  });
});
