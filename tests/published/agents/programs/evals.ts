import { createRunner, defineAgent } from "@agent-runner/core";
import { model, show } from "./shared.js";

const runner = createRunner();
runner.registerAgent(
  defineAgent({
    id: "greeter",
    name: "Greeter",
    systemPrompt: "Greet the library's visitors.",
    model,
    eval: {
      rubric: "Gives the closing time",
      testCases: [
        {
          name: "hours",
          input: "When do you close?",
          assertions: [
            { type: "contains", value: "nine" },
            { type: "llm-rubric", value: "Gives the closing time" },
          ],
        },
      ],
    },
  }),
);
show("evals", (await runner.eval("greeter")).summary);
await runner.shutdown();
