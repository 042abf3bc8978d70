// One project, and what it must do both in dev and when built.
import { expect, test } from "vitest";
import { client } from "../orchestrator/harness.ts";
import { fillSecret, recording, SECRET } from "../support/checks.ts";
import { serveSite } from "../support/site.ts";
import { report } from "../support/steps.ts";
import { config } from "./apps.ts";

export const RUNNERS = ["greet", "title", "waitForAbort", "sign-in"];
export const PACKAGES = ["playwright-core", "hono"];

export const projectFiles = (framework) => ({
  "nitro.config.ts": config({
    modules: ["runners/nitro", "runners/nitro-orchestrator"],
    runners: { region: "from-config" },
    handlers: [{ route: "/**", handler: "./app.ts" }],
  }),
  "app.ts": `import { Hono } from "hono";
    const app = new Hono().all("*", (c) => c.text("app saw " + c.req.path));
    export default ${
      framework === "nitro"
        ? "(event) => app.fetch(event.req)"
        : "Object.assign((event) => app.request(event.path), { __is_handler__: true })"
    };`,
  // Nitro would replace the text that this reports, were the test plain in the bundle.
  "tests/sign-in.md": recording("sign-in", "http://127.0.0.1:1/", [fillSecret, report(`"process.env.NODE_ENV"`)]),
  "tests/.st4ck/secrets/sign-in.json": JSON.stringify({ PIN: SECRET }),
  "lib/greeting.ts": `export const greeting: string = "Hello";`,
  "runners/greet.ts": `import type { Runner } from "runners";
    import { z } from "zod";
    import { greeting } from "../lib/greeting";
    const Person = z.object({ who: z.string(), mark: z.string().default("!") });
    export const greet: Runner<z.infer<typeof Person>> = async (ctx, input) => {
      "use runner";
      return { name: "greet", status: "pass", details: { text: greeting + " " + input.who + input.mark, region: ctx.region } };
    };`,
  "src/checks.ts": `"use runner";
    import { withPlaywright } from "runners/playwright";
    export async function title(ctx, { url }) {
      const { page } = await withPlaywright(ctx, url, { waitUntil: "load" });
      return { status: "pass", details: { title: await page.title() } };
    }
    export async function waitForAbort(ctx) {
      ctx.log("waiting for the abort");
      await new Promise((resolve) => ctx.signal.addEventListener("abort", resolve));
      ctx.log("saw the abort");
    }`,
});

export const GREET = { runners: ["greet"], input: { who: "Ada" } };

export function servesTheApi(getServer) {
  test("lists the runners of the default folders", async () => {
    expect(await getServer().info()).toMatchObject({ runners: RUNNERS, count: 4, region: "from-config" });
  });

  test("parses input with a schema that the file does not export", async () => {
    expect((await getServer().execute(GREET)).body.results).toMatchObject([
      { status: "pass", details: { text: "Hello Ada!", region: "from-config" } },
    ]);
    expect(await getServer().execute({ runners: ["greet"], input: { who: 7 } })).toMatchObject({
      status: 400,
      body: { code: "INPUT_VALIDATION_FAILED", data: { runnerName: "greet", issues: [{ path: ["who"] }] } },
    });
  });

  test("orchestrates the same runners in local mode", async () => {
    const runners = [{ name: "greet", region: "here", input: { who: "Ada" } }];
    expect(await client(getServer().url).run({ runId: "a/b 100%", runners })).toMatchObject({
      runId: "a/b 100%",
      jobs: [{ state: "completed", results: [{ details: { text: "Hello Ada!", region: "here" } }] }],
    });
  });

  test("describes that schema in spec.json, and serves the docs page", async () => {
    const { body } = await getServer().send("/api/runner/spec.json");
    expect(body.components.schemas.greetInput.properties.who).toEqual({ type: "string" });
    expect((await getServer().send("/api/runner/docs")).body).toContain("Runners HTTP API");
  });

  test.each([
    ["/api/runner", undefined, 404, "NOT_FOUND"],
    ["/api/runner/a/b", undefined, 404, "NOT_FOUND"],
    ["/api/orchestrator/absent", undefined, 404, "RUN_NOT_FOUND"],
    ["/api/orchestrator/a/b/c", undefined, 404, "NOT_FOUND"],
    ["/api/orchestrator", 2 ** 21, 400, "BAD_REQUEST"],
    ["/api/runner/execute", undefined, 405, "METHOD_NOT_ALLOWED"],
    ["/api/runner/execute", 1, 400, "BAD_REQUEST"],
    ["/api/runner/execute", 2 ** 20 + 1, 413, "PAYLOAD_TOO_LARGE"],
  ])("answers %s with a body of %s bytes with its own %i", async (path, bytes, status, code) => {
    const options = { body: bytes && "{".repeat(bytes), headers: { "content-type": "application/json" } };
    expect(await getServer().send(path, options)).toMatchObject({ status, body: { code } });
  });

  test.each(["/", "/api/other", "/api/runners", "/api/orchestrators", "/health"])(
    "leaves %s to the app's catch-all",
    async (path) => {
      expect(await getServer().send(path)).toEqual({ status: 200, body: `app saw ${path}` });
    },
  );

  test("aborts the runner when the client disconnects", async () => {
    const server = getServer();
    const client = new AbortController();
    const answer = server.execute({ runners: ["waitForAbort"], timeout: 120_000 }, { signal: client.signal });
    await expect.poll(server.output).toContain("waiting for the abort");
    client.abort();
    await expect(answer).rejects.toThrow(/aborted/);
    await expect.poll(server.output).toContain("saw the abort");
  });
}

export async function expectBrowserRun(server, options) {
  const site = await serveSite({ "/": "<title>Front page</title>" });
  const { body } = await server.execute({ runners: ["title"], url: site.url }, options);
  expect(body).toMatchObject({ results: [{ status: "pass", details: { title: "Front page" } }] });
}
