import { runTask } from "@runner-kit/bridge/task";
import native from "@runner-kit/native";
import type { RunnerError as Failure, Flags, Progress, Report, Request } from "@runner-kit/native/types/runner";
import { NoRunnersFoundError } from "../errors.js";
import { rebuild } from "../rebuild-error.js";
import { exitOnSignals } from "./exit.js";
import { openProject } from "./pool.js";
import { Printer } from "./printer.js";

type RunFlags = Omit<Flags, "names"> & { config?: string; json?: boolean };

/** Gives the exit status. */
export async function run(names: string[], flags: RunFlags): Promise<number> {
  const signal = exitOnSignals();
  // A worker that is being stopped must not hold up its successor.
  const { files, patterns, config, catalog } = await openProject(flags.config, Number.POSITIVE_INFINITY);
  if (!files.length) throw new NoRunnersFoundError(patterns);
  const printer = new Printer(flags.json ?? false);
  const report = await runTask<Report, Request, Progress, Failure>(
    (tasks) => native.runCommand(tasks, config, JSON.stringify({ ...flags, names })),
    { answer: catalog, notice: (progress) => printer.show(progress), rebuild, signal },
  );
  printer.finish(report);
  return report.results.every(({ status }) => status === "pass") ? 0 : 1;
}
