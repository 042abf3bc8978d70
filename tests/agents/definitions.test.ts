import { describe, expect, test } from "vitest";
import { z as z4 } from "zod";
import { z as z3 } from "zod3";
import { agent, calling, MODEL, scripted, tool } from "../support/scripted-model.ts";

const core = await import("@agent-runner/core");
const templateModule = await import("@agent-runner/core/templates");
const { createRunner, defineAgent, defineTool, ValidationError } = core;

test("defineAgent gives a copy with its times filled in and unknown fields kept", () => {
  const given = agent("a", { createdAt: "2020-01-01T00:00:00.000Z", team: { name: "x" }, tags: ["t"] });
  const defined = defineAgent(given);
  expect(defined).toEqual({ ...given, updatedAt: expect.any(String) });
  expect(new Date(defined.updatedAt).toISOString()).toBe(defined.updatedAt);
  expect(given).not.toHaveProperty("updatedAt");
});

test.each([
  [{ id: undefined }, "requires an 'id'"],
  [{ id: "" }, "requires an 'id'"],
  [{ name: "" }, "requires a 'name'"],
  [{ systemPrompt: undefined }, "requires a 'systemPrompt'"],
  [{ model: undefined }, "requires a 'model'"],
  [{ model: { provider: "openai" } }, "requires both 'provider' and 'name'"],
  [{ model: { provider: "", name: "m" } }, "requires both 'provider' and 'name'"],
  [{ model: { ...MODEL, temperature: "hot" } }, "temperature"],
  [{ tools: [{ type: "magic" }] }, "magic"],
  [{ fallbackModels: ["gpt-4o"] }, "fallbackModels"],
  [{ outputSchema: { type: "thing" } }, "outputSchema"],
  [{ metadata: { size: 1n } }, "JSON"],
])("defineAgent refuses %o", (fields, fragment) => {
  expect(() => defineAgent(agent("a", fields))).toThrow(ValidationError);
  expect(() => defineAgent(agent("a", fields))).toThrow(fragment);
});

test.each([undefined, null, "text", 3, []])("%j is neither an agent nor a tool", (value) => {
  expect(() => defineAgent(value)).toThrow(ValidationError);
  expect(() => createRunner().registerAgent(value)).toThrow(ValidationError);
  expect(() => defineTool(value)).toThrow(ValidationError);
});

test.each(["name", "description", "input", "execute"])("defineTool names a missing %s", (field) => {
  const whole = tool("t", () => 1);
  expect(defineTool(whole)).toBe(whole);
  expect(() => defineTool({ ...whole, [field]: undefined })).toThrow(ValidationError);
  expect(() => defineTool({ ...whole, [field]: undefined })).toThrow(new RegExp(`requires an? '${field}'`));
});

describe.each([
  ["Zod 3", z3],
  ["Zod 4", z4],
])("%s", (_, z) => {
  const convert = (input) => createRunner({ tools: [tool("t", () => 1, { input })] }).tools.get("t").inputSchema;
  const field = (schema) => convert(z.object({ x: schema })).properties.x;
  const text = { type: "string" };

  test("plain schemas convert exactly", () => {
    expect(convert(z.string())).toStrictEqual(text);
    expect(convert(z.object({}))).toStrictEqual({ type: "object", properties: {} });
    const inner = z.object({ b: z.array(z.string()) });
    expect(convert(z.object({ a: inner, c: z.string().optional(), d: z.boolean().default(true) }))).toStrictEqual({
      type: "object",
      properties: {
        a: { type: "object", properties: { b: { type: "array", items: text } }, required: ["b"] },
        c: text,
        d: { type: "boolean", default: true },
      },
      required: ["a"],
    });
    expect(convert(z.object({ c: z.string().optional() }))).toStrictEqual({ type: "object", properties: { c: text } });
  });

  test("a schema used twice is written out twice", () => {
    const place = z.object({ city: z.string() });
    const written = { type: "object", properties: { city: text }, required: ["city"] };
    expect(convert(z.object({ from: place, to: place })).properties).toStrictEqual({ from: written, to: written });
  });

  test("descriptions, choices and bounds are kept", () => {
    const kinds = (schema) => schema.anyOf?.map(({ type }) => type) ?? schema.type;
    expect(field(z.string().describe("A city"))).toEqual({ ...text, description: "A city" });
    expect(field(z.enum(["a", "b"]))).toEqual({ ...text, enum: ["a", "b"] });
    expect(field(z.literal("on"))).toEqual({ ...text, const: "on" });
    expect(field(z.number().int().min(1).max(9))).toEqual({ type: "integer", minimum: 1, maximum: 9 });
    expect(field(z.string().min(2).max(4))).toEqual({ ...text, minLength: 2, maxLength: 4 });
    expect(field(z.array(z.string()).min(1))).toEqual({ type: "array", items: text, minItems: 1 });
    expect(kinds(field(z.union([z.string(), z.number()])))).toEqual(["string", "number"]);
    expect(kinds(field(z.string().nullable()))).toEqual(["string", "null"]);
  });

  test("a tool gets the parsed value, after async refinements", async () => {
    const word = z.string().refine(async (it) => it !== "no", "is refused");
    const input = z.object({ word: word.transform((it) => it.length), times: z.number().default(2) });
    const replies = [calling(["t", { word: "four" }], ["t", { word: "no" }]), "ok"];
    const { runner } = scripted(replies, { tools: [tool("t", (parsed) => parsed, { input })] });
    const [good, bad] = (await runner.invoke("a", "go")).toolCalls;
    expect([good.input, good.output]).toEqual([{ word: "four" }, { word: 4, times: 2 }]);
    expect(bad.error).toContain("word: is refused");
  });
});

