import { isSchema } from "@runner-kit/bridge/schema";
import native from "@runner-kit/native";
import { call, toJson } from "./engine.js";
import { ValidationError } from "./errors.js";
import type { AgentDefinition, ToolDefinition } from "./types.js";

/** A checked copy, with `createdAt` and `updatedAt` filled in. */
export function defineAgent(definition: AgentDefinition): AgentDefinition {
  return JSON.parse(call(() => native.defineAgent(toJson(definition, "An agent definition"))));
}

export function defineTool<TInput, TCtx = unknown>(tool: ToolDefinition<TInput, TCtx>): ToolDefinition<TInput, TCtx> {
  const { name, description, input, execute } = Object(tool);
  const missing = [
    !(typeof name === "string" && name) && "a 'name'",
    !(typeof description === "string" && description) && "a 'description'",
    !isSchema(input) && "an 'input' schema",
    typeof execute !== "function" && "an 'execute' function",
  ].find(Boolean);
  if (missing) throw new ValidationError(`A tool definition requires ${missing}`);
  return tool;
}
