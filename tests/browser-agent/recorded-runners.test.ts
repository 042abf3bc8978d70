// Every target here is a loopback server that the test itself started.
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { evalCheck } from "@agent-runner/core";
import { discoverRunners, runRunners } from "runners";
import { createHttpRunner } from "runners/http";
import { closeBrowser, withPlaywright } from "runners/playwright";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { fillSecret, JPEG, recording, SECRET, TROUBLE, TROUBLED } from "../support/checks.ts";
import { tempFolder } from "../support/folders.ts";
import { field, go } from "../support/markup.ts";
import { chromeProcesses, profileFolders } from "../support/processes.ts";
import { cli, printedUrl, project, runJson, startCli, startNode } from "../support/projects.ts";
import { execute, runnerSource } from "../support/runners-api.ts";
import { scripted } from "../support/scripted-model.ts";
import { closedAddress, meetingPoint, respond, serveSite } from "../support/site.ts";
import { briefly, button, click, css, evaluate, fill, label, navigate, report, upload } from "../support/steps.ts";

afterAll(() => closeBrowser());

const GO = click(button("Go"));
const MISS = click(button("Pay"), briefly);
const PIN = field("Pin", "type=password");

describe("discovery", () => {
  const idle = (name, header) => recording(name, "http://127.0.0.1:1/", [GO], header);

  test("finds tests in tests/ and runners/ by their names, and no other markdown", async () => {
    const cwd = project({
      "tests/deep/a.md": idle("sign-in", "instruction: Sign in as Ada"),
      "tests/unnamed.md": idle("x").replace("name: x\n", ""),
      "runners/b.md": idle("pay"),
      "runners/code.ts": runnerSource("coded"),
      "docs/elsewhere.md": idle("elsewhere"),
      "tests/README.md": "# Tests\n\n## Blocks\n\nProse.\n",
      "tests/post.md": "---\nname: post\n---\n\nProse.\n",
      "tests/latin-1.md": Buffer.from("Café notes", "latin1"),
    });
    const { code, stdout, stderr } = await cli(cwd, ["list", "--json"]);
    expect([code, stderr]).toEqual([0, ""]);
    const names = [...stdout.matchAll(/"name": ?"(.*?)"/g)].map(([, name]) => name);
    expect(names.sort()).toEqual(["coded", "pay", "sign-in", "unnamed"]);
    expect(stdout).toContain("Sign in as Ada");
  });

  test("with custom patterns, finds the tests that they match", async () => {
    const root = tempFolder({ "tests/a.md": idle("a"), "checks/b.md": idle("b") });
    expect([...(await discoverRunners(join(root, "checks/*"))).keys()]).toEqual(["b"]);
  });

  test.each([
    ["a damaged file", { "tests/torn.md": idle("torn").replace('"actions"', "actions") }, /torn\.md.*line \d+/s],
    ["a name of two tests", { "tests/a.md": idle("twin"), "runners/b.md": idle("twin") }, /a\.md.*"twin".*b\.md/],
    [
      "a name of a test and a function",
      { "tests/a.md": idle("twin"), "runners/b.ts": runnerSource("twin") },
      /a\.md.*"twin".*b\.ts/,
    ],
  ])("refuses %s", async (_, files, reason) => {
    expect(await cli(project(files), ["run"])).toMatchObject({ code: 2, stderr: expect.stringMatching(reason) });
  });
});

test("the command line runs tests beside functions, at --url, with the secrets file", async () => {
  const site = await serveSite({ "/till": PIN + go() });
  const cwd = project({
    "runners/code.ts": runnerSource("coded"),
    "tests/pay.md": recording("pay", `${await closedAddress()}till`, [fillSecret, GO]),
    "tests/.st4ck/secrets/pay.json": JSON.stringify({ PIN: SECRET }),
  });
  const run = await runJson(cwd, ["coded", "pay", "--url", `${site.url}/ignored`]);
  const passed = (title) => ({ title: expect.stringMatching(title), passed: true });
  expect(run).toMatchObject({
    code: 0,
    results: [{ status: "pass" }, { name: "pay", details: { healed: 0, steps: [passed(/Pin/), passed(/Go/)] } }],
  });
  expect(run.results[1]).not.toHaveProperty("evidence");
  expect(site.seen).toEqual([`Pin=${SECRET}`, "go"]);
  expect(JSON.stringify(run)).not.toContain(SECRET);
});

