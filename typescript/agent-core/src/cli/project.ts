// Loads a project's runner for the length of a command.
import { readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { createLoader, type Exports } from "@runner-kit/internal/modules";
import { messageOf } from "@runner-kit/internal/values";
import { parse } from "dotenv";
import type { Runner } from "../runner.js";
import { CONFIG_NAME, type ConfigFlags, findConfig } from "./config-file.js";
import { standIns } from "./packages.js";

export interface Project {
  runner: Runner;
  /** The copy of this package that the config imports. */
  core: typeof import("../index.js");
  root: string;
  /** Aborts on the first Ctrl-C or SIGTERM. */
  signal: AbortSignal;
}

function readEnvFile(): void {
  if (!statSync(".env", { throwIfNoEntry: false })?.isFile()) return;
  // TextDecoder drops a BOM.
  const text = new TextDecoder().decode(readFileSync(".env"));
  for (const [name, value] of Object.entries(parse(text))) process.env[name] ??= value;
}

/** By shape, since the config may import another copy of this package. */
function isRunner(value: unknown): value is Runner {
  return ["invoke", "stream", "listAgents", "shutdown"].every((name) => typeof Object(value)[name] === "function");
}

async function loadRunner(file: string, load: (file: string) => Promise<Exports>): Promise<Runner> {
  const exports = await load(file).catch((error: unknown) => {
    throw new Error(`${file} could not be loaded: ${messageOf(error)}`);
  });
  if (isRunner(exports.default)) return exports.default;
  throw new Error(`${file} must have a Runner as its default export: export default createRunner({ ... })`);
}

export async function withProject(
  flags: ConfigFlags & { allowsNoConfig?: boolean },
  work: (project: Project) => Promise<unknown>,
): Promise<void> {
  const file = findConfig(flags);
  if (!file && !flags.allowsNoConfig)
    throw new Error(`No ${CONFIG_NAME} was found in ${process.cwd()}. Run "agent-runner init", or pass --config.`);
  readEnvFile();
  const root = file ? dirname(file) : process.cwd();
  const load = createLoader(root, undefined, standIns(root));
  const core = (await load("@agent-runner/core")) as Project["core"];
  const runner = file ? await loadRunner(file, load) : core.createRunner();
  const stop = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => stop.abort());
  try {
    await work({ runner, core, root, signal: stop.signal });
  } finally {
    await runner.shutdown();
  }
}
