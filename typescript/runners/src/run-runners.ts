import { optionsJson } from "@runner-kit/internal/json";
import type { OpenCall } from "@runner-kit/internal/open-call";
import { runTask } from "@runner-kit/internal/task";
import native from "@runner-kit/native";
import type { Request } from "@runner-kit/native/types/runner";
import { invoke } from "./invoke.js";
import { lateEvidenceOf } from "./late-evidence.js";
import { withoutSecrets } from "./masking.js";
import { rebuild } from "./rebuild-error.js";
import type { Runner, RunRunnersOptions, RunRunnersResult } from "./types.js";

/** Runs functions one after another. Only invalid options reject: a runner's failure is its result. */
export async function runRunners<const TRunners extends readonly Runner[]>(
  options: RunRunnersOptions<TRunners>,
): Promise<RunRunnersResult<TRunners>> {
  const { runners: given, region, runId, timeout } = { ...options };
  const runners = Array.isArray(given) ? Array.from<Runner>(given) : undefined;
  const names = runners?.map((runner) => (typeof runner === "function" ? String(runner.name) : null));
  // Details stay here, by reference, and the engine is told only that there are some.
  const details: unknown[] = [];
  const closing: Promise<void>[] = [];

  const answer = (request: Request, open: OpenCall): unknown => {
    if (request.ask === "evidence") return lateEvidenceOf(request.id);
    if (request.ask !== "run") return null;
    const runner = runners?.[request.call.index];
    return invoke(request.call, open, {
      run: (ctx) => runner?.(ctx),
      encode: (value, scope) => {
        details[request.call.index] = withoutSecrets(value, scope);
        return "[]";
      },
      onAbort: (closed) => closing.push(closed),
    });
  };
  const report = await runTask(
    (tasks) => native.runFunctions(tasks, optionsJson({ runners: names ?? String(given), region, runId, timeout })),
    { answer, rebuild },
  );
  await Promise.all(closing);
  for (const [index, result] of report.results.entries()) if ("details" in result) result.details = details[index];
  return report as RunRunnersResult<TRunners>;
}