/** Executes one recorded test over HTTP. Strangers may reach the `allowed` sites. */
async function check(site, steps, { header, allowed = [site], isRefused, ...request } = {}) {
  const root = tempFolder({
    "check.md": recording("check", site.url, steps, header),
    ".st4ck/secrets/check.json": JSON.stringify({ PIN: SECRET }),
  });
  const handler = createHttpRunner({
    runners: await discoverRunners(join(root, "*.md")),
    allowTargets: allowed.map(({ url }) => new URL(url).host),
    trustLocal: true,
  });
  const { status, body } = await execute(handler, { runners: ["check"], ...request });
  expect(status, JSON.stringify(body)).toBe(isRefused ? 403 : 200);
  expect(JSON.stringify(body)).not.toContain(SECRET);
  return isRefused ? body : body.results[0];
}

describe("a recorded check", () => {
  test("fails with evidence, before the runner's timeout, when an element never comes", async () => {
    const site = await serveSite({ "/": TROUBLED + go() });
    expect(await check(site, [GO, click(button("Pay")), GO], { timeout: 9000 })).toMatchObject({
      status: "fail",
      errorMessage: expect.stringContaining("Pay"),
      details: { steps: [{ passed: true }, { passed: false, error: expect.stringContaining("Pay") }] },
      evidence: TROUBLE,
    });
  });

  test("lists its heals", async () => {
    const site = await serveSite({ "/": go("id=new") });
    const target = { role: "button", name: "Go", tag: "button", text: "Go" };
    const moved = { ...click(css("#old"), { timeout_ms: 3000 }), fallbacks: [button("Go", true)], target };
    const heal = { from: expect.stringContaining("#old"), to: expect.stringContaining("Go") };
    expect(await check(site, [moved])).toMatchObject({ status: "pass", details: { healed: 1, steps: [{ heal }] } });
    expect(site.seen).toEqual(["go"]);
  });

  const leak = `console.error('pin ' + value); fetch('/absent?pin=' + value)`;
  test.each([
    ["only in a password field", `type=password oninput="${leak}"`, JPEG],
    ["in a text field", `oninput="${leak}"`, undefined],
    ["in the page's text", `type=password oninput="${leak}; shown.textContent = value"`, undefined],
    ["in text hidden from screen readers", `type=password oninput="${leak}; mute.textContent = value"`, undefined],
  ])("masks a secret, and has a picture only if it is safe: %s", async (_, attributes, screenshot) => {
    const html = `<label>Pin <input ${attributes}></label><p id=shown></p><p id=mute aria-hidden=true></p>`;
    const { evidence } = await check(await serveSite({ "/": html }), [fillSecret, MISS]);
    expect({ screenshot: evidence.screenshot?.slice(0, 8) }).toEqual({ screenshot });
    expect(evidence.consoleErrors).toContainEqual(expect.stringMatching(/^pin ./));
    expect(evidence.failedRequests).toContainEqual(expect.stringContaining("/absent?pin="));
  });

  test.each([
    ["a secret with no value", [fill(label("Pin"), "{{secret.UNSET}}")], {}, /ST4CK_SECRET_UNSET/],
    ["a step that needs an agent", [{ action: "Pay", expected: "A receipt" }], {}, /pause/],
    ["a `url` that is no address", [GO], { input: { url: "the shop" } }, /`url`/],
  ])("is an error with %s", async (_, steps, request, reason) => {
    const result = await check(await serveSite({ "/": PIN }), steps, request);
    expect(result).toMatchObject({ status: "error", errorMessage: expect.stringMatching(reason) });
  });
});