const cause = new Error("the cause");
test.each([
  ["AgentRunnerError", ["OWN", "said", { cause }], "OWN", { cause }, /^said$/],
  ["AgentNotFoundError", ["x"], "AGENT_NOT_FOUND", { agentId: "x" }, /Agent "x" not found/],
  ["ToolNotFoundError", ["saw", cause], "TOOL_NOT_FOUND", { toolName: "saw", cause }, /saw.*not found/],
  ["ToolExecutionError", ["saw", cause], "TOOL_EXECUTION_ERROR", { toolName: "saw", cause }, /saw.*the cause/],
  ["ModelError", ["p", "m", "said", cause], "MODEL_ERROR", { provider: "p", model: "m", cause }, /p\/m.*said/],
  ["ProviderNotFoundError", ["acme"], "PROVIDER_NOT_FOUND", { provider: "acme" }, /acme.*openai.*anthropic.*google/],
  ["InvocationCancelledError", ["said"], "INVOCATION_CANCELLED", {}, /said/],
  ["MaxStepsExceededError", ["bot", 7], "MAX_STEPS_EXCEEDED", { agentId: "bot", maxSteps: 7 }, /bot.*7/],
  ["MaxRecursionDepthError", ["bot", 7], "MAX_RECURSION_DEPTH", { agentId: "bot", maxDepth: 7 }, /bot.*7/],
  ["RetryExhaustedError", [7, cause], "RETRY_EXHAUSTED", { attempts: 7, cause }, /7.*the cause/],
  ["ValidationError", ["said"], "VALIDATION_ERROR", { details: [] }, /said/],
])("%s has its name, code, fields and message", (name, args, code, fields, message) => {
  const error = new core[name](...args);
  expect(error).toBeInstanceOf(core.AgentRunnerError);
  expect(error).toBeInstanceOf(Error);
  expect(error).toMatchObject({ name, code, ...fields });
  expect(error.message).toMatch(message);
});

const small = { provider: "openai", name: "gpt-4o-mini" };
const large = { provider: "openai", name: "gpt-4o" };
const claude = { provider: "anthropic", name: "claude-sonnet-4-20250514" };
const TEMPLATES = {
  chatbot: { name: "Chatbot", model: small },
  summarizer: { name: "Summarizer", model: small },
  dataExtractor: { name: "Data Extractor", model: { ...small, temperature: 0 } },
  customerSupport: { name: "Customer Support", model: large },
  researcher: { name: "Researcher", model: large, contextWrite: true },
  codeReviewer: { name: "Code Reviewer", model: claude },
  creativeWriter: { name: "Creative Writer", model: { ...claude, temperature: 0.8 } },
  fitnessCoach: { name: "Fitness Coach", model: claude, contextWrite: true },
};

test("the templates are exported together, by default and by name, and each makes an agent", () => {
  const { templates } = templateModule;
  expect(templateModule.default).toBe(templates);
  expect(Object.keys(templates).sort()).toEqual(Object.keys(TEMPLATES).sort());
  for (const [key, fields] of Object.entries(TEMPLATES)) {
    const words = expect.stringMatching(/\w+ \w+/);
    expect(templateModule[key]).toBe(templates[key]);
    expect(templates[key]).toEqual({ ...fields, description: words, systemPrompt: words });
    expect(defineAgent({ ...templates[key], id: key }).id).toBe(key);
  }
});
