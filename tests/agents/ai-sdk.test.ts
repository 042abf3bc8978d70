// The AI SDK's own provider packages, pointed at a loopback server.
import { once } from "node:events";
import { inspect } from "node:util";
import { crc32 } from "node:zlib";
import { AISDKModelProvider, createRunner, InvocationCancelledError, ModelError } from "@agent-runner/core";
import { createAmazonBedrock } from "@ai-sdk/amazon-bedrock";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createAzure } from "@ai-sdk/azure";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { createAnthropic as createAnthropic2 } from "anthropic-spec2";
import { createAnthropic as createAnthropic4 } from "anthropic-spec4";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { STDIO } from "../mcp/support.ts";
import { answer, EVENT_STREAM, eventText, json, KEY, run, serveModel, sse, WIRE } from "../support/model-server.ts";
import { agent, inline, QUICK_RETRY, tool } from "../support/scripted-model.ts";

const PNG = "iVBORw0KGgo=";
const CLAUDE = "claude-sonnet-4-6";
const AWS = { region: "us-east-1", accessKeyId: "AKIAMADEUP0123456789", secretAccessKey: "made-up", apiKey: "" };
const claude = (create) => (baseURL) => create({ baseURL, apiKey: KEY })(CLAUDE);
const gpt = (baseURL) => createOpenAI({ baseURL, apiKey: KEY }).chat("gpt-4o");
const CLAUDES = [
  ["v2", claude(createAnthropic2)],
  ["v3", claude(createAnthropic)],
  ["v4", claude(createAnthropic4)],
];
const PACKAGES = [
  ...CLAUDES.map(([version, make]) => [`anthropic ${version}`, "anthropic", make]),
  ["openai", "openai", gpt],
  ["azure", "openai", (baseURL) => createAzure({ baseURL, apiKey: KEY }).chat("my-deployment")],
  ["google", "google", (baseURL) => createGoogleGenerativeAI({ baseURL, apiKey: KEY })("gemini-2.5-flash")],
];
const add = tool("math.add", ({ a, b }) => a + b, { input: z.object({ a: z.number(), b: z.number() }) });
const addCall = (body) => {
  const [offered] = body.tools[0].functionDeclarations ?? body.tools;
  return { id: "c1", name: offered.name ?? offered.function.name, args: { a: 2, b: 3 } };
};
const failure = (promise) => promise.catch((error) => error);

async function using(make, handlers, { agent: fields = {}, ...config } = {}) {
  const { baseURL, requests } = await serveModel(...handlers);
  const runner = createRunner({ retry: QUICK_RETRY, ...config });
  runner.registerAgent(agent("a", { model: make(baseURL), tools: inline(config.tools), ...fields }));
  onTestFinished(() => runner.shutdown());
  return { runner, requests };
}

async function eventsOf(stream) {
  const events = [];
  for await (const event of stream) events.push(event);
  return (type) => events.filter((event) => event.type === type);
}

describe.each(PACKAGES)("%s", (_, wire, make) => {
  test.each(["invoke", "stream"])("%s runs a tool whose name the vendor would refuse", async (mode) => {
    const replies = [answer(wire, (body) => ({ calls: [addCall(body)] })), answer(wire, "It is 5 📮")];
    const { runner, requests } = await using(make, replies, { tools: [add] });
    expect(await run(runner, mode, "2 + 3?")).toMatchObject({
      output: "It is 5 📮",
      toolCalls: [{ name: "math.add", input: { a: 2, b: 3 }, output: 5 }],
      usage: { promptTokens: 14, completionTokens: 8, totalTokens: 22 },
      finishReason: "stop",
    });
    expect(addCall(requests[0].body).name).toMatch(/^[\w-]+$/);
    expect(JSON.stringify(requests[1].body)).toMatch(/"(content|text)":"5"/);
  });

  test("an attachment and a tool's image are sent as images, and never as text", async () => {
    const args = { content: [{ type: "image", mimeType: "image/png", data: PNG }] };
    const replies = [answer(wire, { calls: [{ id: "c1", name: "mcp__kit__reply", args }] }), answer(wire, "Seen")];
    const { runner, requests } = await using(make, replies, {
      mcp: { servers: { kit: STDIO } },
      agent: { tools: [{ type: "mcp", server: "kit", tools: ["reply"] }] },
    });
    await runner.invoke("a", "Look", { attachments: [{ mediaType: "image/png", data: PNG }] });
    const holders = [];
    const turns = requests[1].body.messages ?? requests[1].body.contents;
    JSON.stringify(
      turns.filter(({ role }) => role !== "assistant" && role !== "model"),
      (key, value) => (typeof value === "string" && value.includes(PNG) ? holders.push(key) : value),
    );
    expect(holders).toEqual(wire === "openai" ? ["url", "url"] : ["data", "data"]);
  });

  test("a stream that is cut short is an error", async () => {
    const events = WIRE[wire]({ text: "Half an answer" }).events.slice(0, wire === "anthropic" ? 5 : 2);
    const { runner } = await using(make, [sse(events)]);
    const error = await failure(run(runner, "stream", "Hi"));
    expect(error).toBeInstanceOf(ModelError);
    expect(error.partialText).toBe("Half an answer");
  });
});

