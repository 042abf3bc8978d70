// Describes what a validator accepts as JSON Schema.
import { toJSONSchema } from "zod/v4/core";
import { zodToJsonSchema } from "zod-to-json-schema";
import type { Schema } from "./schema.js";

type JsonSchema = Record<string, unknown>;
type SelfDescribing = { "~standard"?: { jsonSchema?: { input(options: object): JsonSchema } } };

/** Undefined for a validator that cannot describe itself. */
export function toJsonSchema(schema: Schema): JsonSchema | undefined {
  const described = describe(schema);
  delete described?.$schema;
  return described;
}

function describe(schema: Schema): JsonSchema | undefined {
  const own = (schema as SelfDescribing)["~standard"]?.jsonSchema;
  if (own) return { ...own.input({ target: "draft-2020-12", libraryOptions: { unrepresentable: "any" } }) };
  if ("_zod" in schema) return { ...toJSONSchema(schema as never, { io: "input", unrepresentable: "any" }) };
  if (!("_def" in schema)) return undefined;
  return zodToJsonSchema(schema as never, {
    removeAdditionalStrategy: "strict",
    allowedAdditionalProperties: undefined,
  });
}
