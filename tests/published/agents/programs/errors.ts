import * as core from "@agent-runner/core";
import { z } from "zod";
import { ask, model, show } from "./shared.js";

const jam = core.defineTool({
  name: "jam",
  description: "Always fails",
  input: z.object({}),
  execute: () => Promise.reject(new Error("paper jam")),
});
const runner = core.createRunner({ tools: [jam], retry: { maxRetries: 1, initialDelayMs: 1 } });

function run(input: string, fields: Partial<core.AgentDefinition> = {}, options?: core.InvokeOptions) {
  runner.registerAgent(core.defineAgent({ id: "self", name: "Self", systemPrompt: "Work.", model, ...fields }));
  return ask(runner, "self", input, options);
}

const failures: [new (...args: never[]) => core.AgentRunnerError, () => Promise<unknown>][] = [
  [core.AgentNotFoundError, () => ask(runner, "nobody", "Hi")],
  [core.ToolNotFoundError, () => run("Hi", { tools: [{ type: "inline", name: "absent" }] })],
  [core.ToolExecutionError, () => runner.tools.execute("jam", {})],
  [core.ModelError, () => run("Be refused")],
  [core.ProviderNotFoundError, () => run("Hi", { model: { provider: "unheard-of", name: "m" } })],
  [core.InvocationCancelledError, () => run("Hi", {}, { signal: AbortSignal.abort() })],
  [
    core.MaxStepsExceededError,
    () => run("Print forever", { tools: [{ type: "inline", name: "jam" }] }, { maxSteps: 2 }),
  ],
  [core.MaxRecursionDepthError, () => run("Ask yourself", { tools: [{ type: "agent", agentId: "self" }] })],
  [core.RetryExhaustedError, () => run("Stay busy")],
  [core.ValidationError, () => run("Hi", { systemPrompt: "" })],
];
const codes: string[] = [];
for (const [Expected, fail] of failures) {
  try {
    await fail();
  } catch (error) {
    codes.push(error instanceof core.AgentRunnerError && error instanceof Expected ? error.code : String(error));
  }
}
show("errors", codes);
