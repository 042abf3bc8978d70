// `runners run --remote`.
import { toJson } from "@runner-kit/internal/json";
import { reportBreakdown, writeReports } from "@runner-kit/internal/reporters";
import { runTask } from "@runner-kit/internal/task";
import { columns, paint, plain } from "@runner-kit/internal/terminal";
import native from "@runner-kit/native";
import type { Grid, RemoteProgress } from "@runner-kit/native/types/orchestrator";
import type { RunnerResult } from "@runner-kit/native/types/runner";
import { rebuild } from "../rebuild-error.js";
import { explain, statusOf } from "./exit.js";
import { bareDetails, healNote, showStatus, summaryLine } from "./printer.js";
import type { OpenProject } from "./project.js";
import type { RunFlags } from "./run-flags.js";

/** Rows of one runner are told apart by their addresses. */
function namedRows({ rows }: Grid): [string, RunnerResult[]][] {
  const repeats = (name: string): boolean => rows.filter(([{ runner }]) => runner === name).length > 1;
  return rows.map(([{ runner, url }, results]) => [url && repeats(runner) ? `${runner} ${url}` : runner, results]);
}

function table(grid: Grid): string {
  const [{ regions }, rows] = [grid, namedRows(grid)];
  const cell = (result: RunnerResult): string =>
    `${result.status === "pass" ? "✓" : "✗"} ${result.status} ${result.durationMs}ms${healNote(result)}`;
  const heading = ["Runner", ...(regions.length ? regions : ["Result"])];
  const lines = [heading, ...rows.map(([name, results]) => [name, ...results.map(cell)])].map((line) =>
    line.map(plain),
  );
  const style = (text: string): "green" | "red" | "bold" =>
    text.startsWith("✓") ? "green" : text.startsWith("✗") ? "red" : "bold";
  return columns(lines, (text) => paint(process.stdout, style(text), text));
}

function errorLines(grid: Grid): string[] {
  const [{ regions }, rows] = [grid, namedRows(grid)];
  return rows.flatMap(([name, results]) =>
    results.flatMap((result, column) => {
      const reason = result.errorMessage || bareDetails(result);
      const region = regions[column] ? ` in ${regions[column]}` : "";
      const place = result.location ? ` (at ${result.location})` : "";
      return reason ? plain(`${name}${region}: ${reason}${place}\n`) : [];
    }),
  );
}

/** Gives the exit status. */
export async function runRemotely(
  project: OpenProject,
  url: string,
  names: string[],
  flags: RunFlags,
  signal: AbortSignal,
): Promise<number> {
  const remote = toJson({ remote: url, concurrency: flags.workers, token: process.env.RUNNERS_TOKEN });
  let hasStarted = false;
  function notice({ runId, endedJobs, totalJobs }: RemoteProgress): void {
    if (!hasStarted) process.stderr.write(`Submitted ${plain(runId)}\n`);
    hasStarted = true;
    showStatus(`… ${endedJobs} of ${totalJobs} jobs have ended`);
  }
  let grid: Grid;
  try {
    grid = await runTask((tasks) => native.runRemotely(tasks, project.config, toJson({ ...flags, names }), remote), {
      answer: project.catalog,
      notice,
      rebuild,
      signal,
    }).finally(() => showStatus(""));
  } catch (error) {
    if (!hasStarted || signal.aborted) throw error;
    process.stderr.write(`error: ${plain(explain(error))}\n`);
    reportBreakdown(flags.reporter, "Runners", explain(error));
    return 1;
  }

  const results = grid.rows.flatMap(([, row]) =>
    row.map((result, column) => ({ ...result, region: grid.regions[column] })),
  );
  const sections = [table(grid), errorLines(grid).join(""), summaryLine(results)];
  process.stdout.write(
    flags.json ? `${JSON.stringify({ runId: grid.runId, results }, null, 2)}\n` : sections.filter(Boolean).join("\n"),
  );
  const subjects = grid.rows.flatMap(([subject, row]) => row.map(() => subject));
  const cases = results.map((result, index) => ({ ...result, subject: subjects[index] }));
  if (!writeReports(flags.reporter, `Run ${grid.runId}`, cases)) return 2;
  return statusOf(results, flags);
}
