import { resolve } from "node:path";
import { type JsonString, optionsJson } from "@runner-kit/internal/json";
import { callEngine, holdProcess, runTask, sharedTasks, wake } from "@runner-kit/internal/task";
import native from "@runner-kit/native";
import type { OrchestratorOptions as EngineOptions, OrchestratorNotice } from "@runner-kit/native/types/orchestrator";
import type { Catalog } from "../catalog.js";
import { RunnerConfigError } from "../errors.js";
import { type AccessOptions, accessOptions } from "../http/access.js";
import { type FetchHandler, fetchHandler } from "../http/fetch.js";
import { rebuild } from "../rebuild-error.js";
import type { MonitoringOptions } from "./monitoring.js";

export type OrchestratorOptions = AccessOptions &
  MonitoringOptions & {
    /** Each region's base URL, such as `https://eu.example.com/api/runner`. Default: `PLAYWRIGHT_RUNNERS`. */
    runners?: Record<string, string>;
    /** Sent to regions. Default: `RUNNERS_TOKEN`. */
    runnerToken?: string;
    /** In this process, over all regions. Default: only the limit of each region, and that of local jobs. */
    maxConcurrentJobs?: number;
    /** In flight from this process. Default: 4. */
    maxJobsPerRegion?: number;
    /** A SQLite file, `:memory:` or a `postgres://` URL. Default: `RUNNERS_STORE`, else `.runners/orchestrator.db`. */
    store?: string;
    hasProbes?: boolean;
    /** For monitors that give none. */
    url?: string;
    timeout?: number;
  };

export type OrchestratorService = FetchHandler & {
  /** Rejects if the store cannot be opened, or a local monitor has no runner. */
  ready(): Promise<void>;
  noteOwnUrl(url: string): void;
  close(): Promise<void>;
};

export function storeOf(given: string | undefined): { store: string; ownsFolder: boolean } {
  const store = given || process.env.RUNNERS_STORE;
  return { store: store || resolve(".runners/orchestrator.db"), ownsFolder: !store };
}

export function engineOptions(options: OrchestratorOptions): JsonString<EngineOptions> {
  return optionsJson({
    ...options,
    ...accessOptions(options),
    runnerToken: options.runnerToken ?? process.env.RUNNERS_TOKEN,
    publicUrl: options.publicUrl ?? (process.env.RUNNERS_PUBLIC_URL || undefined),
    regionsVariable: process.env.PLAYWRIGHT_RUNNERS,
    ...storeOf(options.store),
  });
}

export function serveOrchestrator(catalog: Catalog, options: OrchestratorOptions): OrchestratorService {
  const settings = engineOptions(options);
  const api = callEngine(() => new native.OrchestratorApi(sharedTasks(), settings, catalog.workers), rebuild);

  let release: (() => void) | undefined;
  function notice(told: OrchestratorNotice): void {
    if ("warning" in told) console.warn(told.warning);
    else {
      release?.();
      release = told.busy ? holdProcess() : undefined;
    }
  }
  const working = runTask(() => api.task, {
    answer: catalog,
    notice,
    isBackground: true,
  })
    .catch((error: unknown) => console.error(error))
    .finally(() => notice({ busy: false }));
  if (options.monitors?.length) void working.finally(holdProcess());

  const handle: native.RunnerApi["handle"] = (...request) => api.handle(...request, process.env.PLAYWRIGHT_RUNNERS);
  const answer = fetchHandler({ maxBodyBytes: api.maxBodyBytes, handle }, catalog);
  // A script must learn that it has become busy before its request stops holding it.
  const handler: FetchHandler = (request, connection) => answer(request, connection).finally(() => wake(api.task));
  return Object.assign(handler, {
    ready: (): Promise<void> => runTask((tasks) => api.ready(tasks), { rebuild }),
    noteOwnUrl: (url: string): void => api.noteOwnUrl(url),
    close(): Promise<void> {
      api.close();
      return working.finally(holdProcess());
    },
  });
}

/** For a server that cannot wait for `ready`. It goes on, and a monitor with no runner alerts as an error. */
export function warnOfBadMonitors(service: OrchestratorService, { monitors }: MonitoringOptions): OrchestratorService {
  if (monitors?.length)
    service.ready().catch((error: unknown) => error instanceof RunnerConfigError && console.warn(error.message));
  return service;
}
