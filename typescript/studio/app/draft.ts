// An agent as the editor's text fields, and back.
import type { AgentDefinition } from "@agent-runner/core";
import { json } from "./ui";

export function draftOf(agent?: AgentDefinition) {
  const {
    id = "",
    name = "",
    description = "",
    systemPrompt = "",
    model,
    tools,
    eval: evals,
    createdAt: _created,
    updatedAt: _updated,
    ...other
  } = agent ?? ({} as Partial<AgentDefinition>);
  return {
    id,
    name,
    description,
    systemPrompt,
    provider: model?.provider ?? "openai",
    model: model?.name ?? "",
    temperature: String(model?.temperature ?? ""),
    maxTokens: String(model?.maxTokens ?? ""),
    tools: json(tools),
    eval: json(evals),
    other: Object.keys(other).length ? json(other) : "",
  };
}

export type Draft = ReturnType<typeof draftOf>;

export function readDraft(draft: Draft, original?: AgentDefinition) {
  const errors: Partial<Draft> = {};
  for (const key of ["id", "name", "systemPrompt", "provider", "model"] as const) {
    if (!draft[key].trim()) errors[key] = "This is required.";
  }
  if (!original && draft.id && !/^\w[\w.-]*$/.test(draft.id))
    errors.id = "Use letters, digits, dots, dashes and underscores.";

  function number(key: keyof Draft, allows: (value: number) => boolean, rule: string) {
    if (!draft[key].trim()) return undefined;
    if (!allows(Number(draft[key]))) errors[key] = rule;
    return Number(draft[key]);
  }
  function parsed(key: keyof Draft, kind: "array" | "object") {
    if (!draft[key].trim()) return undefined;
    try {
      const value = JSON.parse(draft[key]);
      if (!value || (Array.isArray(value) ? "array" : typeof value) !== kind) errors[key] = `Write a JSON ${kind}.`;
      return value;
    } catch (error) {
      errors[key] = `Not valid JSON: ${(error as Error).message}`;
    }
  }
  const { id, name, systemPrompt, provider } = draft;
  const agent = {
    ...parsed("other", "object"),
    id,
    name,
    systemPrompt,
    description: draft.description || undefined,
    model: {
      ...original?.model,
      provider,
      name: draft.model,
      temperature: number("temperature", (value) => value >= 0 && value <= 2, "Use a number from 0 to 2."),
      maxTokens: number("maxTokens", (value) => Number.isInteger(value) && value > 0, "Use a whole number above 0."),
    },
    tools: parsed("tools", "array"),
    eval: parsed("eval", "object"),
  };
  return { agent, errors };
}
