// Runners by name, with their schemas, as the engine reaches them.

import type { OpenCall } from "@runner-kit/internal/open-call";
import { type Issue, isSchema, parse, type Schema } from "@runner-kit/internal/schema";
import { messageOf } from "@runner-kit/internal/values";
import type native from "@runner-kit/native";
import type { Call, FoundRunner, Listing, Request } from "@runner-kit/native/types/runner";
import { invoke } from "./invoke.js";
import { lateEvidenceOf } from "./late-evidence.js";
import type { Runner, RunnerContext } from "./types.js";

export interface LoadedRunner {
  run: Runner;
  schema?: Schema;
  description?: string;
  /** Whether it gives a page a secret or a file. */
  isPrivate?: boolean;
  /** Whether its source names a secret's variable. */
  readsSecret?: boolean;
}

type Entry = Pick<Call, "index" | "input">;

export type LoadedRunners = Map<string, LoadedRunner>;

/** What the schemas made of one batch's inputs, by position. */
export type ParsedInputs = Map<number, unknown>;

/** Answers the engine's requests about a set of runners. Without `parsed`, an input is parsed again for its run. */
export interface Catalog {
  (request: Request, call: OpenCall, parsed?: ParsedInputs): unknown;
  /** Absent if the runners run in this process. */
  workers?: native.WorkerPool;
}

/** Pairs what discovery found in a file with that file's exports. */
export function runnersOf(found: FoundRunner[], exports: Record<string, unknown>): [string, LoadedRunner][] {
  return found.map(({ name, exportName, schemaExports, description, readsSecret }) => {
    const run = exports[exportName] as Runner;
    if (typeof run !== "function") throw new Error(`the export "${exportName}" is not a function once loaded`);
    return [name, { run, schema: schemaExports.map((key) => exports[key]).find(isSchema), description, readsSecret }];
  });
}

/** Runs them in this process. `load` is called on first use, and again for as long as it fails. */
export function localCatalog(load: () => LoadedRunners | Promise<LoadedRunners>): Catalog {
  let loaded: LoadedRunners | undefined;
  let loading: Promise<LoadedRunners> | undefined;
  async function loadThenAnswer(request: Request, call: OpenCall, parsed?: ParsedInputs): Promise<unknown> {
    loading ??= Promise.resolve(load());
    loaded = await loading.finally(() => {
      loading = undefined;
    });
    return answer(loaded, request, call, parsed);
  }
  return (request, call, parsed) =>
    loaded ? answer(loaded, request, call, parsed) : loadThenAnswer(request, call, parsed);
}

export function listingOf(runners: Pick<FoundRunner, "name" | "isPrivate" | "readsSecret">[]): Listing {
  const namesOf = (some: typeof runners): string[] => some.map(({ name }) => name);
  return {
    names: namesOf(runners),
    privateNames: namesOf(runners.filter((it) => it.isPrivate)),
    secretReaders: namesOf(runners.filter((it) => it.readsSecret)),
  };
}

function answer(runners: LoadedRunners, request: Request, open: OpenCall, parsed?: ParsedInputs): unknown {
  switch (request.ask) {
    case "listing":
      return listingOf([...runners].map(([name, runner]) => ({ ...runner, name })));
    case "inputSchemas":
      return inputSchemas(runners);
    case "validate": {
      const schema = runners.get(request.name)?.schema;
      return schema ? issuesOf(schema, request, parsed) : [];
    }
    case "prepare":
      return null;
    case "evidence":
      return lateEvidenceOf(request.id);
    case "run": {
      const { call } = request;
      return invoke(call, open, { run: (ctx) => runWith(runners.get(call.name), call, ctx, parsed) });
    }
  }
}

/** A transform that throws, as `new URL(text)` does, has met bad input. */
async function issuesOf(schema: Schema, { index, input }: Entry, parsed?: ParsedInputs): Promise<Issue[]> {
  try {
    const { value, issues } = await parse(schema, JSON.parse(input));
    parsed?.set(index, value);
    return issues ?? [];
  } catch (error) {
    return [{ path: [], message: messageOf(error), code: "custom" }];
  }
}

function runWith(
  runner: LoadedRunner | undefined,
  { index, input }: Entry,
  ctx: RunnerContext,
  parsed?: ParsedInputs,
): unknown {
  if (!runner) throw new Error("This runner no longer exists");
  const { run, schema } = runner;
  if (parsed?.has(index)) return run(ctx, parsed.get(index));
  const given = JSON.parse(input);
  if (!schema) return run(ctx, Object.keys(given).length ? given : undefined);
  return validateStandardSchema(schema, given).then((value) => run(ctx, value));
}

export async function validateStandardSchema<Output>(schema: Schema<Output>, value: unknown): Promise<Output> {
  const { value: parsed, issues } = await parse(schema, value);
  if (issues) throw new Error(`Validation failed: ${issues.map((issue) => issue.message).join(", ")}`);
  return parsed as Output;
}

async function inputSchemas(runners: LoadedRunners): Promise<Record<string, unknown>> {
  const { toJsonSchema } = await import("@runner-kit/internal/json-schema");
  const entries = [...runners].map(([name, { schema, description }]) => {
    try {
      const described = schema && toJsonSchema(schema);
      return [name, described && { description, ...described }];
    } catch {
      // The schema still validates; it only has no JSON form.
      return [name, undefined];
    }
  });
  return Object.fromEntries(entries);
}
