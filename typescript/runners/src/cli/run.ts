import { type Reporter, reportBreakdown, writeReports } from "@runner-kit/internal/reporters";
import { runTask } from "@runner-kit/internal/task";
import native from "@runner-kit/native";
import type { RunnerError as Failure, Flags, Progress, Report, Request } from "@runner-kit/native/types/runner";
import { NoRunnersFoundError } from "../errors.js";
import { rebuild } from "../rebuild-error.js";
import { exitOnSignals, explain, statusOf } from "./exit.js";
import { openProject } from "./pool.js";
import { Printer } from "./printer.js";
import { runRemotely } from "./remote.js";

export type RunFlags = Omit<Flags, "names" | "workers"> & {
  workers?: number;
  config?: string;
  json?: boolean;
  exit: boolean;
  remote?: string;
  reporter?: Reporter[];
};

/** Gives the exit status. */
export async function run(names: string[], flags: RunFlags): Promise<number> {
  const signal = exitOnSignals();
  try {
    return await runAndReport(names, flags, signal);
  } catch (error) {
    reportBreakdown(flags.reporter, "Runners", signal.aborted ? "The run was interrupted" : explain(error));
    throw error;
  }
}

async function runAndReport(names: string[], flags: RunFlags, signal: AbortSignal): Promise<number> {
  // A worker that is being stopped must not hold up its successor.
  const project = await openProject(flags.config, Number.POSITIVE_INFINITY);
  const { files, patterns, config, catalog } = project;
  // An orchestrator may know runners that are not here.
  const namesOthers = flags.remote !== undefined && (names.length || JSON.parse(config).runners?.length);
  if (!files.length && !namesOthers) throw new NoRunnersFoundError(patterns);
  if (flags.remote !== undefined) return runRemotely(project, names, flags, signal);
  const printer = new Printer(flags.json ?? false);
  const report = await runTask<Report, Request, Progress, Failure>(
    (tasks) => native.runCommand(tasks, config, JSON.stringify({ ...flags, names, workers: flags.workers ?? 1 })),
    { answer: catalog, notice: (progress) => printer.show(progress), rebuild, signal },
  );
  printer.finish(report);
  if (!writeReports(flags.reporter, "Runners", report.results)) return 2;
  return statusOf(report.results, flags);
}