describe("a stranger", () => {
  const publicOnly = true;

  test.each([
    ["a secret", [fillSecret]],
    ["an upload", [upload(label("File"), ["check.md"])]],
    ["an inline password", [fill(label("Pin"), "1234")], "inline_secrets: true"],
  ])("cannot start a test with %s, at its own address or another", async (_, steps, header) => {
    const [home, theirs] = [await serveSite({}), await serveSite({})];
    for (const url of [undefined, home.url, theirs.url]) {
      const error = await check(home, steps, { header, publicOnly, url, allowed: [home, theirs], isRefused: true });
      expect(error).toEqual({ code: "FORBIDDEN", message: expect.stringMatching(/only a trusted caller/) });
    }
    expect([home.requests, theirs.requests]).toEqual([[], []]);
  });

  test("may move any other test, and gets its steps but no evidence", async () => {
    const [home, theirs] = [await serveSite({}), await serveSite({ "/": TROUBLED + go() })];
    const result = await check(home, [GO, MISS], { publicOnly, url: theirs.url, allowed: [theirs] });
    expect(result).toMatchObject({ status: "fail", details: { steps: [{ passed: true }, { passed: false }] } });
    expect(result).not.toHaveProperty("evidence");
    expect([home.requests, theirs.seen]).toEqual([[], ["go"]]);
  });

  test.each([{ download: {} }, { locator: button("Go"), image: "go.png" }])(
    "cannot expect a file (%#)",
    async (args) => {
      const site = await serveSite({ "/": go() });
      const result = await check(site, [{ primitive: "expect", args }], { publicOnly });
      expect(result).toMatchObject({ status: "error", errorMessage: expect.stringContaining("not trusted") });
    },
  );

  test("cannot reach a private address by the test's own base_url", async () => {
    const site = await serveSite({ "/": go() });
    expect(await check(site, [GO], { publicOnly, allowed: [] })).toMatchObject({ status: "fail" });
    expect(site.requests).toEqual([]);
  });

  test("cannot reach one by a frame, a script or a redirect, as a trusted caller does", async () => {
    const inner = await serveSite({ "/moved": "" });
    const site = await serveSite({
      "/": `<iframe src="${inner.url}/frame"></iframe><script src="${inner.url}/script"></script>`,
      "/away": respond(302, { location: `${inner.url}/moved` }),
    });
    const steps = [navigate(`${site.url}/away`)];
    await check(site, steps, { publicOnly });
    expect(site.requests).toContain("/away");
    expect(inner.requests).toEqual([]);
    await check(site, steps);
    expect(inner.requests).toEqual(expect.arrayContaining(["/frame", "/script", "/moved"]));
  });
});

describe("a Playwright runner", () => {
  async function run(finish, publicOnly, timeout) {
    const { url } = await serveSite({ "/": TROUBLED });
    const till = async (ctx) => withPlaywright(ctx, url, { waitUntil: "load" }).then(finish);
    const handler = createHttpRunner({ runners: { till }, trustLocal: true, allowTargets: [new URL(url).host] });
    return (await execute(handler, { runners: ["till"], publicOnly, timeout })).body.results[0];
  }
  const fails = () => ({ status: "fail" });

  test("that waits for a missing element with no timeout of its own keeps evidence", async () => {
    const result = await run(({ page }) => page.click("#pay"), false, 16_000);
    expect(result).toMatchObject({ errorMessage: expect.stringContaining("#pay"), evidence: TROUBLE });
  });

  test.each([
    ["fails", fails, { status: "fail" }],
    [
      "throws",
      ({ page }) => page.click("#pay", { timeout: 200 }),
      { name: "till", status: "error", errorMessage: expect.stringContaining("#pay") },
    ],
  ])("that %s keeps evidence, with no queries", async (_, finish, expected) => {
    const result = await run(finish);
    expect(result).toMatchObject({ ...expected, evidence: TROUBLE });
    expect(JSON.stringify(result)).not.toContain("in-the-query");
  });

  test.each([
    ["passes", () => ({ status: "pass" }), false, "pass"],
    ["fails for a stranger", fails, true, "fail"],
  ])("that %s keeps none", async (_, finish, publicOnly, status) => {
    const result = await run(finish, publicOnly);
    expect([result.status, result.evidence]).toEqual([status, undefined]);
  });
});

