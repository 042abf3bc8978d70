// Names and schemas that a vendor would refuse as they are.
import { ValidationError } from "@agent-runner/core";
import { expect, test } from "vitest";
import { z } from "zod";
import { answer, wired } from "../support/model-server.ts";
import { calling, collect, tool } from "../support/scripted-model.ts";

const VENDORS = ["openai", "anthropic", "google"];
const object = (properties, required = Object.keys(properties)) => ({ type: "object", properties, required });
const number = { type: "number" };
const plain = object({ n: number });
const closed = { ...plain, additionalProperties: false };
const declared = ({ tools }) => tools[0].functionDeclarations ?? tools.map((it) => it.function ?? it);

async function bodyFor(provider, outputSchema, config, text = '{"n":1}') {
  const { runner, requests } = await wired(provider, [answer(provider, text)], { agent: { outputSchema }, ...config });
  expect((await runner.invoke("a", "hi")).output).toBe(text);
  return requests[0].body;
}

test.each(VENDORS)("%s gets tool names it takes, and they are mapped back", async (provider) => {
  const names = ["files.read", "files/read", "files_read", "9lives", "天気", "x".repeat(70), `${"x".repeat(70)}y`];
  const callAll = (body) => ({ calls: calling(...declared(body).map(({ name }) => name)).toolCalls });
  const tools = names.map((name) => tool(name, () => name));
  const { runner, requests } = await wired(provider, [answer(provider, callAll), answer(provider, "ok")], { tools });
  const { toolCalls } = await runner.invoke("a", "hi");
  expect(toolCalls.map(({ name, output }) => [name, output])).toEqual(names.map((name) => [name, name]));
  const sent = JSON.stringify(requests[1].body).match(/(?<="name":")[^"]*/g);
  expect(sent.filter((name) => !/^[A-Za-z_][\w-]{0,63}$/.test(name))).toEqual([]);
  expect(new Set(sent).size).toBe(names.length);
});

test.each(VENDORS)("%s gets an object where a tool's input or the output is none", async (provider) => {
  const handlers = [
    answer(provider, { calls: calling(["t", { value: "abc" }]).toolCalls }),
    answer(provider, '{"value":[1]}'),
  ];
  const tools = [tool("t", (text) => text.length, { input: z.string() })];
  const agent = { outputSchema: { type: "array", items: number } };
  const { runner, requests } = await wired(provider, handlers, { tools, agent });
  const events = await collect(runner.stream("a", "hi"));
  const result = { output: "[1]", toolCalls: [{ input: "abc", output: 3 }] };
  expect(events.slice(-2)).toMatchObject([{ text: "[1]" }, { result }]);
  const [{ parameters, input_schema }] = declared(requests[0].body);
  expect(parameters ?? input_schema).toEqual(object({ value: { type: "string" } }));
});

test("references still lead to the same place once a schema is wrapped", async () => {
  const outputSchema = { type: "array", items: object({ a: number, b: { $ref: "#/items/properties/a" } }) };
  const { schema } = (await bodyFor("openai", outputSchema, {}, "[]")).response_format.json_schema;
  const { b } = schema.properties.value.items.properties;
  const follow = (pointer) => pointer.match(/(?<=\/)[^/]+/g).reduce((node, key) => node?.[key], schema);
  expect(b.$ref ? follow(b.$ref) : b).toEqual(number);
});

test.each([
  ["every key is required", plain, true, closed],
  ["a key is optional", object({ n: number }, []), false, object({ n: number }, [])],
  ["a nested key is optional", object({ n: { anyOf: [number, object({ m: number }, [])] } }), false, undefined],
])("OpenAI's strict mode when %s", async (_, given, strict, schema = given) => {
  const { response_format } = await bodyFor("openai", given);
  expect(response_format).toEqual({ type: "json_schema", json_schema: { name: "a_output", strict, schema } });
});

test.each(VENDORS)("%s's output is checked against the whole schema", async (provider) => {
  const agent = { outputSchema: object({ n: { ...number, multipleOf: 2 } }) };
  const { runner } = await wired(provider, [answer(provider, '{"n":1}')], { agent });
  await expect(runner.invoke("a", "hi")).rejects.toThrow(ValidationError);
});

test("a current Claude model gets a closed schema as its output format", async () => {
  const { output_config, tools } = await bodyFor("anthropic", plain, {
    model: { options: { output_config: { effort: "low" } } },
  });
  expect(output_config).toEqual({ effort: "low", format: { type: "json_schema", schema: closed } });
  expect(tools).toBeUndefined();
});

const answeringByTool = answer("anthropic", ({ tools }) => ({ calls: calling([tools[0].name, { n: 1 }]).toolCalls }));

test.each(["claude-sonnet-4-20250514", "claude-3-5-haiku-latest"])("%s answers through a forced tool", async (name) => {
  const config = { model: { name }, agent: { outputSchema: plain } };
  const { runner, requests } = await wired("anthropic", [answeringByTool], config);
  const result = { output: '{"n":1}', toolCalls: [], finishReason: "stop" };
  expect(await collect(runner.stream("a", "hi"))).toMatchObject([{ text: result.output }, { result }]);
  expect(requests[0].body).toMatchObject({ tool_choice: { type: "any" }, tools: [{ input_schema: plain }] });
  expect(requests[0].body).not.toHaveProperty("output_config");
});

