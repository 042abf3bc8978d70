import { createRunner, defineAgent } from "@agent-runner/core";
import { ask, model, show } from "./shared.js";

const runner = createRunner();
runner.registerAgent(
  defineAgent({
    id: "archivist",
    name: "Archivist",
    systemPrompt: "Search.",
    model: { provider: "openai", name: "gpt-4o" },
  }),
);
runner.registerAgent(
  defineAgent({
    id: "guide",
    name: "Guide",
    systemPrompt: "Lead tours.",
    model,
    tools: [{ type: "agent", agentId: "archivist" }],
  }),
);
show("chain", await ask(runner, "guide", "Plan a tour"));

await ask(runner, "archivist", "Date the building", { contextIds: ["tour"] });
show("context", (await ask(runner, "guide", "Use the notes", { contextIds: ["tour"] })).output);
