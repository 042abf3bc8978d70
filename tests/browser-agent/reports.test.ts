import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { findBrowser } from "@runner-kit/native";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { fillSecret, recording, SECRET, SECRET_ENV, TROUBLED } from "../support/checks.ts";
import { field, go } from "../support/markup.ts";
import { cli, project } from "../support/projects.ts";
import { runRunner } from "../support/runner.ts";
import { runnerSource } from "../support/runners-api.ts";
import { serveSite } from "../support/site.ts";
import { briefly, button, click, css, evaluate, fill, label } from "../support/steps.ts";

let browser: Browser;
beforeAll(async () => {
  browser = await chromium.launch({ executablePath: findBrowser(true) });
});
afterAll(() => browser.close());

const HOSTILE = `]]></pre></failure>"'><b id=injected>&amp;`;
const BOTH = ["--reporter", "html", "--reporter", "junit=out/results.xml"];

const runners = (cwd, args) => cli(cwd, ["run", ...args], SECRET_ENV);
const st4ck = (cwd, args) =>
  runRunner(["run", "--test-file", "tests", "--headless", ...args], { cwd, env: SECRET_ENV });

/** Opens `report.html`, and parses `out/results.xml` with the browser's XML parser. */
async function openReports(cwd) {
  const page = await browser.newPage({ offline: true });
  onTestFinished(() => page.close());
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  const [html, xml] = ["report.html", "out/results.xml"].map((name) => readFileSync(join(cwd, name), "utf8"));
  expect(html + xml).not.toContain(SECRET);
  const cases = await page.evaluate((xml) => {
    const parsed = new DOMParser().parseFromString(xml, "text/xml");
    if (parsed.querySelector("parsererror, b")) throw new Error(`Damaged XML: ${xml}`);
    return [...parsed.querySelectorAll("testsuites > testsuite > testcase")].map((it) => {
      const problem = it.querySelector("failure, error");
      return [it.getAttribute("name"), problem ? `${problem.tagName}: ${problem.textContent}` : "passed"];
    });
  }, xml);
  await page.goto(pathToFileURL(join(cwd, "report.html")).href);
  expect(requests.filter((url) => !url.startsWith("data:"))).toEqual([page.url()]);
  expect(await page.locator("#injected, script").count()).toBe(0);
  const section = (name) => page.locator("details", { has: page.locator("summary", { hasText: name }) });
  return { page, section, cases: Object.fromEntries(cases) };
}

