import { createRunner, defineAgent, JsonFileStore, type ModelProvider, type RunnerConfig } from "@agent-runner/core";
import { trace } from "@opentelemetry/api";
import { ask, model, show } from "./shared.js";

const config: RunnerConfig = {
  store: new JsonFileStore("./settings"),
  tools: [],
  mcp: { servers: {} },
  session: { maxMessages: 12, strategy: "sliding" },
  context: { maxEntries: 5, maxTokens: 900, strategy: "latest" },
  defaults: { model, temperature: 0.25, maxTokens: 321 },
  retry: { maxRetries: 1, initialDelayMs: 1, backoffMultiplier: 3 },
  maxRecursionDepth: 2,
  telemetry: { tracer: trace.getTracer("library"), recordIO: false, baseAttributes: { "service.name": "library" } },
};
const runner = createRunner(config);
runner.registerAgent({ id: "bare", name: "Bare", systemPrompt: "Be brief." });
show("settings", await ask(runner, "bare", "Try twice"));

const modelProvider: ModelProvider = {
  async generateText({ messages }) {
    const usage = { promptTokens: 0, completionTokens: 0, totalTokens: 0 };
    return { text: messages[messages.length - 1].content.toUpperCase(), usage, finishReason: "stop" };
  },
};
const own = createRunner({ modelProvider });
own.registerAgent(defineAgent({ id: "loud", name: "Loud", systemPrompt: "Shout.", model }));
show("ownProvider", (await ask(own, "loud", "hush")).output);
