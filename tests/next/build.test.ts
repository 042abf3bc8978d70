// A real Next.js build of a route that imports the packages, served from its standalone output.
import { execFileSync } from "node:child_process";
import { cpSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { printedUrl, startNode } from "../support/projects.ts";
import { closedAddress } from "../support/site.ts";

const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
const QUIET = { NEXT_TELEMETRY_DISABLED: "1", NODE_ENV: "production" };
const OWN_PACKAGES = {
  "@agent-runner/core": "typescript/agent-core",
  "@agent-runner/store-sqlite": "typescript/store-sqlite",
  "@runner-kit/internal": "typescript/internal",
  "@runner-kit/native": "bindings-node",
  runners: "typescript/runners",
};
const NEXT_NEEDS = [
  ...["next", "@next", "@swc", "react", "react-dom", "scheduler", "styled-jsx", "client-only", "postcss"],
  ...["nanoid", "picocolors", "source-map-js", "caniuse-lite", "baseline-browser-mapping"],
];
const WE_NEED = ["zod", "zod-to-json-schema", "jiti"];

const FILES = {
  "package.json": '{ "type": "module" }',
  "app/api/agent/route.js": `
    import { createRunner } from "@agent-runner/core";
    import { SqliteStore } from "@agent-runner/store-sqlite";
    const modelProvider = { generateText: async ({ messages }) => ({ text: messages.at(-1).content + "!" }) };
    const runner = createRunner({ modelProvider, store: new SqliteStore(":memory:"), telemetry: {} });
    runner.registerAgent({ id: "a", name: "A", systemPrompt: "Echo.", model: { provider: "p", name: "m" } });
    export const POST = async (request) => Response.json(await runner.invoke("a", await request.text()));`,
  "app/api/checks/route.js": `
    import { runRunners } from "runners";
    import { createHttpRunner } from "runners/http";
    async function up() { return { name: "up", status: "pass" }; }
    export const GET = createHttpRunner({ runners: { up } });
    export const POST = async () => Response.json(await runRunners({ runners: [up] }));`,
};

/** Real files, as an install leaves them: Turbopack follows no link out of the project. */
function install(app) {
  for (const [name, folder] of Object.entries(OWN_PACKAGES)) {
    cpSync(join(REPOSITORY, folder), join(app, "node_modules", name), { recursive: true });
  }
  const sources = [...NEXT_NEEDS, ...WE_NEED].map((name) => join(REPOSITORY, "node_modules", name));
  const copy = (flags) => execFileSync("cp", [flags, ...sources, join(app, "node_modules")], { stdio: "ignore" });
  try {
    copy("-Rl");
  } catch {
    // Hard links do not cross file systems.
    copy("-Rf");
  }
}

// webpack is several times slower than Turbopack, which is Next's default.
const BUNDLERS = process.env.NEXT_WEBPACK ? ["--turbopack", "--webpack"] : ["--turbopack"];

test.each(BUNDLERS)(
  "next build %s succeeds, and its output runs elsewhere",
  async (bundler) => {
    const tracing = bundler === "--webpack" && { outputFileTracingIncludes: { "/**": ["**/runner-kit.node"] } };
    const config = `export default ${JSON.stringify({ output: "standalone", ...tracing })};`;
    const app = tempFolder({ ...FILES, "next.config.mjs": config });
    install(app);
    const build = await startNode(app, ["node_modules/next/dist/bin/next", "build", bundler], QUIET).exited;
    expect(build.code, build.stdout + build.stderr).toBe(0);
    expect(build.stdout + build.stderr).not.toMatch(/warning|runner-kit|agent-runner/i);

    const deployed = join(tempFolder(), "server");
    renameSync(join(app, ".next/standalone"), deployed);
    rmSync(app, { recursive: true });
    const { port } = new URL(await closedAddress());
    const server = startNode(deployed, ["server.js"], { ...QUIET, HOSTNAME: "127.0.0.1", PORT: port });
    const url = await printedUrl(server);
    async function post(route) {
      const response = await fetch(`${url}/api/${route}`, { method: "POST", body: "hello" });
      expect(response.status, server.output.stderr).toBe(200);
      return response.json();
    }
    expect(await post("agent")).toMatchObject({ output: "hello!" });
    expect(await post("checks")).toMatchObject({ results: [{ name: "up", status: "pass" }] });
  },
  300_000,
);
