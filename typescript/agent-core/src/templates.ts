// Starting points. Spread one into `defineAgent` and give it an id.
import type { AgentDefinition } from "./types.js";

export type AgentTemplate = Omit<AgentDefinition, "id">;

const SMALL = { provider: "openai", name: "gpt-4o-mini" };
const LARGE = { provider: "openai", name: "gpt-4o" };
const CLAUDE = { provider: "anthropic", name: "claude-sonnet-4-20250514" };

export const chatbot: AgentTemplate = {
  name: "Chatbot",
  description: "A general assistant for everyday conversation",
  systemPrompt: "You are a helpful assistant. Answer plainly and briefly, and say so when you do not know.",
  model: { ...SMALL },
};

export const summarizer: AgentTemplate = {
  name: "Summarizer",
  description: "Condenses long text to its main points",
  systemPrompt: "Summarize the text you are given. Lead with its main point, keep names and figures, and add nothing.",
  model: { ...SMALL },
};

export const dataExtractor: AgentTemplate = {
  name: "Data Extractor",
  description: "Pulls structured data out of free text",
  systemPrompt: "Extract the requested data from the text as JSON. Use null for what the text does not state.",
  model: { ...SMALL, temperature: 0 },
};

export const customerSupport: AgentTemplate = {
  name: "Customer Support",
  description: "Answers customers' questions and works through their problems",
  systemPrompt:
    "You are a customer support agent. Find out what the customer needs, look facts up with your tools rather than guess, and offer to bring in a person when you cannot help.",
  model: { ...LARGE },
};

export const researcher: AgentTemplate = {
  name: "Researcher",
  description: "Gathers findings for other agents to build on",
  systemPrompt:
    "Research the topic. Report each finding with its source, and keep what is known apart from what is inferred.",
  model: { ...LARGE },
  contextWrite: true,
};

export const codeReviewer: AgentTemplate = {
  name: "Code Reviewer",
  description: "Reviews code for bugs, security holes and clarity",
  systemPrompt:
    "Review the code. List bugs and security holes first, then matters of clarity, each with its place and a fix.",
  model: { ...CLAUDE },
};

export const creativeWriter: AgentTemplate = {
  name: "Creative Writer",
  description: "Writes stories, poems and copy",
  systemPrompt:
    "You are a creative writer. Match the form and tone that are asked for, and choose the concrete detail over the cliché.",
  model: { ...CLAUDE, temperature: 0.8 },
};

export const fitnessCoach: AgentTemplate = {
  name: "Fitness Coach",
  description: "Plans training and follows progress",
  systemPrompt:
    "You are a fitness coach. Ask about goals, experience and injuries before you plan a workout, build up gradually, and refer pain or illness to a doctor.",
  model: { ...CLAUDE },
  contextWrite: true,
};

export const templates = {
  chatbot,
  summarizer,
  dataExtractor,
  customerSupport,
  researcher,
  codeReviewer,
  creativeWriter,
  fitnessCoach,
};

export default templates;
