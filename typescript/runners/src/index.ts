export type { StandardSchemaV1 } from "@runner-kit/internal/schema";
export { validateStandardSchema } from "./catalog.js";
export { defineConfig, type RunnersConfig } from "./config.js";
export { discoverRunnerSchemas, discoverRunners } from "./discover-runners.js";
export * from "./errors.js";
export { runRunners } from "./run-runners.js";
export { getRunnerInfo, type RunnerInfo } from "./runner-map.js";
export type {
  Runner,
  RunnerContext,
  RunnerResult,
  RunnerSchemaInfo,
  RunRunnersOptions,
  RunRunnersResult,
  RunStatus,
} from "./types.js";
