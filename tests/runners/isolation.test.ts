// What the command line does about runners that misbehave, and about signals.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { isRunning } from "../support/processes.ts";
import { cli, printedUrl, project, runJson, startCli } from "../support/projects.ts";
import { call, ECHO, execute, runnerSource } from "../support/runners-api.ts";
import { serveSite } from "../support/site.ts";

const FOREVER = "await new Promise(() => {})";
const UNRULY = {
  spins: ["for (;;) {}", /^Runner "spins" exceeded timeout of 1000ms$/],
  exits: ["process.exit(0)", /exit/i],
  throwsFromTimer: [`setTimeout(() => { throw new Error("from a timer"); }); ${FOREVER}`, /from a timer/],
  leavesRejection: [`Promise.reject(new Error("unhandled one")); ${FOREVER}`, /unhandled one/],
  isKilled: [`process.kill(process.pid, "SIGKILL"); ${FOREVER}`, /\S/],
};
const unrulyProject = (files) =>
  project({
    ...files,
    "runners/all.ts": Object.entries(UNRULY)
      .map(([name, [body]]) => runnerSource(name, body))
      .concat(runnerSource("fine", "await new Promise((done) => setTimeout(done, 50))"))
      .join(""),
  });
const BATCH = Object.keys(UNRULY).flatMap((name) => [name, "fine"]);
const OUTCOMES = Object.entries(UNRULY).flatMap(([name, [, message]]) => [
  { name, status: "error", errorMessage: expect.stringMatching(message) },
  { name: "fine", status: "pass" },
]);

async function serve(cwd, env) {
  const server = startCli(cwd, ["serve", "--port", "0"], { RUNNERS_ALLOW_TARGETS: "127.0.0.1", ...env });
  return { ...server, url: await printedUrl(server) };
}

test.each(["1", "2"])("run with %s workers reports a runner that spins or crashes, and goes on", async (workers) => {
  const { code, results } = await runJson(unrulyProject(), ["--timeout", "1000", "--workers", workers, ...BATCH]);
  expect(results).toMatchObject(OUTCOMES);
  expect(code).toBe(1);
});

test("what a finished runner left behind does not spoil the next one", async () => {
  const cwd = project({
    "src/a.ts": `${runnerSource("litters", `setTimeout(() => { throw new Error("left behind"); }, 100)`)}
      ${runnerSource("innocent", "await new Promise((done) => setTimeout(done, 500))")}`,
  });
  expect((await runJson(cwd)).results[1]).toMatchObject({ name: "innocent", status: "pass" });
});

