import type { InvokeOptions, InvokeResult, ModelConfig, Runner } from "@agent-runner/core";

export const model: ModelConfig = { provider: process.env.VENDOR ?? "", name: process.env.MODEL ?? "" };

export function show(label: string, value: unknown): void {
  console.log(JSON.stringify([label, value]));
}

/** Invokes or streams, as the test asks. */
export async function ask(
  runner: Runner,
  agentId: string,
  input: string,
  options?: InvokeOptions,
): Promise<InvokeResult> {
  if (process.env.MODE === "invoke") return runner.invoke(agentId, input, options);
  for await (const event of runner.stream(agentId, input, options)) {
    if (event.type === "done") return event.result;
  }
  throw new Error("The stream ended without its last event");
}
