import { optionsJson } from "@runner-kit/internal/json";
import { callEngine } from "@runner-kit/internal/task";
import native from "@runner-kit/native";
import type { MonitoringOptions } from "./orchestrator/monitoring.js";
import { rebuild } from "./rebuild-error.js";
import type { RunnerSelection } from "./types.js";

export type RunnersConfig = MonitoringOptions & {
  /** Given to every runner as `input.url`. */
  url?: string;
  region?: string;
  /** Milliseconds for each runner. Default: 30000. */
  timeout?: number;
  /** Default: all that are discovered. */
  runners?: RunnerSelection[];
  /** Each region's base URL, for `runners serve`. Default: `PLAYWRIGHT_RUNNERS`. */
  regions?: Record<string, string>;
};

/** Returns its argument, or throws `RunnerConfigError`. */
export function defineConfig(config: RunnersConfig): RunnersConfig {
  callEngine(() => native.checkConfig(optionsJson(config)), rebuild);
  return config;
}
