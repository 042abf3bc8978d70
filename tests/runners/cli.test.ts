import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { cli, project, runJson } from "../support/projects.ts";
import { runnerSource } from "../support/runners-api.ts";

const SHOP = "http://127.0.0.1/shop";
const CHECKS = {
  "runners/checks.ts": `import { writeFileSync } from "node:fs"; import { z } from "zod";
    export const countedSchema = z.object({ count: z.number().default(1), url: z.url().endsWith("/shop").optional() });
    ${runnerSource("passes", `writeFileSync("ran", ""); return { name: "its_label", status: "pass" }`)}
    ${runnerSource("fails", `return { status: "fail", errorMessage: "no banner" }`)}
    ${runnerSource("throws", `throw new Error("broken")`)}
    ${runnerSource("counted", `return { status: "pass", details: { ...input, region: ctx.region } }`)}`,
};
const config = (value) => `export default ${JSON.stringify(value)};`;
const names = ({ results }) => results.map(({ name }) => name);

describe("the report", () => {
  test("has a block for each listing, in order, with no colour when piped", async () => {
    const { code, stdout } = await cli(project(CHECKS), ["run", "throws", "passes", "fails", "passes"]);
    const lines = stdout.split("\n").filter(Boolean);
    const passed = ["✓ its_label", " Status: pass", " Duration: Nms"];
    expect(lines.map((line) => line.replace(/^ +/, " ").replace(/\d+ms/, "Nms"))).toEqual([
      ...["✗ throws", " Status: error", " Duration: Nms", " Error: broken", " At: runners/checks.ts:7"],
      ...passed,
      ...["✗ fails", " Status: fail", " Duration: Nms", " Error: no banner"],
      ...passed,
      "✗ Some runners failed (2/4)",
    ]);
    expect(code).toBe(1);
  });

  test.each([
    [["passes"], 0, "✓ All runners passed (1/1)"],
    [["passes", "throws"], 1, "✗ Some runners errored (1/2)"],
    [["fails", "throws"], 1, "✗ No runners passed (0/2)"],
    [["--no-exit", "passes", "fails"], 0, "✗ Some runners failed (1/2)"],
  ])("for %j ends with its verdict", async (selected, status, verdict) => {
    const { code, stdout } = await cli(project(CHECKS), ["run", ...selected]);
    expect([code, stdout.trimEnd().split("\n").at(-1)]).toEqual([status, verdict]);
  });

  test("as JSON is all of stdout, however large, whatever runners print or leave open", async () => {
    const noisy = `ctx.log("logged"); console.log("printed"); process.stdout.write("written"); setInterval(() => {}, 1000)`;
    const cwd = project({
      "runners.config.js": `console.log("configuring"); export default {};`,
      "src/a.ts": `console.log("loading"); ${runnerSource("noisy", noisy)}
        ${runnerSource("cyclic", `const a = {}; a.a = a; return { status: "pass", details: a }`)}
        ${runnerSource("large", `return { status: "pass", details: "x".repeat(3e6) }`)}`,
    });
    const { results, stderr } = await runJson(cwd);
    expect(results.map(({ status }) => status)).toEqual(["pass", "error", "pass"]);
    expect(results[2].details).toHaveLength(3e6);
    for (const text of ["configuring", "loading", `"message":"logged"`, "printed", "written"])
      expect(stderr).toContain(text);
  });
});

test.each([
  [["--help"], /run.*list.*serve/s],
  [["-h"], /run.*list.*serve/s],
  [["run", "--help"], /--timeout/],
  [["--version"], /^\d+\.\d+\.\d+\n$/],
  [["run", "-v"], /^\d+\.\d+\.\d+\n$/],
])("%j prints and exits 0", async (args, stdout) => {
  expect(await cli(project(), args)).toMatchObject({ code: 0, stdout: expect.stringMatching(stdout) });
});

test.each([
  ["no command", [], {}, /run/],
  ["an unknown command", ["walk"], {}, /walk/],
  ["an unknown flag", ["run", "--fast"], {}, /--fast/],
  ["a flag with no value", ["run", "--region"], {}, /--region/],
  ["an unknown name under --no-exit", ["run", "--no-exit", "absent"], {}, /absent/],
  ["a file that throws", ["run"], { "src/a.ts": `${runnerSource("a")}\nthrow new Error("no")` }, /at src\/a\.ts:3/],
  ["a bad timeout", ["run", "--timeout", "5s"], {}, /timeout/],
  ["no workers", ["run", "--workers=0"], {}, /workers/],
  ["negative retries", ["run", "--retries=-1"], {}, /retries/],
  ["a relative url", ["run", "--url", "shop"], {}, /url/],
  ["a bad port", ["serve", "--port", "70000"], {}, /port/],
  ["a missing config", ["run", "--config", "absent.ts"], {}, /absent\.ts/],
  ["a config that does not parse", ["run"], { "runners.config.ts": "export default {" }, /runners\.config\.ts/],
  ["a config with no default", ["run"], { "runners.config.ts": "export const url = 1" }, /runners\.config\.ts/],
  ["a bad config field", ["run"], { "runners.config.js": config({ timeout: -1 }) }, /timeout/],
  ["an unknown config key", ["run"], { "runners.config.js": config({ regoin: "eu" }) }, /regoin/],
  ["no runners", ["run"], { "runners/checks.ts": "" }, /runners\/\*\*\/\*\.ts/],
  ["a file that exits on load", ["run"], { "src/quits.ts": `${runnerSource("a")} process.exit(0);` }, /quits\.ts/],
  ["an unknown name", ["run", "passes", "its_label"], {}, /its_label.*passes.*counted/s],
  ["invalid input", ["run", "--json", "passes", "counted", "--url", `${SHOP}s`], {}, /counted.*url/s],
])("%s exits 2 with nothing run", async (_, args, files, reason) => {
  const cwd = project({ ...CHECKS, ...files });
  expect(await cli(cwd, args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(reason) });
  expect(existsSync(join(cwd, "ran"))).toBe(false);
});

