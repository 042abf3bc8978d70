import { optionsJson } from "@runner-kit/internal/json";
import { callEngine } from "@runner-kit/internal/task";
import native from "@runner-kit/native";
import { rebuild } from "./rebuild-error.js";
import type { RunnerSelection } from "./types.js";

export type RunnersConfig = {
  /** Given to every runner as `input.url`. */
  url?: string;
  region?: string;
  /** Milliseconds for each runner. Default: 30000. */
  timeout?: number;
  /** Default: all that are discovered. */
  runners?: RunnerSelection[];
};

/** Returns its argument, or throws `RunnerConfigError`. */
export function defineConfig(config: RunnersConfig): RunnersConfig {
  callEngine(() => native.checkConfig(optionsJson(config)), rebuild);
  return config;
}
