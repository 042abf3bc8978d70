import { createRunner, defineAgent, defineTool, type ToolDefinition, type ToolReference } from "@agent-runner/core";
import { z } from "zod";
import { ask, model, show } from "./shared.js";

const findBook = defineTool({
  name: "find_book",
  description: "Says where a book is",
  input: z.object({ title: z.string() }),
  async execute(input) {
    return { place: `aisle ${input.title.length}` };
  },
});
const loans: Record<string, string> = {};
const lendBook = defineTool({
  name: "lend_book",
  description: "Lends a book to the reader",
  input: z.object({ title: z.string() }),
  async execute(input, ctx) {
    loans[input.title] = ctx.reader.card;
    return { lent: true };
  },
});

const tools: ToolDefinition[] = [findBook, lendBook];
const granted: ToolReference[] = tools.map(({ name }) => ({ type: "inline", name }));
const runner = createRunner({ tools: [findBook, lendBook] });
runner.registerAgent(defineAgent({ id: "desk", name: "Desk", systemPrompt: "Serve readers.", model, tools: granted }));

show("tool", await ask(runner, "desk", "Where is Emma?"));
await ask(runner, "desk", "Lend me Emma", { toolContext: { reader: { card: "private-card" } } });
show("toolContext", loans);

const events: string[] = [];
for await (const event of runner.stream("desk", "Where is Emma?")) {
  if (event.type === "tool-call-start") events.push(`start ${event.toolCall.name}`);
  else if (event.type === "tool-call-end") events.push(`end ${JSON.stringify(event.toolCall.output)}`);
  else if (events.at(-1) !== event.type) events.push(event.type);
}
show("events", events);