describe("configuration", () => {
  test("flags override it field by field, and names keep their configured input", async () => {
    const cwd = project({
      ...CHECKS,
      "settings/count.ts": "export const count: number = 7;",
      "settings/nightly.ts": `import { defineConfig } from "runners/config"; import { count } from "./count";
        export default defineConfig({ url: "${SHOP}", region: "eu", runners: [{ name: "counted", input: { count } }, "passes"] });`,
    });
    const configured = await runJson(cwd, ["--config", "settings/nightly.ts"]);
    expect([configured.region, ...names(configured)]).toEqual(["eu", "counted", "its_label"]);
    expect(configured.results[0].details).toEqual({ count: 7, url: SHOP, region: "eu" });
    const overridden = await runJson(cwd, ["--region=us", "counted", "--config", join(cwd, "settings/nightly.ts")]);
    expect(overridden.results.map(({ details }) => details)).toEqual([{ count: 7, url: SHOP, region: "us" }]);
  });

  const EXTENSIONS = ["ts", "mts", "js", "mjs"];
  test.each(EXTENSIONS)("runners.config.%s is used when no earlier default exists", async (first) => {
    const extensions = EXTENSIONS.slice(EXTENSIONS.indexOf(first));
    const files = extensions.map((extension) => [`runners.config.${extension}`, config({ region: extension })]);
    const run = await runJson(project({ ...CHECKS, ...Object.fromEntries(files) }));
    expect([run.region, ...names(run)]).toEqual([first, "its_label", "fails", "throws", "counted"]);
  });

  test("its timeout applies unless the flag is given", async () => {
    const cwd = project({
      "runners.config.mjs": config({ timeout: 40 }),
      "src/a.ts": runnerSource("stuck", "await new Promise(() => {})"),
    });
    expect((await runJson(cwd)).results[0].errorMessage).toBe('Runner "stuck" exceeded timeout of 40ms');
    expect((await runJson(cwd, ["--timeout", "60"])).results[0].errorMessage).toMatch(/of 60ms$/);
  });
});

test("workers run at once, and the report keeps its order", async () => {
  const waitFor = (file) => `while (!existsSync("${file}")) await sleep(10)`;
  const cwd = project({
    "src/a.ts": `import { existsSync, writeFileSync } from "node:fs"; import { setTimeout as sleep } from "node:timers/promises";
      ${runnerSource("first", `writeFileSync("a", ""); ${waitFor("c")}`)}
      ${runnerSource("second", waitFor("a"))} ${runnerSource("third", `writeFileSync("c", "")`)}`,
  });
  const run = await runJson(cwd, ["--workers", "2"]);
  expect([run.code, ...names(run)]).toEqual([0, "first", "second", "third"]);
  expect(run.results[0]).not.toHaveProperty("attempts");
});

test("a worker's start is not counted against its runner's timeout", async () => {
  const wait = (ms) => `await new Promise((done) => setTimeout(done, ${ms}));`;
  const cwd = project({ "src/a.ts": wait(1500) + runnerSource("brief", wait(100)) });
  const { results } = await runJson(cwd, ["--workers", "3", "--timeout", "1000", "brief", "brief", "brief"]);
  expect(results.map(({ status }) => status)).toEqual(["pass", "pass", "pass"]);
});

test.each([
  [["run"], { "src/broken.ts": `${runnerSource("a")} throw new Error("no fuel");` }, /no fuel/],
  [["run", "--remote", "nowhere"], {}, /remote/],
])("%j that cannot start replaces the last report with its error", async (args, files, reason) => {
  const cwd = project({ ...CHECKS, ...files, "junit.xml": "stale" });
  expect((await cli(cwd, [...args, "--reporter", "junit"])).code).toBe(2);
  expect(readFileSync(join(cwd, "junit.xml"), "utf8").match(/<error .*/gs)).toEqual([expect.stringMatching(reason)]);
});

test("retries follow a failure or an error, and are counted", async () => {
  const flaky = `appendFileSync("tries", "x"); if (readFileSync("tries").length < 2) throw new Error("flake")`;
  const cwd = project({
    ...CHECKS,
    "src/a.ts": `import { appendFileSync, readFileSync } from "node:fs"; ${runnerSource("flaky", flaky)}`,
  });
  const { results } = await runJson(cwd, ["--retries", "2", "flaky", "fails", "passes"]);
  expect(results.map(({ status, attempts }) => `${status} ${attempts}`)).toEqual(["pass 2", "fail 3", "pass 1"]);
});
