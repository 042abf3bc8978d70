import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { linkPackages, printedUrl, runJson, startNode } from "../../support/projects.ts";
import { call, execute } from "../../support/runners-api.ts";
import { serveSite } from "../../support/site.ts";
import { compileStrict } from "../../support/typecheck.ts";

const HERE = import.meta.dirname;
const HOME = { "/": "<h1>Welcome</h1>" };
const greeted = (visitor) => ({ name: "greets_visitor", status: "pass", details: { text: `Hello, ${visitor}` } });
const headingRead = (url, region) => ({
  name: "page_heading",
  status: "pass",
  details: { text: "Welcome", url, region, connected: true, pages: 1 },
});

test("the programs compile under strict, and run from code and over HTTP", async () => {
  const built = linkPackages(compileStrict(HERE));
  const { url } = await serveSite(HOME);

  const { code, stdout, stderr } = await startNode(built, ["programs/from-code.js"], { SITE_URL: url }).exited;
  expect(code, stderr).toBe(0);
  expect(JSON.parse(`[${stdout.trimEnd().replaceAll("\n", ",")}]`)).toMatchObject([
    { message: "Greeting", region: "eu-north-1", runId: "nightly-7" },
    { message: "Read the heading", text: "Welcome" },
    { region: "eu-north-1", runId: "nightly-7", results: [{ status: "pass" }, headingRead(url, "eu-north-1")] },
  ]);

  // The compiled runner has lost its type, so the handler finds the private schema in the source.
  cpSync(join(HERE, "runners"), join(built, "runners"), { recursive: true });
  const env = { RUNNER_REGION: "sa-east-1", RUNNERS_ALLOW_TARGETS: "127.0.0.1" };
  const server = await printedUrl(startNode(built, ["programs/server.js"], env));
  expect((await execute(server, { url, runners: ["greeting", "heading"] })).body).toMatchObject({
    region: "sa-east-1",
    runId: expect.any(String),
    results: [greeted("stranger"), headingRead(url, "sa-east-1")],
  });
  const own = { runners: [{ name: "greeting", input: { url, visitor: "friend" } }], runId: "mine", region: "other" };
  expect((await execute(server, own)).body).toMatchObject({ runId: "mine", results: [greeted("friend")] });
  expect((await execute(server, { runners: ["greeting"] })).body).toMatchObject({
    code: "INPUT_VALIDATION_FAILED",
    data: { runnerName: "greeting", issues: [{ path: ["url"] }] },
  });
  expect((await execute(server, { runners: ["absent"] })).body.code).toBe("RUNNER_NOT_FOUND");
  expect((await call(server, "info")).body).toMatchObject({ runners: ["greeting", "heading"], region: "sa-east-1" });
  expect((await call(server, "spec.json")).body.components.schemas).toHaveProperty("greetingInput");
  expect((await call(server, "docs")).headers.get("content-type")).toContain("text/html");
});

test("the same files run from the command line", async () => {
  const { url } = await serveSite(HOME);
  expect(await runJson(HERE, ["--config", "runners.config.ts"], { SITE_URL: url })).toMatchObject({
    code: 0,
    region: "ap-south-1",
    results: [greeted("stranger")],
  });
  expect(
    await runJson(HERE, ["--url", url, "--region", "eu", "--timeout", "25000", "heading", "greeting"]),
  ).toMatchObject({
    code: 0,
    results: [headingRead(url, "eu"), greeted("stranger")],
  });
});
