import { fromJson, toJson } from "@runner-kit/internal/json";
import { reportBreakdown, reportersOf, writeReports } from "@runner-kit/internal/reporters";
import { runTask } from "@runner-kit/internal/task";
import native from "@runner-kit/native";
import type { Progress, Subject } from "@runner-kit/native/types/runner";
import { NoRunnersFoundError } from "../errors.js";
import { rebuild } from "../rebuild-error.js";
import { exitOnSignals, explain, statusOf } from "./exit.js";
import { Printer } from "./printer.js";
import { openProject } from "./project.js";
import { runRemotely } from "./remote.js";
import type { RunFlags } from "./run-flags.js";

/** Gives the exit status. */
export async function run(names: string[], given: RunFlags): Promise<number> {
  const flags = given.json ? given : { ...given, reporter: reportersOf(given) };
  const signal = exitOnSignals();
  try {
    return await runAndReport(names, flags, signal);
  } catch (error) {
    reportBreakdown(flags.reporter, "Runners", signal.aborted ? "The run was interrupted" : explain(error));
    throw error;
  }
}

async function runAndReport(names: string[], flags: RunFlags, signal: AbortSignal): Promise<number> {
  const project = await openProject(flags.config);
  const { files, patterns, config, catalog } = project;
  // An orchestrator may know runners that are not here.
  const namesOthers = flags.remote !== undefined && (names.length || fromJson(config).runners?.length);
  if (!files.length && !namesOthers) throw new NoRunnersFoundError(patterns);
  if (flags.remote !== undefined) return runRemotely(project, flags.remote, names, flags, signal);
  const recorded = files.flatMap((file) => (file.recording ? file.runners.map(({ name }) => name) : []));
  const printer = new Printer(flags.json ?? false);
  const subjects: Subject[] = [];
  function notice(progress: Progress): void {
    if (progress.event === "started") subjects[progress.index] = progress.subject;
    printer.show(progress);
  }
  const report = await runTask(
    (tasks) => native.runCommand(tasks, config, toJson({ ...flags, names, recorded }), catalog.workers),
    { answer: catalog, notice, rebuild, signal },
  );
  printer.finish(report);
  const cases = report.results.map((result, index) => ({ ...result, subject: subjects[index] }));
  if (!writeReports(flags.reporter, "Runners", cases)) return 2;
  return statusOf(report.results, flags);
}
