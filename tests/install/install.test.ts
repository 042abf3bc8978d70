// INSTALL_ROUTE=git tests that route alone. It builds the committed tree from cold.
import { execFile } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { json as readBody } from "node:stream/consumers";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { tempFolder } from "../support/folders.js";
import { answer, json, serveModel } from "../support/model-server.js";
import { startNode } from "../support/projects.js";
import { listen } from "../support/runners-api.js";
import { closedAddress, serveSite } from "../support/site.js";
import { block, testFile, text, visible } from "../support/steps.js";
import { walkThrough } from "./walk-through.js";

const ROOT = join(import.meta.dirname, "../..");
const IS_GIT = process.env.INSTALL_ROUTE === "git";
const work = mkdtempSync(join(tmpdir(), "install-"));
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const root = readJson(join(ROOT, "package.json"));
const ours = Object.entries(root.dependencies).filter(([, range]) => range.startsWith("file:"));
const manifests = ours.map(([, range]) => readJson(join(ROOT, range.slice(5), "package.json")));
const published = manifests.filter(({ name }) => !name.startsWith("@runner-kit/"));
// Importing `./cli` runs the command.
const entries = published.flatMap(({ name, exports }) =>
  Object.keys(exports).flatMap((path) => (path.endsWith(".json") || path === "./cli" ? [] : name + path.slice(1))),
);
const tarballs = (folder) => readdirSync(folder).flatMap((name) => (name.endsWith(".tgz") ? join(folder, name) : []));

async function run(cwd, command, args, env = {}) {
  const fail = ({ message, stdout }) => Promise.reject(new Error(message + stdout));
  return (await promisify(execFile)(command, args, { cwd, env: { ...process.env, ...env } }).catch(fail)).stdout;
}

beforeAll(() => run(ROOT, "node", ["scripts/pack.mjs", work]));
afterAll(() => rmSync(work, { recursive: true }));

/** A model that calls its tool once, if it has one. */
async function serveLibrarian() {
  const origin = await listen(async (request, response) => {
    const { tools, messages } = await readBody(request);
    const call = { id: "c1", type: "function", function: { name: "count_copies", arguments: '{"title":"Dune"}' } };
    const message = tools && messages.at(-1).role === "user" ? { tool_calls: [call] } : { content: "Two copies" };
    json({ choices: [{ index: 0, message, finish_reason: "stop" }] })(response);
  });
  return `${origin}/v1`;
}

const ROUTES = IS_GIT
  ? { git: () => [`git+file://${ROOT}`] }
  : { root: () => tarballs(work), packages: () => tarballs(join(work, "packages")) };

