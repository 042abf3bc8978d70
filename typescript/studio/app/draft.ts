// An agent as the editor's text fields, and back.
import type { AgentDefinition } from "@agent-runner/core";
import { json } from "./ui";

type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields => typeof value === "object" && !!value && !Array.isArray(value);
/** A file written by hand may hold anything. */
const text = (value: unknown): string => (typeof value === "string" ? value : json(value ?? undefined));

export function draftOf(agent?: AgentDefinition) {
  const {
    id,
    name,
    description,
    systemPrompt,
    model,
    tools,
    eval: evals,
    createdAt: _created,
    updatedAt: _updated,
    ...other
  }: Fields = { ...agent };
  const modelFields: Fields = isFields(model) ? model : { name: model };
  const { provider = "openai", name: modelName, temperature, maxTokens, ...otherOfModel } = modelFields;
  if (Object.keys(otherOfModel).length) other.model = otherOfModel;
  return {
    id: text(id),
    name: text(name),
    description: text(description),
    systemPrompt: text(systemPrompt),
    provider: text(provider),
    model: text(modelName),
    temperature: text(temperature),
    maxTokens: text(maxTokens),
    tools: json(tools ?? undefined),
    eval: json(evals ?? undefined),
    other: Object.keys(other).length ? json(other) : "",
  };
}

export type Draft = ReturnType<typeof draftOf>;

/** Both sets of fields in one. `clash` is told the path of each key that they give different values. */
function joined(own: Fields, other: Fields, clash: (path: string) => void): Fields {
  const added = Object.entries(other).map(([key, value]) => {
    const mine = Object.hasOwn(own, key) ? own[key] : undefined;
    if (isFields(mine) && isFields(value)) return [key, joined(mine, value, (path) => clash(`${key}.${path}`))];
    if (mine !== undefined && json(mine) !== json(value)) clash(key);
    return [key, mine ?? value];
  });
  return { ...own, ...Object.fromEntries(added) };
}

export function readDraft(draft: Draft, isNew: boolean) {
  const errors: Partial<Draft> = {};
  for (const key of ["id", "name", "systemPrompt", "provider", "model"] as const) {
    if (!draft[key].trim()) errors[key] = "This is required.";
  }
  if (isNew && draft.id && !/^\w[\w.-]*$/.test(draft.id))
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
      if (kind === "array" ? Array.isArray(value) : isFields(value)) return value;
      errors[key] = `Write a JSON ${kind}.`;
    } catch (error) {
      errors[key] = `Not valid JSON: ${(error as Error).message}`;
    }
  }
  const { id, name, systemPrompt, provider } = draft;
  const own = {
    id,
    name,
    systemPrompt,
    description: draft.description || undefined,
    model: {
      provider,
      name: draft.model,
      temperature: number("temperature", (value) => value >= 0 && value <= 2, "Use a number from 0 to 2."),
      maxTokens: number("maxTokens", (value) => Number.isInteger(value) && value > 0, "Use a whole number above 0."),
    },
    tools: parsed("tools", "array"),
    eval: parsed("eval", "object"),
  };
  const other = parsed("other", "object") ?? {};
  const agent = joined(own, other, (path) => {
    errors.other = `"${path}" has another value in its own field. Remove one of the two.`;
  });
  for (const key of ["createdAt", "updatedAt"])
    if (key in other) errors.other = `"${key}" is set by Studio. Remove it.`;
  return { agent, tools: own.tools, errors };
}
