// Real Nitro projects in temporary folders, built and served by Nitro's own command line.
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { request } from "node:http";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { vi } from "vitest";
import { closedAddress } from "../support/site.ts";

export const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
export const FRAMEWORKS = ["nitropack", "nitro"];

export type App = ReturnType<typeof createApp>;
export type Server = ReturnType<typeof client>;

const OWN_PACKAGES = {
  runners: ["typescript/runners", "dist"],
  "@runner-kit/internal": ["typescript/internal", "dist"],
  "@runner-kit/native": ["bindings-node", "index.js", "bundled.mjs", "locate.js", "runner-kit.node", "generated"],
};
const packageFolder = (name) => dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));

export const config = (options = {}) =>
  `export default ${JSON.stringify({ modules: ["runners/nitro"], compatibilityDate: "2025-01-01", ...options })};`;

export const runnerSource = (name, details = "{}") =>
  `export async function ${name}() { "use runner"; return { status: "pass", details: ${details} }; }`;

/**
 * A project on `framework` holding `files`. Our packages are copied into its `node_modules`, as an install does,
 * unless it is `linked`. A server is up once `api` answers. `close` stops whatever it started and removes it.
 */
export function createApp(framework, files, { linked = false, packages = [], api = "runner" } = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "rk-")));
  const root = join(home, "project");
  const children = [];

  function write(more) {
    for (const [name, content] of Object.entries(more)) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), content);
    }
  }

  write({ "package.json": '{ "type": "module" }', "nitro.config.ts": config(), ...files });
  mkdirSync(join(root, "node_modules"));
  for (const name of [framework, "zod", ...packages, ...(linked ? ["runners"] : ["zod-to-json-schema"])]) {
    const folder =
      name === framework || name === "runners" ? packageFolder(name) : join(REPOSITORY, "node_modules", name);
    symlinkSync(folder, join(root, "node_modules", name));
  }
  for (const [name, [folder, ...parts]] of linked ? [] : Object.entries(OWN_PACKAGES)) {
    for (const part of ["package.json", ...parts]) {
      cpSync(join(REPOSITORY, folder, part), join(root, "node_modules", name, part), { recursive: true });
    }
  }
  const { bin } = JSON.parse(readFileSync(join(packageFolder(framework), "package.json"), "utf8"));
  const cli = join(packageFolder(framework), bin.nitro);

  function start(args, cwd, env) {
    // Vitest's variables would put Nitro in a quiet test mode.
    const { NODE_ENV, TEST, VITEST, ...inherited } = process.env;
    const child = spawn(process.execPath, args, { cwd, env: { ...inherited, NO_COLOR: "1", ...env } });
    const run = { child, output: "", exited: once(child, "close") };
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (chunk) => {
        run.output += chunk;
      });
    }
    children.push(run);
    return run;
  }

  async function serve(args, cwd, env, base = "") {
    const { port, origin } = new URL(await closedAddress());
    const run = start(args, cwd, { PORT: port, HOST: "127.0.0.1", ...env });
    const server = client(origin + base, run);
    const isUp = async () => {
      const { status } = await server.send(`/api/${api}/spec.json`).catch(() => ({}));
      if (status !== 200) throw new Error(`The server answers ${status}:\n${run.output}`);
    };
    await vi.waitFor(isUp, { timeout: 90_000, interval: 200 });
    return server;
  }

  return {
    root,
    deployed: join(home, "deployed"),
    write,
    async build(...args) {
      const run = start([cli, "build", ...args], root);
      const [code] = await run.exited;
      return { code, output: run.output };
    },
    /** Builds, copies the output elsewhere and deletes the project. Gives what the build printed. */
    async deploy() {
      const { code, output } = await this.build();
      if (code !== 0) throw new Error(output);
      cpSync(join(root, ".output"), this.deployed, { recursive: true, verbatimSymlinks: true });
      rmSync(root, { recursive: true });
      return output;
    },
    serveDeployed(env, base) {
      return serve([join(this.deployed, "server/index.mjs")], home, env, base);
    },
    localToken: () => readFileSync(join(root, ".runners/token"), "utf8").trim(),
    serveDev: () => serve([cli, "dev", "--host", "127.0.0.1"], root),
    async close() {
      for (const { child } of children) child.kill("SIGKILL");
      await Promise.all(children.map(({ exited }) => exited));
      rmSync(home, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}

/** Uses `node:http`, because `fetch` cannot set `Host`. */
function client(url, run) {
  async function send(path, { body, ...options } = {}) {
    const outgoing = request(url + path, { method: body === undefined ? "GET" : "POST", ...options });
    const [response] = await once(outgoing.on("error", () => {}).end(body), "response");
    const text = Buffer.concat(await response.toArray()).toString();
    const isJson = response.headers["content-type"]?.includes("json");
    return { status: response.statusCode, body: isJson ? JSON.parse(text) : text };
  }
  return {
    url,
    send,
    output: () => run.output,
    stop: (signal = "SIGKILL") => run.child.kill(signal) && run.exited,
    info: async () => (await send("/api/runner/info")).body,
    execute: (body, { headers, signal } = {}) =>
      send("/api/runner/execute", {
        body: JSON.stringify(body),
        headers: { "content-type": "application/json", ...headers },
        signal,
      }),
  };
}
