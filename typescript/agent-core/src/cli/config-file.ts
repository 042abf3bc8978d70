import { existsSync } from "node:fs";
import { resolve } from "node:path";

export const CONFIG_NAME = "agent-runner.config.ts";

export interface ConfigFlags {
  config?: string;
}

export function findConfig({ config }: ConfigFlags = {}): string | undefined {
  if (config === undefined)
    return ["ts", "mts", "js", "mjs"].map((ending) => resolve(`agent-runner.config.${ending}`)).find(existsSync);
  if (existsSync(config)) return resolve(config);
  throw new Error(`The config file ${resolve(config)} was not found`);
}
