import { optionsJson } from "@runner-kit/internal/json";
import { callEngine } from "@runner-kit/internal/task";
import native from "@runner-kit/native";
import type { Catalog } from "../catalog.js";
import { rebuild } from "../rebuild-error.js";
import { type AccessOptions, accessOptions } from "./access.js";
import { type FetchHandler, fetchHandler } from "./fetch.js";

export type ServeOptions = AccessOptions & {
  /** Outranks a request's region. */
  region?: string;
  /** Milliseconds for each runner. Default: 30000. */
  timeout?: number;
  /** The most that a request may choose as its timeout. Default: 300000. */
  maxTimeout?: number;
  /** Requests that execute at once. Default: twice the cores. */
  maxConcurrency?: number;
};

export function serveCatalog(catalog: Catalog, options: ServeOptions): FetchHandler {
  const settings = optionsJson({ ...options, ...accessOptions(options) });
  const api = callEngine(() => new native.RunnerApi(settings, catalog.workers), rebuild);
  return fetchHandler(api, catalog);
}
