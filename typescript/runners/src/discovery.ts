// Asks the engine where the runners are. Nothing is executed.

import { optionsJson } from "@runner-kit/internal/json";
import { runTask } from "@runner-kit/internal/task";
import native from "@runner-kit/native";
import type { Discovery, Problem, Search } from "@runner-kit/native/types/runner";
import { RunnerDiscoveryError } from "./errors.js";
import { rebuild } from "./rebuild-error.js";

export interface SearchOptions {
  root?: string;
  patterns?: string | string[];
  requireDirective?: boolean;
  /** Finds only the declared schemas of these functions, directive or not. */
  names?: string[];
}

/** Problems are listed in the result. */
export function scanSources({ root, patterns, requireDirective = true, names }: SearchOptions): Promise<Discovery> {
  const search: Search = {
    root: root ?? process.cwd(),
    patterns: patterns === undefined ? undefined : [patterns].flat(),
    requireDirective,
    names,
  };
  return runTask((tasks) => native.discover(tasks, optionsJson(search)), { rebuild });
}

export function discoveryError(problems: Problem[]): RunnerDiscoveryError {
  const errorOf = ({ line, message }: Problem): Error => new Error(line ? `line ${line}: ${message}` : message);
  return new RunnerDiscoveryError(problems.map((problem) => ({ file: problem.file, error: errorOf(problem) })));
}

/** Prints the warnings, and throws `RunnerDiscoveryError` for the errors. */
export async function findRunnerFiles(options: SearchOptions): Promise<Pick<Discovery, "files" | "patterns">> {
  const { files, patterns, warnings, errors } = await scanSources(options);
  for (const { file, line, message } of warnings) console.warn(`warning: ${file}:${line}: ${message}`);
  if (errors.length) throw discoveryError(errors);
  return { files, patterns };
}