describe("serve", () => {
  test("keeps one request's spin or crash from another's runner", async () => {
    const site = await serveSite({});
    const release = [];
    site.pages["/hold"] = (_request, response) => release.push(() => response.end());
    const { url } = await serve(unrulyProject({ "runners/held.ts": runnerSource("held", "await fetch(input.url)") }));
    const held = execute(url, { runners: ["held"], url: `${site.url}/hold` });
    await expect.poll(() => release.length).toBe(1);
    await execute(url, { runners: ["exits", "spins"], timeout: 300 });
    release[0]();
    expect((await held).body.results).toMatchObject([{ status: "pass" }]);
  });

  test("reports a runner that spins or crashes, and goes on", async () => {
    const { url } = await serve(unrulyProject());
    expect((await execute(url, { runners: BATCH, timeout: 1000 })).body.results).toMatchObject(OUTCOMES);
    expect((await call(url, "info")).body.count).toBe(6);
  });

  test("keeps one process for requests that come in turn, and replaces it after a timeout", async () => {
    const body = `if (input?.hangs) await new Promise(() => {}); return { status: "pass", details: { pid: process.pid } }`;
    const { url } = await serve(project({ "src/a.ts": runnerSource("who", body) }));
    const runners = ["who", "who", { name: "who", input: { hangs: true } }, "who"];
    const pids = [];
    for (const runner of runners) {
      pids.push((await execute(url, { runners: [runner], timeout: 1000 })).body.results[0].details?.pid);
    }
    expect(pids).toEqual([expect.any(Number), pids[0], undefined, expect.any(Number)]);
    expect(pids[3]).not.toBe(pids[0]);
  });

  test("validates input, wants its token and logs neither", async () => {
    const cwd = project({
      "src/a.ts": `import { z } from "zod"; import type { Runner } from "runners";
        const In = z.object({ word: z.string().toUpperCase() }); export const shout: Runner<typeof In> = ${ECHO};`,
    });
    const { url, child, exited } = await serve(cwd, { RUNNERS_TOKEN: "sesame" });
    const send = (input) =>
      execute(url, { runners: ["shout"], input }, { headers: { authorization: "Bearer sesame" } });
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
    expect((await send({ word: "whisper" })).body.results[0].details.input).toEqual({ word: "WHISPER" });
    expect((await send({ word: ["whisper"] })).body.code).toBe("INPUT_VALIDATION_FAILED");
    expect((await call(url, "info")).status).toBe(401);
    expect((await call(url, "spec.json")).body.components.schemas).toHaveProperty("shoutInput");
    child.kill("SIGTERM");
    const { stdout, stderr } = await exited;
    expect(stdout + stderr).not.toMatch(/sesame|whisper/i);
  });

  test("guards the pages of a stranger's run", async () => {
    const inner = await serveSite({ "/": "" });
    const site = await serveSite({ "/": `<img src="${inner.url}">` });
    const cwd = browserProject("");
    const { url } = await serve(cwd, { RUNNERS_ALLOW_TARGETS: new URL(site.url).host });
    const request = { runners: ["browses"], url: site.url };
    expect((await execute(url, { ...request, publicOnly: true })).body.results[0].status).toBe("pass");
    expect(inner.requests).toEqual([]);
    const token = readFileSync(join(cwd, ".runners/token"), "utf8").trim();
    await execute(url, request, { headers: { authorization: `Bearer ${token}` } });
    expect(inner.requests).toEqual(["/"]);
  });

  test("takes the config's region when RUNNER_REGION is empty", async () => {
    const cwd = unrulyProject({ "runners.config.js": `export default { region: "eu" };` });
    const { url } = await serve(cwd, { RUNNER_REGION: "" });
    expect((await execute(url, { runners: ["fine"] })).body.region).toBe("eu");
  });

  test("says when its port is taken", async () => {
    const { port } = new URL((await serveSite({})).url);
    const outcome = await cli(unrulyProject(), ["serve", "--port", port]);
    expect(outcome).toMatchObject({ code: 2, stderr: expect.stringContaining(port) });
  });
});

/** A project whose runner opens a page, logs its own and the browser's process ids, and then does `next`. */
function browserProject(next) {
  const body = `const { browser, log } = await withPlaywright(ctx, input.url, { waitUntil: "load" });
    const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
    log("open", { pids: [process.pid, ...processInfo.map(({ id }) => id)] });
    ${next}`;
  return project({
    "src/a.ts": `import { withPlaywright } from "runners/playwright"; ${runnerSource("browses", body)}`,
  });
}

async function loggedPids(output) {
  const logged = () => (output.stdout + output.stderr).match(/"pids":(\[.*?\])/)?.[1];
  await expect.poll(logged).toBeDefined();
  const pids = JSON.parse(logged());
  expect(pids.length).toBeGreaterThan(1);
  return pids;
}

describe("no browser or temporary folder outlives", () => {
  test.each([
    ["a run that passes", "", undefined, 0],
    ["a runner that crashes", `process.kill(process.pid, "SIGKILL")`, undefined, 1],
    ["SIGINT", FOREVER, "SIGINT", 130],
    ["SIGTERM while the runner spins", "for (;;) {}", "SIGTERM", 143],
    ["SIGKILL", FOREVER, "SIGKILL", null],
    ["SIGKILL while the runner spins", "for (;;) {}", "SIGKILL", null],
    ["a timeout", FOREVER, undefined, 1, ["--timeout", "8000"]],
    ["a timeout while the runner spins", "for (;;) {}", undefined, 1, ["--timeout", "8000"]],
  ])("%s", async (_, next, signal, code, flags = []) => {
    const site = await serveSite({ "/": "" });
    const TMPDIR = tempFolder();
    const { child, output, exited } = startCli(browserProject(next), ["run", "--url", site.url, ...flags], { TMPDIR });
    const pids = await loggedPids(output);
    if (signal) child.kill(signal);
    expect((await exited).code).toBe(code);
    await expect.poll(() => pids.filter(isRunning)).toEqual([]);
    await expect.poll(() => readdirSync(TMPDIR)).toEqual([]);
  });

  test("a server that is interrupted", async () => {
    const site = await serveSite({ "/": "" });
    const { url, child, output, exited } = await serve(browserProject(""));
    await execute(url, { runners: ["browses"], url: site.url });
    const pids = await loggedPids(output);
    child.kill("SIGINT");
    expect((await exited).code).toBe(130);
    await expect.poll(() => pids.filter(isRunning)).toEqual([]);
  });
});
