import { isDeepStrictEqual } from "node:util";
import type { AgentDefinition, EvalConfig, EvalOptions, EvalResult, Runner } from "@agent-runner/core";
import type { Hono } from "hono";
import { bodyOf, eventLines } from "./requests.js";
import * as schemas from "./schemas.js";

/** What a result depends on. */
function substance({ createdAt: _created, updatedAt: _updated, ...agent }: AgentDefinition): object {
  return agent;
}

/** Gives each assertion's result the `value` that it checked for. */
function withValues(result: EvalResult, { testCases: cases, rubric }: EvalConfig): EvalResult {
  const testCases = result.testCases.map((outcome, caseIndex) => {
    const { assertions: own, expectedOutput } = cases?.[caseIndex] ?? {};
    const implied: Record<string, unknown> = { contains: expectedOutput, "llm-rubric": rubric };
    const assertions = outcome.assertions.map((assertion, at) => ({
      ...assertion,
      value: own?.[at]?.type === assertion.type ? own[at].value : implied[assertion.type],
    }));
    return { ...outcome, assertions };
  });
  return { ...result, testCases };
}

export function evalRoutes(api: Hono, runner: Runner): void {
  const latest = new Map<string, { result: EvalResult; tested: AgentDefinition }>();
  async function run(agent: AgentDefinition, options: EvalOptions): Promise<EvalResult> {
    const testCases = options.testCases ?? agent.eval?.testCases;
    const suite = { ...agent.eval, testCases };
    const result = withValues(await runner.eval(agent.id, { ...options, testCases }), suite);
    latest.set(agent.id, { result, tested: options.testCases ? { ...agent, eval: suite } : agent });
    return result;
  }

  api.get("/evals", (c) => c.json([...latest.values()].map(({ result }) => result)));
  api.get("/outdated-evals", async (c) => {
    const outdated = (await runner.listAgents()).filter((agent) => {
      const tested = latest.get(agent.id)?.tested;
      return tested && !isDeepStrictEqual(substance(tested), substance(agent));
    });
    return c.json(outdated.map(({ id }) => id));
  });
  api.post("/evals/:id/run", async (c) => {
    const options = await bodyOf(c, schemas.evalRun);
    return c.json(await run(await runner.getAgent(c.req.param("id")), { ...options, signal: c.req.raw.signal }));
  });
  api.post("/evals/:id/stream", async (c) => {
    const options = await bodyOf(c, schemas.evalRun);
    const agent = await runner.getAgent(c.req.param("id"));
    return eventLines(c, async (send, signal) => {
      const onProgress = (completed: number, total: number, name: string) =>
        void send({ type: "progress", completed, total, name });
      await send({ type: "done", result: await run(agent, { ...options, signal, onProgress }) });
    });
  });
}
