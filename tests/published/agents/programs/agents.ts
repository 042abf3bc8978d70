import { type AgentDefinition, createRunner, defineAgent, type InvokeStream } from "@agent-runner/core";
import { templates } from "@agent-runner/core/templates";
import { ask, model, show } from "./shared.js";

const porter: AgentDefinition = defineAgent({
  id: "porter",
  name: "Porter",
  description: "Minds the library's door",
  version: "2.1.0",
  systemPrompt: "You mind the door of a library.",
  model,
  tags: ["front", "desk"],
});
const runner = createRunner();
runner.registerAgent(JSON.parse(JSON.stringify(porter)));
show("plain", await ask(runner, "porter", "Are you open?"));

await ask(runner, "porter", "My card is 5150", { sessionId: "visit" });
show("session", (await ask(runner, "porter", "Which card is mine?", { sessionId: "visit" })).output);

const stream: InvokeStream = runner.stream("porter", "Are you open?");
let text = "";
for await (const event of stream) {
  if (event.type === "text-delta") text += event.text;
  else if (event.type === "done")
    show("streamed", [text, event.result.usage.totalTokens, (await stream.result).output]);
}

runner.registerAgent(
  defineAgent({
    id: "shelver",
    name: "Shelver",
    systemPrompt: "Choose a shelf.",
    model,
    outputSchema: {
      type: "object",
      properties: { shelf: { type: "string", enum: ["poetry", "travel"] }, floor: { type: "number" } },
      required: ["shelf", "floor"],
    },
  }),
);
show("structured", JSON.parse((await ask(runner, "shelver", "Shelve the sonnets")).output));

const { chatbot, codeReviewer, summarizer, dataExtractor, creativeWriter, customerSupport, fitnessCoach, researcher } =
  templates;
const starters = [
  chatbot,
  codeReviewer,
  summarizer,
  dataExtractor,
  creativeWriter,
  customerSupport,
  fitnessCoach,
  researcher,
];
const answers: string[] = [];
for (const starter of starters) {
  runner.registerAgent(defineAgent({ ...starter, id: "starter" }));
  answers.push((await ask(runner, "starter", "Are you open?")).output);
}
show("templates", answers);
await runner.shutdown();
