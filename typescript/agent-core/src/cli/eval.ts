import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { CLEAR_LINE, mark, statusLine } from "@runner-kit/internal/terminal";
import type { EvalCaseResult, EvalResult } from "@runner-kit/native/types/agent";
import { allAgents, oneAgent } from "./agent-files.js";
import type { ConfigFlags } from "./config-file.js";
import { oneLine, print, report, reported, reserveStdout } from "./output.js";
import { withProject } from "./project.js";

interface EvalFlags extends ConfigFlags {
  all?: boolean;
  threshold?: number;
  concurrency?: number;
  repeat?: number;
  json?: boolean;
  junit?: string;
}

const BAR_WIDTH = 24;

const percent = (share: number): string => `${Math.round(share * 100)}%`;

function showProgress(completed: number, total: number, name: string): void {
  const bar = "█".repeat(Math.floor((BAR_WIDTH * completed) / total)).padEnd(BAR_WIDTH, "░");
  process.stderr.write(CLEAR_LINE + statusLine(`${bar} ${completed}/${total} ${name}`));
}

function caseLines({ name, passed, score, passRate, assertions, output }: EvalCaseResult): string[] {
  const rate = typeof passRate === "number" ? `, pass rate ${percent(passRate)}` : "";
  return [
    `  ${mark(passed)} ${oneLine(name)} (score ${percent(score)}${rate})`,
    ...assertions.map((it) => `      ${mark(it.passed)} ${oneLine(it.reason ? `${it.type}: ${it.reason}` : it.type)}`),
    ...(passed || !output ? [] : [`      Output: ${oneLine(output)}`]),
  ];
}

function describe({ agentId, testCases, summary, duration }: EvalResult): string {
  const totals = `${summary.passed}/${summary.total} passed · score ${percent(summary.score)} · ${duration}ms`;
  return [oneLine(agentId), ...testCases.flatMap(caseLines), `${mark(!summary.failed)} ${totals}`, ""].join("\n");
}

/** Errors outside any case, as a suite of failed cases. */
function suiteOf(errors: string[]): EvalResult {
  const failed = { input: "", output: "", passed: false, score: 0 };
  return {
    agentId: "agent-runner",
    timestamp: new Date().toISOString(),
    duration: 0,
    testCases: errors.map((reason, index) => ({
      ...failed,
      name: `error_${index + 1}`,
      assertions: [{ type: "error", passed: false, score: 0, reason }],
    })),
    summary: { total: errors.length, passed: 0, failed: errors.length, score: 0 },
  };
}

export async function evaluate(agentId: string | undefined, flags: EvalFlags): Promise<void> {
  const results: EvalResult[] = [];
  await runSuites(agentId, flags, results).catch(report);
  if (flags.junit === undefined) return;
  // A command that failed must not leave a report with no failure in it.
  if (reported.length) results.push(suiteOf(reported));
  const { evalsAsJUnit } = await import("../eval.js");
  mkdirSync(dirname(flags.junit), { recursive: true });
  writeFileSync(flags.junit, evalsAsJUnit(results));
}

async function runSuites(agentId: string | undefined, flags: EvalFlags, results: EvalResult[]): Promise<void> {
  if ((agentId === undefined) === !flags.all) throw new Error("Give either an agent's id or --all");
  reserveStdout();
  await withProject(flags, async (project) => {
    const agents = agentId === undefined ? await allAgents(project) : [await oneAgent(project, agentId)];
    const tested = agents.filter((agent) => agent.eval?.testCases?.length);
    if (!tested.length)
      throw new Error(`${flags.all ? "No agent has" : `Agent "${agentId}" has no`} test cases. Add eval.testCases.`);

    const { concurrency, repeat, threshold: passThreshold } = flags;
    const onProgress = process.stderr.isTTY ? showProgress : undefined;
    for (const { id } of tested) {
      const result = await project.runner
        .eval(id, { concurrency, repeat, passThreshold, onProgress, signal: project.signal })
        .finally(() => onProgress && process.stderr.write(CLEAR_LINE));
      results.push(result);
      if (result.summary.failed) process.exitCode = 1;
      await print(`${flags.json ? JSON.stringify(result) : describe(result)}\n`);
    }
  });
}
