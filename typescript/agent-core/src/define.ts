import { fromJson } from "@runner-kit/internal/json";
import { isSchema } from "@runner-kit/internal/schema";
import native from "@runner-kit/native";
import { holdObject } from "./ai-sdk/objects.js";
import { definitionJson, rememberValidator, validatorOf } from "./definition-json.js";
import { call } from "./engine.js";
import { ValidationError } from "./errors.js";
import { keyChecker } from "./keys.js";
import { modelObjectsIn } from "./models.js";
import type { AgentDefinition, AgentInput, DefinedAgent, ToolDefinition } from "./types.js";

const checkToolKeys = keyChecker<ToolDefinition>("a tool definition", {
  name: true,
  description: true,
  input: true,
  needsApproval: true,
  execute: true,
});

function checked(definition: AgentInput, isStored: boolean): AgentDefinition {
  return fromJson(call(() => native.defineAgent(definitionJson(definition), isStored)));
}

/** A checked copy that is plain JSON, with `createdAt` and `updatedAt` filled in. */
export function defineAgent<Output = unknown>(definition: AgentInput<Output>): DefinedAgent<Output> {
  const agent = checked(definition, false);
  const validator = validatorOf(definition.outputSchema);
  if (validator && agent.outputSchema) rememberValidator(agent.outputSchema, validator);
  modelObjectsIn(agent).forEach(holdObject);
  return agent;
}

/** As `defineAgent`, but no key is refused for its spelling. */
export function checkStoredAgent(definition: AgentDefinition): AgentDefinition {
  return checked(definition, true);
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
  checkToolKeys(tool);
  return tool;
}
