// A definition is JSON, but may be written with a validator, such as Zod's, wherever it takes a JSON Schema.
import type { JsonString } from "@runner-kit/internal/json";
import { toJsonSchema } from "@runner-kit/internal/json-schema";
import { isSchema, type Schema } from "@runner-kit/internal/schema";
import { argumentJson } from "./engine.js";
import { type WithModelConfigs, withModelConfigs } from "./models.js";

/** By the JSON Schema that stands for it in a defined agent, so that it follows a spread of that agent. */
const validators = new WeakMap<object, Schema>();

function describeValidators(this: Record<string, unknown>, key: string, value: unknown): unknown {
  // `value` has been through the validator's own `toJSON`, if it has one.
  const given = this[key];
  if (!isSchema(given)) return value;
  const described = toJsonSchema(given);
  if (!described) throw new Error(`the validator in \`${key}\` cannot be described as JSON Schema`);
  return described;
}

export function definitionJson<T>(definition: T, subject = "An agent definition"): JsonString<WithModelConfigs<T>> {
  return argumentJson(withModelConfigs(definition), subject, describeValidators);
}

export function validatorOf(outputSchema: unknown): Schema | undefined {
  return isSchema(outputSchema) ? outputSchema : validators.get(outputSchema as object);
}

export function rememberValidator(jsonSchema: object, validator: Schema): void {
  validators.set(jsonSchema, validator);
}