describe.each(CLAUDES)("specification %s", (_, make) => {
  const lead = [
    { type: "thinking", thinking: "Let me add.", signature: "signed" },
    { type: "redacted_thinking", data: "sealed" },
  ];
  const usage = { input_tokens: 7, output_tokens: 4, cache_read_input_tokens: 100, cache_creation_input_tokens: 20 };
  const replies = [answer("anthropic", (body) => ({ lead, calls: [addCall(body)], usage })), answer("anthropic", "5")];

  test.each(["invoke", "stream"])("%s hands reasoning back, and counts the cache", async (mode) => {
    const { runner, requests } = await using(make, replies, { tools: [add] });
    const result = await run(runner, mode, "2 + 3?");
    expect(requests[1].body.messages[1].content).toMatchObject([...lead, { type: "tool_use", input: { a: 2, b: 3 } }]);
    expect(result.usage).toMatchObject({ promptTokens: 134, cachedTokens: 100, cacheWriteTokens: 20 });
  });

  test("reasoning and a tool's input are streamed", async () => {
    const { runner } = await using(make, replies, { tools: [add] });
    const of = await eventsOf(runner.stream("a", "2 + 3?"));
    const joined = (type) => of(type).reduce((all, { text }) => all + text, "");
    expect(["reasoning-delta", "tool-input-delta", "text-delta"].map(joined)).toEqual([
      "Let me add.",
      '{"a":2,"b":3}',
      "5",
    ]);
    expect(of("tool-input-delta")[0]).toMatchObject({ id: "c1", name: "math.add" });
  });

  test("an overload inside a stream is retried", async () => {
    const [start] = WIRE.anthropic({ text: "" }).events;
    const overloaded = sse([start, { type: "error", error: { type: "overloaded_error", message: "Overloaded" } }]);
    const { runner } = await using(make, [overloaded, answer("anthropic", "Back")]);
    expect((await run(runner, "stream", "Hi")).output).toBe("Back");
  });
});

test("a stored agent names a Bedrock model, with its settings, through `providers`", async () => {
  const converse = (content, stopReason) =>
    json({
      output: { message: { role: "assistant", content } },
      stopReason,
      usage: { inputTokens: 5, outputTokens: 2, totalTokens: 47, cacheReadInputTokens: 30, cacheWriteInputTokens: 10 },
    });
  const turn = [
    { reasoningContent: { reasoningText: { text: "Hm.", signature: "signed" } } },
    { toolUse: { toolUseId: "c1", name: "now", input: {} } },
  ];
  const { baseURL, requests } = await serveModel(converse(turn, "tool_use"), converse([{ text: "Noon" }], "end_turn"));
  const tools = [tool("now", () => "12:00")];
  const runner = createRunner({ tools, providers: { bedrock: createAmazonBedrock({ ...AWS, baseURL }) } });
  const name = "arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-sonnet-4-6";
  await runner.agents.putAgent(agent("a", { model: `bedrock/${name}`, tools: inline(tools) }));
  expect(await runner.invoke("a", "Time?")).toMatchObject({
    output: "Noon",
    model: `bedrock/${name}`,
    usage: { promptTokens: 90, cachedTokens: 60, cacheWriteTokens: 20 },
  });
  expect(requests[0].url).toBe(`/v1/model/${encodeURIComponent(name)}/converse`);
  expect(requests[0].headers.authorization).toContain(`Credential=${AWS.accessKeyId}`);
  expect(requests[1].body.messages[1].content).toEqual(turn);

  const options = { bedrock: { additionalModelRequestFields: { top_k: 3 } } };
  await runner.invoke("a", "Time?", {
    model: { provider: "bedrock", name, maxTokens: 9, promptCaching: true, options },
  });
  expect(requests[2].body).toMatchObject({
    system: [{ text: "You are a." }, { cachePoint: { type: "default" } }],
    inferenceConfig: { maxTokens: 9 },
    additionalModelRequestFields: { top_k: 3 },
  });
});

