import { createRunner, type ModelProvider } from "@agent-runner/core";

/** Answers with the conversation so far. It fails on "fail", and on "hang" waits to be cancelled. */
const modelProvider: ModelProvider = {
  async generateText({ messages, signal }) {
    const said = messages.filter(({ role }) => role === "user").map(({ content }) => content);
    if (said.includes("fail")) throw new Error("the model is away");
    if (said.includes("hang")) {
      hangs.push(signal);
      await new Promise((resolve) => signal?.addEventListener("abort", resolve));
    }
    const usage = { promptTokens: 1, completionTokens: 1, totalTokens: 2 };
    return { text: `heard ${said.join(", ")}`, usage, finishReason: "stop" };
  },
};

export const hangs: (AbortSignal | undefined)[] = [];

export async function runnerWithAgents() {
  const runner = createRunner({ modelProvider });
  const common = { systemPrompt: "Private instructions", model: { provider: "own", name: "parrot" } };
  runner.registerAgent({ ...common, id: "parrot", name: "Parrot", description: "Repeats things" });
  await runner.agents.putAgent({ ...common, id: "stored", name: "Stored" });
  return runner;
}