const evalCase = (name, expectedOutput) => ({ name, input: "When do you close?", expectedOutput });
test.each([
  [[evalCase("hours", "nine")], { status: "pass" }],
  [[evalCase("hours", "nine"), evalCase("day", "Monday")], { status: "fail", errorMessage: "These cases failed: day" }],
  [[], { status: "fail", errorMessage: "The agent has no test cases" }],
])("evalCheck makes a runner of an agent's evals (%#)", async (testCases, expected) => {
  const { runner } = scripted(["At nine."], { agent: { eval: { testCases } } });
  onTestFinished(() => runner.shutdown());
  const { results } = await runRunners({ runners: [(ctx) => evalCheck(runner, "a", ctx)] });
  expect(results).toMatchObject([{ name: "a evals", ...expected, details: { summary: { total: testCases.length } } }]);
});

test("`runners run` overlaps recorded tests, and keeps functions apart from them", async () => {
  const site = await serveSite({ "/": "", "/meet": meetingPoint(Math.min(2, availableParallelism())) });
  const meeting = (name) => recording(name, site.url, [evaluate(`fetch("/meet").then(() => saw("met"))`)]);
  const cwd = project({
    "tests/a.md": meeting("a"),
    "tests/b.md": meeting("b"),
    "runners/c.ts": runnerSource(
      "c",
      `await fetch("${site.url}/saw", { method: "POST", body: "alone" }); return { status: "pass" }`,
    ),
  });
  const { results } = await runJson(cwd, ["a", "b", "c"]);
  expect([results.map(({ status }) => status), site.seen]).toEqual([
    ["pass", "pass", "pass"],
    ["met", "met", "alone"],
  ]);
});

test("a process keeps one browser for its checks, which share nothing, and leaves no profile", async () => {
  const site = await serveSite({ "/": "" });
  const steps = [
    report("[document.cookie, localStorage.mark]"),
    evaluate("document.cookie = localStorage.mark = 'a=1'"),
  ];
  const [cwd, TMPDIR] = [project({ "tests/a.md": recording("a", site.url, steps) }), tempFolder()];
  const script = `import { discoverRunners, runRunners } from "runners";
    const check = (await discoverRunners()).get("a");
    await runRunners({ runners: [check, check, check] });`;
  const env = { TMPDIR, RUNNER_KIT_LOG: "kit_browser::chrome=debug" };
  const { code, stderr } = await startNode(cwd, ["--input-type=module", "-e", script], env).exited;
  expect([code, site.seen], stderr).toEqual([0, [",", ",", ","]]);
  expect([stderr.match(/starting Chrome/g).length, profileFolders(TMPDIR)]).toEqual([1, []]);
});

test("a check passes although the kept tab's renderer has died", async () => {
  const site = await serveSite({ "/": go() });
  const [cwd, TMPDIR] = [project({ "tests/a.md": recording("a", site.url, [GO]) }), tempFolder()];
  const url = await printedUrl(startCli(cwd, ["serve", "--port", "0"], { TMPDIR, RUNNERS_TOKEN: "t" }));
  const check = async () => {
    const request = { method: "POST", headers: { authorization: "Bearer t" }, body: '{"runners":["a"]}' };
    return (await (await fetch(`${url}/api/runner/execute`, request)).json()).results[0];
  };
  await check();
  await sleep(500);
  for (const { pid, commandLine } of chromeProcesses(TMPDIR))
    if (commandLine.includes("--type=renderer")) process.kill(pid, "SIGKILL");
  expect([await check(), site.seen]).toMatchObject([{ status: "pass" }, ["go", "go"]]);
});
