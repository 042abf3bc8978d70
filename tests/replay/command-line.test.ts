import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { go } from "../support/markup.ts";
import { replaySteps } from "../support/replaying.ts";
import { runRunner } from "../support/runner.ts";
import { closedAddress, serveSite } from "../support/site.ts";
import { block, button, click, IDLE, testFile } from "../support/steps.ts";

test("--help lists the commands", async () => {
  const { code, stdout, stderr } = await runRunner(["--help"]);
  expect(code).toBe(0);
  for (const name of ["record", "run", "stop-browser"]) expect(stdout + stderr).toContain(name);
});

test("--version prints a version", async () => {
  const { code, stdout } = await runRunner(["--version"]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/\d+\.\d+\.\d+/)]);
});

test("stop-browser has nothing to stop", async () => {
  const { code, messages } = await runRunner(["stop-browser", "shop"]);
  expect([code, messages]).toEqual([0, [{ type: "stop_browser", project_id: "shop", stopped: false }]]);
});

test.each([
  "",
  "dance",
  "record",
  "record URL",
  "record nonsense --instruction Try",
  "record URL --instruction Try --colour red",
  "run",
  "run --test-file",
  "run --test-file example.md --timeout-ms soon",
  "run --test-file example.md --timeout-ms=-5",
  "run --test-file example.md --browser-mode warm",
  "run --test-file example.md --base-url nonsense",
  "run --test-file example.md --workers 0",
  "run --test-file example.md --update --no-heal",
  "run --test-file example.md --from-block 1",
  "run case-1",
  "run case-1 URL --no-mcp",
  "run case-1 URL token --mode draft",
  "run case-1 URL token --update",
  "stop-browser",
])("`st4ck-runner %s` is a usage error", async (line) => {
  const url = await closedAddress();
  const cwd = tempFolder({ "example.md": testFile(url, [block([])]) });
  const args = line.replace("URL", url).split(" ").filter(Boolean);
  const { code, messages } = await runRunner(args, { cwd, env: { ST4CK_MCP_URL: url } });
  const error = { class: "usage_error", detail: expect.stringMatching(/\S/) };
  expect([code, messages]).toEqual([1, [{ type: "runner_error", error }]]);
});

test("run accepts --no-mcp and --no-heal, and contacts no platform", async () => {
  const [site, platform] = [await serveSite({ "/": go() }), await serveSite({})];
  const env = { ST4CK_MCP_URL: platform.url, ST4CK_TOKEN: "unused" };
  for (const args of [[], ["--no-mcp", "--no-heal", "--browser-mode=fresh"]]) {
    expect((await replaySteps(site.url, [click(button("Go"))], { args, env })).code).toBe(0);
  }
  expect([site.seen, platform.requests]).toEqual([["go", "go"], []]);
});

test.runIf(process.platform === "linux")("with no display, --headless is not needed", async () => {
  const site = await serveSite({ "/": go() });
  const cwd = tempFolder({ "example.md": testFile(site.url, [block([click(button("Go"))])]) });
  await runRunner(["run", "--test-file=example.md"], { cwd, env: { DISPLAY: undefined, WAYLAND_DISPLAY: undefined } });
  expect(site.seen).toEqual(["go"]);
});

describe("a browser that cannot start is a browser_error", () => {
  async function launchFailure(env) {
    const { code, last } = await replaySteps(await closedAddress(), IDLE, { env });
    expect([code, last]).toMatchObject([1, { type: "runner_error", error: { class: "browser_error" } }]);
    return last.error.detail;
  }

  test("that names a wrong CHROME_PATH", async () => {
    expect(await launchFailure({ CHROME_PATH: "/nonexistent/chrome" })).toMatch(/CHROME_PATH.*\/nonexistent\/chrome/);
  });

  test("that repeats what the browser said", async () => {
    const CHROME_PATH = join(
      tempFolder({ chrome: "#!/bin/sh\necho 'libexample.so is missing' >&2\nexit 127\n" }),
      "chrome",
    );
    chmodSync(CHROME_PATH, 0o755);
    expect(await launchFailure({ CHROME_PATH })).toContain("libexample.so is missing");
  });

  // No environment can hide a browser that sits in a fixed install location.
  const fixedInstalls = ["/opt/google/chrome/chrome", "/usr/lib/chromium/chromium", "/Applications"];
  test.skipIf(fixedInstalls.some(existsSync))("that says where was looked and how to install one", async () => {
    const empty = tempFolder();
    const hidden = ["PATH", "HOME", "XDG_CACHE_HOME", "PLAYWRIGHT_BROWSERS_PATH", "PUPPETEER_CACHE_DIR"];
    const detail = await launchFailure({
      CHROME_PATH: undefined,
      ...Object.fromEntries(hidden.map((name) => [name, empty])),
    });
    for (const hint of ["PATH", empty, "CHROME_PATH", "install"]) expect(detail).toContain(hint);
  });
});
