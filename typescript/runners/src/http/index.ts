import { isSchema } from "@runner-kit/internal/schema";
import { type LoadedRunners, localCatalog } from "../catalog.js";
import { discovered } from "../discover-runners.js";
import { discoveryError, scanSources } from "../discovery.js";
import { loadRunners } from "../load.js";
import { entriesOf, isRunnerEntry, type RunnerMap } from "../runner-map.js";
import type { RunnerSchemaInfo, RunnerSelection } from "../types.js";
import { type ServeOptions, serveCatalog } from "./handler.js";

export type { Runner, RunnerContext, RunnerResult, RunRunnersOptions, RunRunnersResult, RunStatus } from "../types.js";
export { toNodeListener } from "./node-listener.js";

export type CreateHttpRunnerOptions = Omit<ServeOptions, "localToken"> & {
  runners: RunnerMap;
  /** Wins over every other source of schemas. */
  schemas?: ReadonlyMap<string, RunnerSchemaInfo>;
  /** Where to look for the sources of runners that have no schema otherwise. Default: the discovery globs. */
  schemaPattern?: string | string[];
};

/** The body of `POST /api/runner/execute`. */
export type HttpRunnerRequest = {
  runners: RunnerSelection[];
  url?: string;
  input?: Record<string, unknown>;
  runId?: string;
  region?: string;
  timeout?: number;
  publicOnly?: boolean;
};

/** A Fetch handler for `/api/runner/*`. It never rejects. */
export function createHttpRunner(options: CreateHttpRunnerOptions): (request: Request) => Promise<Response> {
  const { runners, schemas, schemaPattern: patterns, ...serving } = { ...options };
  const entries = entriesOf(runners);
  const root = process.cwd();
  const loaded: LoadedRunners = new Map();
  const unsourced = new Set<string>();
  for (const [name, run] of [...entries].filter(isRunnerEntry)) {
    const known = [schemas?.get(name), discovered.get(run)];
    const siblings = [entries.get(`${name}InputSchema`), entries.get(`${name}Schema`)];
    const schema = [...known.map((info) => info?.schema), ...siblings].find(isSchema);
    const description = known.find((info) => info?.description)?.description;
    const { isPrivate, readsSecret = String(run).includes("ST4CK_SECRET_") } = discovered.get(run) ?? {};
    loaded.set(name, { run, schema, description, isPrivate, readsSecret });
    if (!schema && !discovered.has(run)) unsourced.add(name);
  }

  async function addSchemasFromSources(): Promise<LoadedRunners> {
    if (!unsourced.size) return loaded;
    const { files, errors } = await scanSources({ root, patterns, names: [...unsourced] });
    // Running on without a schema that may exist would skip its validation.
    if (errors.length) throw discoveryError(errors);
    for (const [name, { schema, description }] of await loadRunners(files)) {
      const runner = loaded.get(name);
      if (runner) Object.assign(runner, { schema, description: runner.description ?? description });
    }
    return loaded;
  }
  return serveCatalog(localCatalog(addSchemasFromSources), serving);
}

/** Another name for `createHttpRunner`. */
export const createOrpcRunnerHandler: typeof createHttpRunner = createHttpRunner;
