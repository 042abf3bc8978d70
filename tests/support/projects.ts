// Users' projects in temporary folders, and real Node.js processes inside them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { tempFolder } from "./folders.ts";

const NODE_MODULES = fileURLToPath(new URL("../../node_modules", import.meta.url));
const RUNNERS_BIN = fileURLToPath(new URL("../../typescript/runners/bin/runners.cjs", import.meta.url));

/** Lets programs in `folder` import every installed package by name. */
export function linkPackages(folder) {
  symlinkSync(NODE_MODULES, join(folder, "node_modules"), "junction");
  return folder;
}

export function project(files = {}) {
  return linkPackages(tempFolder({ "package.json": `{ "type": "module" }`, ...files }));
}

/**
 * Starts Node.js, through the `wrapper` command if there is one. `output` grows as it prints. It is stopped, if need
 * be, when the current test ends.
 */
export function startNode(cwd, args, env = {}, wrapper = []) {
  const [program, ...rest] = [...wrapper, process.execPath, ...args];
  const child = spawn(program, rest, {
    cwd,
    env: { ...process.env, NO_COLOR: undefined, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (chunk) => {
      output[stream] += chunk;
    });
  }
  const exited = once(child, "close").then(([code, signal]) => ({ code, signal, ...output }));
  onTestFinished(async () => {
    child.kill("SIGTERM");
    const lastResort = setTimeout(() => child.kill("SIGKILL"), 5000);
    await exited;
    clearTimeout(lastResort);
  });
  return { child, output, exited };
}

/** Runs a module that must end by itself with status 0, and gives its stdout. */
export async function runScript(cwd, source, env) {
  const { code, stdout, stderr } = await startNode(cwd, ["--input-type=module", "-e", source], env).exited;
  expect(code, stderr).toBe(0);
  return stdout;
}

/** The first URL that a started server prints. */
export async function printedUrl({ output }) {
  const URL_PATTERN = /http:\/\/[\w.]+:\d+/;
  await expect.poll(() => (URL_PATTERN.test(output.stdout) ? "listening" : output.stderr)).toBe("listening");
  return output.stdout.match(URL_PATTERN)[0];
}

export const startCli = (cwd, args, env) => startNode(cwd, [RUNNERS_BIN, ...args], env);
export const cli = (cwd, args, env) => startCli(cwd, args, env).exited;

/** Runs `runners run --json` and gives its document, with the exit status and stderr. */
export async function runJson(cwd, args = [], env = {}) {
  const { code, stdout, stderr } = await cli(cwd, ["run", "--json", ...args], env);
  expect([0, 1], stderr).toContain(code);
  return { ...JSON.parse(stdout), code, stderr };
}
