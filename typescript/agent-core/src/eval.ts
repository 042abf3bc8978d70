import native from "@runner-kit/native";
import type { AssertionResult, EvalResult, EvalTestCase, InvokeResult, Request } from "@runner-kit/native/types/agent";
import { Caller, type Parts } from "./caller.js";
import { definitionJson } from "./definition-json.js";
import { argumentJson } from "./engine.js";
import { AgentRunnerError, ValidationError } from "./errors.js";
import { keyChecker } from "./keys.js";
import type { AgentDefinition, InvokeOptions } from "./types.js";

type PluginResult = Omit<AssertionResult, "type"> & { type?: string };

// biome-ignore lint/suspicious/noExplicitAny: a plugin reads its own settings without a cast
export type CustomAssertionFn = (output: string, input: string, value: any) => PluginResult | Promise<PluginResult>;

export interface EvalOptions extends Pick<InvokeOptions, "toolContext" | "approveToolCall"> {
  /** Replace the agent's own. */
  testCases?: EvalTestCase[];
  signal?: AbortSignal;
  /** Called before each run of a case with its position from 0, and at the end with `(total, total, "done")`. */
  onProgress?(completed: number, total: number, name: string): void;
  customAssertions?: Record<string, CustomAssertionFn>;
  /** Cases at a time. Default: 1. */
  concurrency?: number;
  /** Runs of each case, all of which must pass. Default: 1. */
  repeat?: number;
  /** Overrides the agent's own. */
  passThreshold?: number;
}

export type Invoke = (
  agentId: string,
  input: string,
  options: InvokeOptions,
) => Promise<Pick<InvokeResult, "output"> & Partial<InvokeResult>>;

type Evaluation = EvalOptions & { invoke: Invoke; hasJudge: boolean };

const checkOptionKeys = keyChecker<Omit<Evaluation, "hasJudge"> & { modelProvider: unknown }>("the options", {
  testCases: true,
  signal: true,
  onProgress: true,
  customAssertions: true,
  concurrency: true,
  repeat: true,
  passThreshold: true,
  toolContext: true,
  approveToolCall: true,
  invoke: true,
  modelProvider: true,
});

export async function evaluate(parts: Parts, agent: AgentDefinition, options: Evaluation): Promise<EvalResult> {
  checkOptionKeys(options);
  const { toolContext, approveToolCall } = options;
  const { signal, testCases, concurrency, repeat, passThreshold, hasJudge, customAssertions: plugins = {} } = options;
  if (typeof options.invoke !== "function") throw new ValidationError("An eval requires an 'invoke' function");
  const { id, model, eval: config } = { ...agent };
  const suite = definitionJson(
    { id, model, eval: config, testCases, concurrency, repeat, passThreshold, hasJudge },
    "The test cases",
  );

  async function answer(request: Request): Promise<unknown> {
    if (request.ask === "evalInvoke") {
      const given = {
        ...(request.context !== null && { extraContext: request.context }),
        ...(signal && { signal }),
        ...(toolContext && { toolContext }),
        ...(approveToolCall && { approveToolCall }),
      };
      try {
        const { output, toolCalls, cost } = await options.invoke(id, request.input, given);
        // What a tool returned need not be JSON, and no assertion reads it.
        return {
          output,
          cost,
          toolCalls: toolCalls?.map(({ id = "", name, input, error }) => ({ id, name, input, error })),
        };
      } catch (error) {
        if (!(error instanceof AgentRunnerError) || error.cost === undefined) throw error;
        return { output: "", cost: error.cost, error: error.message };
      }
    }
    if (request.ask !== "evalPlugin" || !Object.hasOwn(plugins, request.plugin)) return null;
    return { ...(await plugins[request.plugin]?.(request.output, request.input, request.value)) };
  }
  const caller = new Caller(parts, { signal }, { answer, onProgress: options.onProgress?.bind(options) });
  return caller.run((engine, tasks, callbacks) => engine.evaluate(tasks, callbacks, suite));
}

/** JUnit XML, with a suite for each agent. */
export function evalsAsJUnit(results: EvalResult | EvalResult[]): string {
  return native.evalsAsJunit(argumentJson([results].flat(), "The results"));
}
