// Chrome's sandbox, in real processes of a user who is not root.
import { spawnSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { recording } from "../support/checks.ts";
import { go } from "../support/markup.ts";
import { project, startNode } from "../support/projects.ts";
import { serveSite } from "../support/site.ts";
import { button, click } from "../support/steps.ts";

const IS_ROOT = process.getuid() === 0;
const NOT_ROOT = IS_ROOT ? ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] : ["env"];
const succeeds = ([program, ...args]) => spawnSync(program, args).status === 0;
const HAS_NAMESPACES = succeeds([...NOT_ROOT, "unshare", "--map-root-user", "true"]);
/** A user whom a namespace does not map can make no further one, nor use a setuid helper. */
const CONFINED = [...NOT_ROOT, ...(succeeds([...NOT_ROOT, "unshare", "--user", "true"]) ? ["unshare", "--user"] : [])];

/** Runs a recorded check and a Playwright one, each twice, and prints their results. */
const PROGRAM = `import { discoverRunners } from "runners";
  import { createHttpRunner } from "runners/http";
  import { withPlaywright } from "runners/playwright";
  const [url, caller, ...names] = process.argv.slice(2);
  async function scripted(ctx) {
    const { browser } = await withPlaywright(ctx, url, { waitUntil: "load" });
    const { commandLine } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getInfo");
    return { status: "pass", details: { isSandboxed: !commandLine.includes("--no-sandbox") } };
  }
  const runners = { ...Object.fromEntries(await discoverRunners()), scripted };
  const handler = createHttpRunner({ runners, token: "sesame", allowTargets: [new URL(url).host] });
  const response = await handler(new Request("http://localhost/api/runner/execute", {
    method: "POST",
    headers: { "content-type": "application/json", authorization: "Bearer sesame" },
    body: JSON.stringify({ runners: names, publicOnly: caller === "stranger" }),
  }));
  console.log(await response.text());`;

async function run(wrapper, caller, names, consent = undefined) {
  const site = await serveSite({ "/": go() });
  const cwd = project({ "main.js": PROGRAM, "tests/a.md": recording("recorded", site.url, [click(button("Go"))]) });
  chmodSync(cwd, 0o777);
  const env = { HOME: cwd, TMPDIR: cwd, RUNNERS_ALLOW_NO_SANDBOX: consent };
  const { code, stdout, stderr } = await startNode(cwd, ["main.js", site.url, caller, ...names], env, wrapper).exited;
  expect(code, stderr).toBe(0);
  return { results: JSON.parse(stdout).results, stderr, requests: site.requests };
}

const BOTH = ["recorded", "scripted"];
const PASSED = [{ status: "pass" }, { status: "pass" }];

test.each(BOTH)("with no user namespaces, one's own %s check runs, with one line on stderr", async (name) => {
  const { results, stderr } = await run(CONFINED, "owner", [name, name]);
  expect(results).toMatchObject(PASSED);
  expect(stderr).toMatch(/^warning: Chrome runs without its sandbox.*\n$/);
});

test.each([["with no user namespaces", CONFINED], ...(IS_ROOT ? [["as root", []]] : [])])(
  "%s, a stranger's pages open only if the operator says so",
  async (_, wrapper) => {
    const refusal = { status: "error", errorMessage: expect.stringContaining("RUNNERS_ALLOW_NO_SANDBOX=1") };
    expect(await run(wrapper, "stranger", BOTH)).toMatchObject({ results: [refusal, refusal], requests: [] });
    expect((await run(wrapper, "stranger", BOTH, "1")).results).toMatchObject(PASSED);
  },
);

test.runIf(HAS_NAMESPACES)("with user namespaces, a stranger's pages open in the sandbox", async () => {
  expect(await run(NOT_ROOT, "stranger", BOTH)).toMatchObject({
    results: [{ status: "pass" }, { status: "pass", details: { isSandboxed: true } }],
    stderr: "",
  });
});
