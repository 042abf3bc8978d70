import type * as wire from "@runner-kit/native/types/orchestrator";
import { localCatalog } from "../catalog.js";
import { findRunnerFiles } from "../discovery.js";
import { loadRunners } from "../load.js";
import type { RunnerResult } from "../types.js";
import { type OrchestratorOptions as ServiceOptions, serveOrchestrator, warnOfBadMonitors } from "./handler.js";

export type { MonitorHistory, MonitorList, MonitorView } from "@runner-kit/native/types/orchestrator";
export type { Alert, AlertConfig, MonitorConfig } from "./monitoring.js";

/** In JSON, a date is an ISO 8601 string. */
type WithDates<T> = { [Key in keyof T]: Key extends `${string}At` ? Date : T[Key] };

export type JobState = wire.JobState;
export type RunMode = "local" | "remote";
export type RunnerConfig = { name: string; region?: string; input?: Record<string, unknown> };

export type RunRequest = {
  runners: RunnerConfig[];
  mode: RunMode;
  /** How many of the run's jobs are active at once. Default: all. */
  concurrency?: number;
  /** Milliseconds for the whole run, from submission. */
  timeout?: number;
  tags?: string[];
  runId?: string;
  publicOnly?: boolean;
  /** Further tries of a runner after a failure or an error. */
  retries?: number;
  /** Milliseconds for each try of a runner. */
  runnerTimeout?: number;
  trace?: boolean;
};

export type Job = { jobId: string; runId: string; runners: RunnerConfig[]; region?: string; timeout?: number };
export type JobResult = Omit<WithDates<wire.JobResult>, "results"> & { results: RunnerResult[] };
export type RunStatus = WithDates<wire.RunStatus>;
export type RunSummary = Omit<WithDates<wire.RunSummary>, "jobs"> & { jobs: JobResult[] };

export type OrchestratorOptions = Omit<ServiceOptions, "localToken" | "hasProbes" | "url" | "timeout"> & {
  /** Where local mode finds runners. Default: the discovery globs. */
  pattern?: string | string[];
};

export interface OrchestratorHandler {
  (request: Request): Promise<Response>;
  /** Lets active jobs finish, and leaves the others in the store. */
  close(): Promise<void>;
}

/** A Fetch handler for `/api/orchestrator`. It starts work at once on what its store holds. */
export function createOrchestratorHandler(options: OrchestratorOptions = {}): OrchestratorHandler {
  const { pattern: patterns, ...service } = options;
  const root = process.cwd();
  const catalog = localCatalog(async () => loadRunners((await findRunnerFiles({ root, patterns })).files));
  return warnOfBadMonitors(serveOrchestrator(catalog, service), service);
}
