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
  const root = zodToJsonSchema(schema as never, {
    removeAdditionalStrategy: "strict",
    allowedAdditionalProperties: undefined,
  });
  return inlined(root, "#", root) as JsonSchema;
}

/** Writes out a schema that is used twice, as Zod 4 does. Only one that holds itself stays a reference. */
function inlined(node: unknown, path: string, root: unknown): unknown {
  if (typeof node !== "object" || node === null) return node;
  if (Array.isArray(node)) return node.map((item, index) => inlined(item, `${path}/${index}`, root));
  const { $ref, ...rest } = node as JsonSchema;
  if (typeof $ref === "string" && !`${path}/`.startsWith(`${$ref}/`)) {
    const target = $ref
      .split("/")
      .slice(1)
      .reduce((parent, key) => (parent as JsonSchema | undefined)?.[key], root);
    return { ...(inlined(target, $ref, root) as JsonSchema), ...rest };
  }
  return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, inlined(value, `${path}/${key}`, root)]));
}
