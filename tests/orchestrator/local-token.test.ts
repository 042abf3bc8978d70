// `runners serve` with no token set.
import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fillSecret, recording } from "../support/checks.ts";
import { cli, printedUrl, project, runJson, startCli } from "../support/projects.ts";
import { ECHO, execute } from "../support/runners-api.ts";
import { serveSite } from "../support/site.ts";
import { client } from "./harness.ts";

const RUNNERS = { "runners/echo.ts": `export const echo = ${ECHO};` };
const tokenFile = (root) => join(root, ".runners/token");

async function serve(root, env) {
  const server = startCli(root, ["serve", "--port", "0", "--store", ":memory:"], { NODE_ENV: undefined, ...env });
  const url = await printedUrl(server);
  return { ...server, url, token: server.output.stdout.match(/#token=(.+)/)?.[1] };
}

test("it makes a token that only its owner reads and git ignores, and trusts nobody else", async () => {
  const root = project(RUNNERS);
  const { url, token } = await serve(root);
  expect(readFileSync(tokenFile(root), "utf8").trim()).toBe(token);
  expect(statSync(tokenFile(root)).mode & 0o777).toBe(0o600);
  const git = (...args) => execFileSync("git", args, { cwd: root, encoding: "utf8", stdio: "pipe" });
  git("init");
  expect(git("check-ignore", ".runners/token")).toBe(".runners/token\n");

  async function statuses(headers) {
    const pages = ["/metrics", "/api/orchestrator", "/health"].map((path) => fetch(url + path, { headers }));
    const runs = [{ url }, {}].map((target) => execute(url, { runners: ["echo"], ...target }, { headers }));
    return (await Promise.all([...pages, ...runs])).map(({ status }) => status);
  }
  expect(await statuses({ authorization: `Bearer ${token}` })).toEqual([200, 200, 200, 200, 200]);
  for (const headers of [{}, { authorization: "Bearer wrong" }]) {
    expect(await statuses(headers)).toEqual([403, 403, 200, 403, 200]);
  }
  expect((await client(url).run({ runners: [{ name: "echo" }] })).summary.passed).toBe(1);
});

test("`run --remote`, an orchestrator and its local region share the project's token", async () => {
  const root = project(RUNNERS);
  const region = await serve(root);
  const { url } = await serve(root, { PLAYWRIGHT_RUNNERS: JSON.stringify({ eu: `${region.url}/api/runner` }) });
  const args = ["--remote", url, "--region", "eu", "--url", url];
  expect(await runJson(root, args)).toMatchObject({ code: 0 });
  expect((await cli(project(RUNNERS), ["run", ...args])).stderr).toContain("TARGET_NOT_ALLOWED");
});

test("a stranger cannot start a check that holds a secret", async () => {
  const site = await serveSite({});
  const root = project({ "tests/sign-in.md": recording("sign-in", site.url, [fillSecret]) });
  const { url } = await serve(root, { ST4CK_SECRET_PIN: "pin-7c1e52", RUNNERS_ALLOW_TARGETS: "127.0.0.1" });
  const refused = { status: 403, body: { code: "FORBIDDEN" } };
  expect(await execute(url, { runners: ["sign-in"], url: site.url })).toMatchObject(refused);
  expect(await client(url).send("", { body: { mode: "local", runners: [{ name: "sign-in" }] } })).toMatchObject(
    refused,
  );
  expect(site.requests).toEqual([]);
});

test("a token that others could read is replaced", async () => {
  const root = project({ ".runners/token": "from-a-checkout" });
  chmodSync(tokenFile(root), 0o644);
  const { url, token } = await serve(root);
  expect(readFileSync(tokenFile(root), "utf8").trim()).toBe(token);
  expect((await client(url, "from-a-checkout").send("")).status).toBe(403);
});

test("where no file can be kept, the printed token still works", async () => {
  const { url, token, output } = await serve(project({ ".runners": "not a folder" }));
  expect((await client(url, token).send("")).status).toBe(200);
  expect(output.stderr).toContain("cannot be kept");
});

test("a configured token is not printed, and no other is made", async () => {
  const root = project();
  const { output } = await serve(root, { RUNNERS_TOKEN: "sesame" });
  expect(output.stdout).not.toMatch(/sesame|token/);
  expect(() => statSync(tokenFile(root))).toThrow("ENOENT");
});