test.each([
  ["open keys", { type: "object", additionalProperties: number }],
  ["recursion", object({ n: number, next: { $ref: "#" } }, ["n"])],
  ["anyOf beside a type", object({ n: { ...number, anyOf: [number] } })],
])("a schema with %s goes to a new Claude model as neither a format nor a forced tool", async (_, outputSchema) => {
  const body = await bodyFor("anthropic", outputSchema, { model: { name: "claude-opus-5-5" } });
  expect([body.output_config, body.tool_choice]).toEqual([undefined, undefined]);
});

test("Gemini gets no additionalProperties, const or null type, and no empty parameters", async () => {
  const input = z.strictObject({ const: z.literal("on"), note: z.string().nullable() });
  const tools = [tool("t", () => 1, { input }), tool("bare", () => 1)];
  const properties = { const: { type: "string", enum: ["on"] }, note: { type: "string", nullable: true } };
  expect(declared(await bodyFor("google", undefined, { tools }))).toEqual([
    { name: "t", description: "Runs t", parameters: object(properties) },
    { name: "bare", description: "Runs bare" },
  ]);
  const { generationConfig } = await bodyFor("google", closed);
  expect(generationConfig).toEqual({ responseMimeType: "application/json", responseSchema: plain });
});

test("Gemini's responseSchema never holds an object without properties", async () => {
  const schema = object({ n: number, counts: { type: "object", additionalProperties: number } }, ["n"]);
  const body = await bodyFor("google", schema);
  expect(body.generationConfig?.responseSchema?.properties.counts?.type).not.toBe("object");
  expect(JSON.stringify(body)).toContain("counts");
});

test("with tools, Gemini 2 is told the output schema in words, and Gemini 3 natively", async () => {
  const tools = [tool("t", () => 1)];
  const older = await bodyFor("google", plain, { tools });
  expect(older).not.toHaveProperty("generationConfig");
  expect(older.systemInstruction.parts[0].text).toContain(JSON.stringify(plain));
  const newer = await bodyFor("google", plain, { tools, model: { name: "gemini-3-pro" } });
  expect(newer.generationConfig.responseSchema).toEqual(plain);
});

test.each([
  ["properties", { properties: { m: number } }],
  ["items", { items: number }],
])("Gemini gets %s with no type in the JSON Schema field", async (_, shape) => {
  const schema = object({ n: number, shape }, ["n"]);
  const { generationConfig } = await bodyFor("google", schema);
  expect(generationConfig).toEqual({ responseMimeType: "application/json", responseJsonSchema: schema });
});

test("Gemini is told in words of an enum that holds the empty string", async () => {
  const { generationConfig } = await bodyFor("google", object({ size: { type: "string", enum: ["", "big"] } }, []));
  expect(generationConfig.responseSchema.properties.size).toEqual({
    type: "string",
    description: expect.stringContaining("big"),
  });
});

test.each([
  ["1.10", { output: "1.10" }],
  ["12345678901234567890", { output: "12345678901234567890" }],
  [{ a: { $ref: "#/b" } }, { output: '{"a":{"$ref":"#/b"}}' }],
  [1.5, { output: 1.5 }],
])("Gemini gets the result %j as %j", async (result, response) => {
  const handlers = [answer("google", { calls: calling("t").toolCalls }), answer("google", "ok")];
  const { runner, requests } = await wired("google", handlers, { tools: [tool("t", () => result)] });
  await runner.invoke("a", "hi");
  expect(requests[1].body.contents[2].parts).toEqual([{ functionResponse: { name: "t", response } }]);
});

test.each(["openai", "anthropic"])("%s gets a tuple as prefixItems, and items for every array", async (provider) => {
  const outputSchema = object({ pair: { type: "array", items: [number, number] }, list: { type: "array" } }, []);
  const body = await bodyFor(provider, { $schema: "http://json-schema.org/draft-07/schema#", ...outputSchema });
  expect((body.response_format?.json_schema.schema ?? body.tools[0].input_schema).properties).toEqual({
    pair: { type: "array", prefixItems: [number, number], items: {} },
    list: { type: "array", items: {} },
  });
});

test.each(["openai", "anthropic"])("%s's strict schema has nothing beside a reference", async (provider) => {
  const $ref = "#/$defs/count";
  const body = await bodyFor(provider, {
    ...object({ n: { $ref, description: "How many" } }),
    $defs: { count: number },
  });
  const { schema } = body.response_format?.json_schema ?? body.output_config.format;
  expect(schema).toEqual({ ...object({ n: { $ref } }), $defs: { count: number }, additionalProperties: false });
});

test("an enum beside a list of types is not sent as strict", async () => {
  const schema = object({ n: { type: ["number", "null"], enum: [1, null] } });
  expect((await bodyFor("openai", schema)).response_format.json_schema).toMatchObject({ strict: false, schema });
  expect(await bodyFor("anthropic", schema)).not.toHaveProperty("output_config");
});

test.each(VENDORS)("%s's own tools in options join the agent's", async (provider) => {
  const own = { type: "web_search" };
  const body = await bodyFor(provider, undefined, {
    tools: [tool("t", () => 1)],
    model: { options: { tools: [own] } },
  });
  expect([declared(body)[0].name, body.tools.slice(1)]).toEqual(["t", [own]]);
});

test("Anthropic answers through a tool when a schema has many optional keys", async () => {
  const keys = (count) => Object.fromEntries(Array.from({ length: count }, (_, at) => [`k${at}`, number]));
  const model = { provider: "anthropic", name: "claude-opus-5-5" };
  const bodies = [];
  for (const count of [3, 13])
    bodies.push(await bodyFor("anthropic", null, { agent: { model, outputSchema: object(keys(count), []) } }, "{}"));
  expect(bodies).toMatchObject([{ output_config: {}, max_tokens: 16_384 }, { tools: [{ name: "final_answer_json" }] }]);
});
