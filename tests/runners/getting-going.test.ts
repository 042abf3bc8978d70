import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findBrowser } from "@runner-kit/native";
import { describe, expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { cli, project, startNode } from "../support/projects.ts";
import { listen } from "../support/runners-api.ts";
import { closedAddress, serveSite } from "../support/site.ts";
import { compileStrict } from "../support/typecheck.ts";

describe("`runners init`", () => {
  test("writes a project that compiles, and whose workflow's command passes", async () => {
    const [root, site] = [project(), await serveSite({ "/": "" })];
    expect((await cli(root, ["init", "--url", site.url])).code).toBe(0);
    writeFileSync(
      join(root, "runners/caller.ts"),
      `import type { RunnerContext } from "runners";
      import { homePage } from "./home-page.js";
      export const bare = (ctx: RunnerContext) => homePage(ctx);
      // @ts-expect-error
      export const wrong = (ctx: RunnerContext) => homePage(ctx, { url: 1 });`,
    );
    expect(() => compileStrict(join(root, "runners"))).not.toThrow();
    const [, command] = /npx --no runners (.*)/.exec(readFileSync(join(root, ".github/workflows/checks.yml"), "utf8"));
    expect((await cli(root, command.split(" "))).stdout).toContain("All runners passed (1/1)");
    expect(["junit.xml", "report.html"].map((name) => existsSync(join(root, name)))).toEqual([true, true]);
  });

  test("overwrites nothing, and writes nothing for a bad address", async () => {
    const root = project({ "runners.config.mjs": "export default {}", "runners/home-page.ts": "// mine" });
    expect([(await cli(root, ["init", "--url", "shop"])).code, existsSync(join(root, ".github"))]).toEqual([2, false]);
    await cli(root, ["init"]);
    expect([
      existsSync(join(root, "runners.config.ts")),
      readFileSync(join(root, "runners/home-page.ts"), "utf8"),
    ]).toEqual([false, "// mine"]);
  });
});

describe("`runners doctor`", () => {
  const doctor = (env, ...args) => cli(project(), ["doctor", ...args], env);

  test("finds a machine that works", async () => {
    const { code, stdout } = await doctor();
    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(/✓ Node.*✓ Engine.*✓ Chrome: \d+.* Sandbox.*✓ Fonts.*✓ Store/s),
    ]);
  });

  test("names each fault with its cure, and no password", async () => {
    const store = `postgres://ann:hunter2@${new URL(await closedAddress()).host}/runs`;
    const { code, stdout } = await doctor({ CHROME_PATH: "/nonexistent" }, "--store", store);
    expect([code, stdout]).toEqual([1, expect.stringMatching(/✗ Chrome.*--fetch-browser.*✗ Store.*refused/s)]);
    expect(stdout).not.toContain("hunter2");

    const folder = tempFolder({ "fonts.conf": "<fontconfig/>", "runs.db": "Not a database. ".repeat(99) });
    const bare = await doctor({ FONTCONFIG_FILE: join(folder, "fonts.conf") }, "--store", join(folder, "runs.db"));
    expect(bare.stdout).toMatch(/✗ Fonts.*fonts-liberation.*✗ Store.*not a database/s);
  });

  test("runs without the engine", async () => {
    const root = tempFolder({ "node_modules/@runner-kit/native/index.js": "throw new Error('wrong ELF class')" });
    const from = join(import.meta.dirname, "../..");
    for (const part of ["bin", "dist/doctor"])
      cpSync(join(from, "typescript/runners", part), join(root, part), { recursive: true });
    cpSync(join(from, "node_modules/commander"), join(root, "node_modules/commander"), { recursive: true });
    const { code, stdout } = await startNode(root, ["bin/runners.cjs", "doctor"]).exited;
    expect([code, stdout]).toEqual([1, expect.stringContaining("✗ Engine: wrong ELF class")]);
  });

  test.runIf(process.platform === "linux" && process.arch === "x64")(
    "fetches a browser, which is then found",
    async () => {
      const launcher = "chrome-headless-shell-linux64/chrome-headless-shell";
      const folder = tempFolder({ [launcher]: `#!/bin/sh\nexec "${findBrowser(true)}" "$@"\n` });
      execFileSync("sh", ["-c", `chmod +x ${launcher} && python3 -m zipfile -c chrome.zip ${launcher.split("/")[0]}`], {
        cwd: folder,
      });
      const mirror = await listen((_, response) => response.end(readFileSync(join(folder, "chrome.zip"))));
      const cache = tempFolder();
      const env = {
        PUPPETEER_CACHE_DIR: cache,
        RUNNERS_BROWSER_MIRROR: mirror,
        DISPLAY: "",
        npm_config_offline: "true",
      };
      expect((await doctor(env, "--fetch-browser", "140.0.1.0")).stdout).toContain(`✓ Download: is in ${cache}`);
      const search = ["-p", "require('@runner-kit/native').findBrowser(true)"];
      expect((await startNode(project(), search, { ...env, PATH: "", CHROME_PATH: "" }).exited).stdout).toContain(
        cache,
      );
    },
  );
});