/** One message of AWS's binary event stream. */
function awsEvent(type, payload) {
  const header = (name, value) => [name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)];
  const number = (value) => Buffer.from(Uint32Array.of(value).buffer).swap32();
  const withChecksum = (...pieces) => Buffer.concat([...pieces, number(crc32(Buffer.concat(pieces)))]);
  const headers = Buffer.from([...header(":message-type", "event"), ...header(":event-type", type)]);
  const body = Buffer.from(JSON.stringify(payload));
  return withChecksum(withChecksum(number(headers.length + body.length + 16), number(headers.length)), headers, body);
}

test("Bedrock streams reasoning, and gets it back signed", async () => {
  const delta = (contentBlockIndex, delta) => awsEvent("contentBlockDelta", { contentBlockIndex, delta });
  const stop = (contentBlockIndex) => awsEvent("contentBlockStop", { contentBlockIndex });
  const usage = awsEvent("metadata", { usage: { inputTokens: 5, outputTokens: 2, totalTokens: 7 } });
  const stream = (stopReason, events) => (response) =>
    response.end(Buffer.concat([...events, awsEvent("messageStop", { stopReason }), usage]));
  const replies = [
    stream("tool_use", [
      delta(0, { reasoningContent: { text: "Hm." } }),
      delta(0, { reasoningContent: { signature: "signed" } }),
      stop(0),
      awsEvent("contentBlockStart", { contentBlockIndex: 1, start: { toolUse: { toolUseId: "c1", name: "now" } } }),
      stop(1),
    ]),
    stream("end_turn", [delta(0, { text: "Noon" }), stop(0)]),
  ];
  const make = (baseURL) => createAmazonBedrock({ ...AWS, baseURL })(`us.anthropic.${CLAUDE}`);
  const { runner, requests } = await using(make, replies, { tools: [tool("now", () => "12:00")] });
  const of = await eventsOf(runner.stream("a", "Time?"));
  expect(of("reasoning-delta")).toMatchObject([{ text: "Hm." }]);
  expect(of("done")[0].result).toMatchObject({ output: "Noon", usage: { totalTokens: 14 } });
  expect(requests[1].body.messages[1].content).toEqual([
    { reasoningContent: { reasoningText: { text: "Hm.", signature: "signed" } } },
    { toolUse: { toolUseId: "c1", name: "now", input: {} } },
  ]);
});

test("Azure's encrypted reasoning outlasts a pause, and resuming asks for the object again", async () => {
  const usage = { input_tokens: 5, output_tokens: 9, output_tokens_details: { reasoning_tokens: 6 } };
  const reply = (...output) => json({ id: "resp_1", created_at: 1, model: "gpt-5", output, usage });
  const reasoning = { type: "reasoning", id: "rs_1", encrypted_content: "sealed", summary: [] };
  const text = { type: "output_text", text: "Paid", annotations: [] };
  const { baseURL, requests } = await serveModel(
    reply(reasoning, { type: "function_call", id: "fc_1", call_id: "c1", name: "pay", arguments: "{}" }),
    reply({ type: "message", id: "msg_1", role: "assistant", content: [text] }),
  );
  const model = () => ({ model: createAzure({ baseURL, apiKey: KEY })("gpt-5"), options: { azure: { store: false } } });
  const tools = [tool("pay", () => "ok", { needsApproval: true })];
  const runner = createRunner({ tools });
  runner.registerAgent(agent("a", { tools: inline(tools) }));
  const { pause } = await runner.invoke("a", "Pay", { model: model(), pauseForApproval: true });
  await expect(runner.resume(pause, { c1: true })).rejects.toThrow(/Pass `model` again/);
  const result = await runner.resume(pause, { c1: true }, { model: model() });
  expect(result).toMatchObject({ output: "Paid", usage: { reasoningTokens: 12 } });
  expect(requests[1].body.input.slice(2)).toMatchObject([
    { type: "reasoning", encrypted_content: "sealed" },
    { type: "function_call", call_id: "c1" },
    { type: "function_call_output", output: "ok" },
  ]);
});

