// The runners of a map or module namespace that a program hands over.
import { fromJson, toJson } from "@runner-kit/internal/json";
import { isSchema } from "@runner-kit/internal/schema";
import native from "@runner-kit/native";
import type { Info, InfoOptions } from "@runner-kit/native/types/runner";
import { RunnerConfigError } from "./errors.js";
import type { Runner } from "./types.js";

/** Entries that are not functions are ignored, so that `import * as runners` will do. */
export type RunnerMap =
  Readonly<Record<string, Runner | NonNullable<unknown> | null | undefined>> | ReadonlyMap<string, Runner>;

export type RunnerInfo = Info;

export function entriesOf(runners: RunnerMap): Map<string, unknown> {
  if (typeof runners !== "object" || runners === null || Array.isArray(runners))
    throw new RunnerConfigError("`runners` must be an object that maps names to functions");
  return new Map(runners instanceof Map ? runners : Object.entries(runners));
}

/** Some validators are functions too. */
export function isRunnerEntry(entry: [string, unknown]): entry is [string, Runner] {
  return typeof entry[1] === "function" && !isSchema(entry[1]);
}

export function getRunnerInfo(runners: RunnerMap, options: InfoOptions = {}): RunnerInfo {
  const names = [...entriesOf(runners)].filter(isRunnerEntry).map(([name]) => name);
  return fromJson(native.runnerInfo(names, toJson(options)));
}
