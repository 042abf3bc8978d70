// The sample agents of a new project.
import type { EvalConfig } from "@runner-kit/native/types/agent";
import type { AgentDefinition } from "../types.js";

interface Starter {
  hint: string;
  agents: Omit<AgentDefinition, "model">[];
  /** The source of `src/tools.ts`. */
  tools?: string;
}

const TOOLS = `import { defineTool } from "@agent-runner/core";
import { z } from "zod";

export const tools = [
  defineTool({
    name: "get_time",
    description: "Gives the date and time in a time zone",
    input: z.object({ timeZone: z.string().describe("Such as Europe/Lisbon") }),
    execute: ({ timeZone }) => new Date().toLocaleString("en-GB", { timeZone }),
  }),
];
`;

function oneCase(name: string, input: string, type: string, value: string): EvalConfig {
  return { testCases: [{ name, input, assertions: [{ type, value }] }] };
}

const assistant = {
  id: "assistant",
  name: "Assistant",
  description: "Answers everyday questions",
  systemPrompt: "You are a helpful assistant. Answer briefly, and say so when you do not know.",
  eval: oneCase("knows a capital", "What is the capital of France?", "contains", "Paris"),
};

export const STARTERS: Record<"minimal" | "chatbot" | "tools" | "multi-agent", Starter> = {
  minimal: {
    hint: "one small agent",
    agents: [
      {
        id: "greeter",
        name: "Greeter",
        description: "Greets whoever writes",
        systemPrompt: 'Greet the user in one friendly sentence that starts with "Hello".',
        eval: oneCase("says hello", "Hello, I am new here.", "contains", "hello"),
      },
    ],
  },
  chatbot: { hint: "an assistant to chat with", agents: [assistant] },
  tools: {
    hint: "an assistant that calls your code",
    tools: TOOLS,
    agents: [
      {
        ...assistant,
        tools: [{ type: "inline", name: "get_time" }],
        eval: oneCase("looks up the time", "What time is it in Lisbon?", "tool-called", "get_time"),
      },
    ],
  },
  "multi-agent": {
    hint: "a coordinator, a researcher and a writer",
    agents: [
      {
        id: "researcher",
        name: "Researcher",
        description: "Lists the main facts about a topic",
        systemPrompt: "List the main facts about the topic, and mark those you are unsure of.",
        contextWrite: true,
        eval: oneCase("finds the cause", "Why are there tides?", "contains", "moon"),
      },
      {
        id: "writer",
        name: "Writer",
        description: "Turns notes into a short article",
        systemPrompt: "Turn the notes into a short, clear article. Add no facts of your own.",
      },
      {
        id: "coordinator",
        name: "Coordinator",
        description: "Has a topic researched, then written up",
        systemPrompt: "Ask the researcher about the topic, give the findings to the writer, and return the article.",
        tools: [
          { type: "agent", agentId: "researcher" },
          { type: "agent", agentId: "writer" },
        ],
      },
    ],
  },
};
