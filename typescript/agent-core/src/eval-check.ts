import type { EvalResult } from "@runner-kit/native/types/agent";
import type { EvalOptions } from "./eval.js";
import type { Runner } from "./runner.js";

export interface EvalCheckResult {
  name: string;
  status: "pass" | "fail";
  errorMessage?: string;
  details: { [Key in keyof EvalResult]: EvalResult[Key] };
}

/** An agent's evals as the result of a `runners` check. The check's context serves as `options`, for its signal. */
export async function evalCheck(runner: Runner, agentId: string, options?: EvalOptions): Promise<EvalCheckResult> {
  const details = await runner.eval(agentId, options);
  const failed = details.testCases.filter(({ passed }) => !passed).map(({ name }) => name);
  const name = `${agentId} evals`;
  if (details.testCases.length && !failed.length) return { name, status: "pass", details };
  const errorMessage = failed.length ? `These cases failed: ${failed.join(", ")}` : "The agent has no test cases";
  return { name, status: "fail", errorMessage, details };
}