describe.each(Object.keys(ROUTES))("installed from %s", (route) => {
  const app = join(work, route === "packages" ? "from-packages" : route);
  const bin = (name, args, env, cwd = app) => run(cwd, join(app, "node_modules/.bin", name), args, env);
  function write(path, content) {
    mkdirSync(dirname(join(app, path)), { recursive: true });
    writeFileSync(join(app, path), content);
  }

  beforeAll(
    async () => {
      write("package.json", '{ "name": "app", "type": "module" }');
      const { nitro, "playwright-core": playwright } = readJson(join(ROOT, "tests/package.json")).devDependencies;
      const others = [`nitro@${nitro}`, `playwright-core@${playwright}`, "@types/node@20"];
      await run(app, "npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", ...ROUTES[route](), ...others]);
    },
    IS_GIT ? 3_600_000 : 300_000,
  );

  test("none of our names comes from a registry", () => {
    const { packages } = readJson(join(app, "package-lock.json"));
    for (const [name] of ours) {
      const copies = Object.entries(packages).filter(([path]) => path.endsWith(`node_modules/${name}`));
      expect(copies.map(([, { resolved }]) => resolved)).toEqual([
        expect.stringMatching(/^(file:|node_modules.runner-kit)/),
      ]);
    }
  });

  test("each entry point imports, is required, and has types", async () => {
    write("all.ts", entries.map((entry, at) => `export * as entry${at} from "${entry}";`).join("\n"));
    const flags = ["--noEmit", "--strict", "--module", "nodenext", "--skipLibCheck", "--types", "node", "all.ts"];
    await run(app, join(ROOT, "node_modules/.bin/tsc"), flags);
    const script = `for (const entry of ${JSON.stringify(entries)}) {
      const required = require(entry);
      import(entry).then((it) => console.log(Object.keys(it).every((key) => key in required)));
    }`;
    expect((await run(app, "node", ["-e", script])).trim().split("\n")).toEqual(entries.map(() => "true"));
  });

  test("st4ck-runner, runners and a Nitro build run a recorded test", async () => {
    const site = await serveSite({ "/": "<p>Open</p>" });
    write("tests/flow.md", testFile(site.url, [block([visible(text("Open"))])]));
    expect(await bin("st4ck-runner", ["run", "--test-file", "tests", "--headless"])).toContain('"passed":1');
    write("runners/own.ts", 'export async function own() { "use runner"; return { name: "own", status: "pass" }; }');
    expect(await bin("runners", ["run"])).toContain("All runners passed (2/2)");

    write("nitro.config.ts", 'export default { modules: ["runners/nitro"] };');
    await bin("nitro", ["build"]);
    const deployed = tempFolder();
    cpSync(join(app, ".output"), deployed, { recursive: true });
    const address = new URL("/api/runner/execute", await closedAddress());
    startNode(deployed, ["server/index.mjs"], { HOST: "127.0.0.1", PORT: address.port, RUNNERS_TOKEN: "t" });
    await expect.poll(() => fetch(address).then(() => "listening")).toBe("listening");
    const headers = { "content-type": "application/json", authorization: "Bearer t" };
    const reply = await fetch(address, { method: "POST", headers, body: '{"runners":["own","example"]}' });
    expect(await reply.json()).toMatchObject({ results: [{ status: "pass" }, { status: "pass" }] });
  }, 180_000);

  test("agent-runner makes a project and invokes its agent", async () => {
    const [model, project] = [await serveModel(answer("openai", { text: "Hello there" })), tempFolder()];
    const id = /invoke (\S+)/.exec(await bin("agent-runner", ["init", "--yes"], {}, project))[1];
    const env = { OPENAI_API_KEY: "key", OPENAI_BASE_URL: model.baseURL };
    expect(await bin("agent-runner", ["invoke", id, "Hi"], env, project)).toContain("Hello there");
  });

  test.runIf(route !== "packages").each(["test-an-app.md", "monitor-a-site.md", "build-an-agent.md"])(
    "the walk-through %s works in an empty folder",
    async (page) => {
      const folder = tempFolder({ "package.json": "{}" });
      symlinkSync(join(app, "node_modules"), join(folder, "node_modules"));
      await walkThrough(page, folder, {
        OPENAI_API_KEY: "key",
        OPENAI_BASE_URL: await serveLibrarian(),
        npm_config_offline: "true",
      });
    },
    180_000,
  );

  test("a missing engine says what to do, and a platform package supplies it", async () => {
    const [addon, load] = [join(app, "node_modules/@runner-kit/native/runner-kit.node"), ["-e", "require('runners')"]];
    const platform = join(app, `node_modules/@runner-kit/native-${process.platform}-${process.arch}`);
    cpSync(addon, join(work, "engine/runner-kit.node"));
    rmSync(addon);
    await expect(run(app, "node", load)).rejects.toThrow(/engine is missing.*install a release's tarball/);
    cpSync(join(work, "engine"), platform, { recursive: true });
    await expect(run(app, "node", load)).resolves.toBe("");
  });
});

test("the root repeats its packages' bins and dependencies, since a git install reads only the root", () => {
  for (const { bin = {}, dependencies } of manifests) {
    expect(Object.keys(root.bin)).toEqual(expect.arrayContaining(Object.keys(bin)));
    expect(Object.keys(root.dependencies)).toEqual(expect.arrayContaining(Object.keys(dependencies ?? {})));
  }
});

test("the packages pass publint and attw", async () => {
  for (const path of tarballs(join(work, "packages")).filter((it) => !it.includes("/runner-kit-"))) {
    expect(await run(ROOT, "node_modules/.bin/publint", ["run", path, "--strict"])).toContain("All good");
    await run(ROOT, "node_modules/.bin/attw", [path, "--profile", "esm-only"]);
  }
}, 240_000);