test.each([
  ["runners run", runners],
  ["st4ck-runner run", st4ck],
])("%s reports steps, heals and evidence, with page text as text and secrets masked", async (_, run) => {
  const { url } = await serveSite({
    "/": go(),
    "/till": `${TROUBLED}${field("Pin", "type=password")}<textarea id=words>${HOSTILE.replace("&", "&amp;")}</textarea>`,
  });
  const target = { role: "button", name: "Go", tag: "button", text: "Go" };
  const moved = { ...click(css("#old"), { timeout_ms: 3000 }), fallbacks: [button("Go", true)], target };
  const complain = `{ const text = words.value + document.querySelector("input").value; console.error(text); throw new Error(text) }`;
  const cwd = project({
    "tests/mended.md": recording("mended", url, [moved]),
    "tests/broken.md": recording("broken", `${url}/till`, [fillSecret, evaluate(`(() => ${complain})()`)]),
    "tests/inline.md": recording("inline", `${url}/till`, [fill(label("Pin"), SECRET)], "inline_secrets: true"),
  });
  const { code, stderr } = await run(cwd, BOTH);
  expect([code, stderr]).toEqual([1, expect.stringContaining("Report: report.html")]);

  const { page, section, cases } = await openReports(cwd);
  expect(cases).toEqual({ mended: "passed", inline: "passed", broken: expect.stringMatching(/^failure: /) });
  expect(cases.broken).toContain(HOSTILE);
  expect(await page.innerText("main")).toContain("2 passed, 1 failed, 0 errored, 1 step healed");
  expect(await section("mended").innerText()).toMatch(/Before: .*#old.*\nAfter: .*Go/);

  const broken = section("broken");
  expect(await broken.locator("li").allInnerTexts()).toEqual([/^✓.*Pin/, /^✗/].map((it) => expect.stringMatching(it)));
  expect(await broken.locator("img").evaluate((image) => image.naturalWidth)).toBe(1280);
  expect(await broken.locator(".message").innerText()).toContain(HOSTILE);
  const evidence = await broken.locator(".evidence").innerText();
  for (const text of [HOSTILE, "the till is jammed", "/logo.png"]) expect(evidence).toContain(text);
});

test("whatever a function returns stays text", async () => {
  const result = {
    name: HOSTILE,
    status: "fail",
    errorMessage: `${HOSTILE}\u0000\u001b[31m\uffff`,
    details: { [HOSTILE]: HOSTILE },
    evidence: { screenshot: HOSTILE, consoleErrors: [HOSTILE], failedRequests: [HOSTILE] },
  };
  const cwd = project({
    "runners/all.ts":
      runnerSource("odd", `return ${JSON.stringify(result)}`) + runnerSource("throws", `throw new Error("no fuel")`),
  });
  const { code, stdout } = await runners(cwd, [...BOTH, "--json"]);
  expect([code, JSON.parse(stdout).results.length]).toEqual([1, 2]);
  const { page, cases } = await openReports(cwd);
  expect(cases).toEqual({
    [HOSTILE]: expect.stringContaining(`failure: ${HOSTILE}`),
    throws: "error: no fuel\n    at runners/all.ts:2",
  });
  expect(await page.locator("summary strong").allInnerTexts()).toEqual([HOSTILE, "throws"]);
});

const junitCases = (cwd) =>
  [...readFileSync(join(cwd, "junit.xml"), "utf8").matchAll(/<testcase name="(.*?)" classname="(.*?)"/g)]
    .map(([, name, className]) => `${className} ${name}`)
    .sort();

test("tests of one name in different folders are different JUnit cases", async () => {
  const { url } = await serveSite({ "/": go() });
  const login = recording("login", url, [click(button("Go"))]);
  const cwd = project({ "tests/admin/login.md": login, "tests/shop/login.md": login });
  expect((await st4ck(cwd, ["--reporter", "junit"])).code).toBe(0);
  expect(junitCases(cwd)).toEqual(["tests/admin/login.md login", "tests/shop/login.md login"]);
});

test("results of one name are different JUnit cases, and a failure with no message shows its details", async () => {
  const cwd = project({
    "runners/admin/a.ts": runnerSource("admin", `return { name: "login", status: "pass" }`),
    "runners/shop/a.ts": runnerSource("shop", `return { name: "login", status: "fail", details: { code: 503 } }`),
    "runners/z.ts": runnerSource("mute", `return { name: "login (2)", status: "fail" }`),
  });
  const { stdout } = await runners(cwd, ["--reporter", "junit"]);
  expect(stdout).toContain(`Details: {"code":503}`);
  expect(junitCases(cwd)).toEqual(["Runners login", "Runners login (2)", "Runners login (2) (2)"]);
  const messages = readFileSync(join(cwd, "junit.xml"), "utf8").match(/(?<=<failure message=").*?(?=")/g);
  expect(messages).toEqual(["{&quot;code&quot;:503}", "No message or details were given"]);
});

test("a suite that cannot start is reported as an error", async () => {
  const steps = [fill(label("Pin"), "{{secret.UNSET}}", briefly)];
  const cwd = project({ "tests/a.md": recording("a", "http://127.0.0.1:1/", steps) });
  expect((await st4ck(cwd, ["--reporter", "junit"])).code).toBe(1);
  expect(readFileSync(join(cwd, "junit.xml"), "utf8")).toMatch(/<error .*ST4CK_SECRET_UNSET/);
});

test.each([
  ["runners run", runners, 2],
  ["st4ck-runner run", st4ck, 1],
])("%s fails for an unknown reporter, and for a file that it cannot write", async (_, run, code) => {
  const { url } = await serveSite({ "/": go() });
  const cwd = project({ "tests/a.md": recording("a", url, [click(button("Go"))]) });
  for (const [reporter, reason] of [
    ["pdf", "must be html or junit"],
    ["html=tests", "cannot write the report tests"],
  ]) {
    const { stdout, stderr, code: status } = await run(cwd, ["--reporter", reporter]);
    expect([status, stdout + stderr]).toEqual([code, expect.stringContaining(reason)]);
  }
});
