import type { EvalResult } from "@runner-kit/native/types/agent";
import { type EvalOptions, evaluate, type Invoke } from "./eval.js";
import { modelObjectsIn } from "./models.js";
import { partsOf, Runner } from "./runner.js";
import type { AgentDefinition, ModelProvider } from "./types.js";

export interface EvalRunOptions extends EvalOptions {
  invoke: Invoke;
  /** The judge of `llm-rubric` and `semantic-similar`. */
  modelProvider?: ModelProvider;
}

/** Evaluates an agent that `options.invoke` runs, with no runner. */
export async function runEval(agent: AgentDefinition, options: EvalRunOptions): Promise<EvalResult> {
  const modelProvider = options?.modelProvider;
  const hasJudge = modelProvider !== undefined || modelObjectsIn({ eval: agent?.eval }).length > 0;
  return evaluate(partsOf(new Runner({ modelProvider })), agent, { ...options, hasJudge });
}
