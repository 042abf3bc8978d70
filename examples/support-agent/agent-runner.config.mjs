// A support agent for a small shop. In this folder: npx --no agent-runner playground support
import { createRunner } from "@agent-runner/core";
import { SqliteStore } from "@agent-runner/store-sqlite";
import { support } from "./agent.mjs";
import { mockModel } from "./mock-model.mjs";
import { tools } from "./tools.mjs";

const hasKey = Boolean(process.env.OPENAI_API_KEY);
if (!hasKey) console.error("OPENAI_API_KEY is not set, so a local mock model answers.");

const runner = createRunner({
  store: new SqliteStore("support.db"),
  tools,
  modelProvider: hasKey ? undefined : mockModel,
});
runner.registerAgent({
  ...support,
  model: hasKey ? { provider: "openai", name: "gpt-4o-mini" } : { provider: "mock", name: "support" },
});

export default runner;