test("Gemini's thought signature survives being stored as JSON", async () => {
  const lead = [{ functionCall: { name: "now", args: {} }, thoughtSignature: "signed" }];
  const { baseURL, requests } = await serveModel(answer("google", { lead }));
  const provider = new AISDKModelProvider({ gemini: createGoogleGenerativeAI({ baseURL, apiKey: KEY }) });
  const [model, question] = [
    { provider: "gemini", name: "gemini-3-pro" },
    { role: "user", content: "Time?" },
  ];
  const { toolCalls, providerData } = await provider.generateText({ model, messages: [question] });
  const turn = JSON.parse(JSON.stringify({ role: "assistant", content: "", toolCalls, providerData }));
  const result = { role: "tool", content: "12:00", toolCallId: toolCalls[0].id, toolName: "now" };
  await provider.generateText({ model, messages: [question, turn, result] });
  expect(requests[1].body.contents[1].parts).toMatchObject(lead);
});

test.each([
  [z.object({ n: z.number() }), '{"n":1}', { n: 1 }, true],
  [z.object({ n: z.number().optional() }), "{}", {}, false],
  [z.array(z.number()), '{"value":[1]}', [1], true],
])("structured output is strict only where OpenAI allows it: %#", async (outputSchema, text, parsed, strict) => {
  const { runner, requests } = await using(gpt, [answer("openai", text)], { agent: { outputSchema } });
  const of = await eventsOf(runner.stream("a", "Go"));
  expect(of("done")[0].result.parsed).toEqual(parsed);
  expect(of("text-delta").reduce((all, delta) => all + delta.text, "")).toBe(JSON.stringify(parsed));
  expect(requests[0].body.response_format.json_schema.strict).toBe(strict);
});

test("a built-in vendor and a model object fall back to each other within a run", async () => {
  const refuse = json({ error: { message: "No" } }, 400);
  const lead = [{ type: "thinking", thinking: "Hm.", signature: "signed" }];
  const own = await serveModel(
    answer("anthropic", (body) => ({ lead, calls: [addCall(body)] })),
    refuse,
  );
  const builtIn = await serveModel(refuse);
  const last = await serveModel(answer("openai", "5"));
  const { runner } = await using(() => claude(createAnthropic)(own.baseURL), [], {
    tools: [add],
    providers: { local: { baseURL: builtIn.baseURL } },
    agent: { fallbackModels: ["local/llama3", { model: gpt(last.baseURL), temperature: 0.5 }] },
  });
  expect(await runner.invoke("a", "2 + 3?")).toMatchObject({ output: "5", model: "openai.chat/gpt-4o" });
  expect([builtIn.requests.length, last.requests[0].body.temperature]).toEqual([1, 0.5]);
  expect(JSON.stringify(last.requests[0].body)).not.toContain("signed");
});

test("a rate limit and a broken connection are retried, and a long wait ends the retries", async () => {
  const limited = (wait) => json({ error: { message: "Slow down" } }, 429, wait);
  const handlers = [limited({ "retry-after-ms": "1" }), (response) => response.destroy(), answer("openai", "Hi")];
  const { runner, requests } = await using(gpt, [...handlers, limited({ "retry-after": "120" })]);
  expect((await runner.invoke("a", "Hi")).output).toBe("Hi");
  const error = await failure(runner.invoke("a", "Hi"));
  expect(error).toMatchObject({ attempts: 1, cause: { status: 429, retryAfterMs: 120_000 } });
  expect(requests).toHaveLength(4);
});

test.each([
  [400, KEY, gpt],
  [403, AWS.accessKeyId, (baseURL) => createAmazonBedrock({ ...AWS, baseURL })("amazon.nova-pro-v1:0")],
])("a key that a %i quotes reaches no error, log or definition", async (status, key, make) => {
  const message = `The key ${key} is wrong`;
  const { runner, requests } = await using(make, [json({ message, error: { message } }, status)]);
  const error = await failure(runner.invoke("a", "Hi"));
  expect(error).toMatchObject({ status, message: expect.stringContaining("The key [redacted] is wrong") });
  expect(inspect([error, await runner.logs.getLogs(), await runner.getAgent("a")], { depth: 9 })).not.toContain(key);
  expect(requests).toHaveLength(1);
});

test.each(["invoke", "stream"])("cancelling %s closes the request", async (mode) => {
  const controller = new AbortController();
  let closed: Promise<unknown> | undefined;
  function hang(response) {
    closed = once(response, "close");
    if (mode === "invoke") return controller.abort();
    response.writeHead(200, EVENT_STREAM).write(eventText(WIRE.openai({ text: "Hi" }).events.slice(0, 1)));
  }
  const { runner } = await using(gpt, [hang]);
  async function work(options) {
    if (mode === "invoke") return runner.invoke("a", "Hi", options);
    for await (const _ of runner.stream("a", "Hi", options)) controller.abort();
  }
  expect(await failure(work({ signal: controller.signal }))).toBeInstanceOf(InvocationCancelledError);
  await closed;
});
