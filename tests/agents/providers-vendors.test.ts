// What single vendors send and demand.
import { AISDKModelProvider } from "@agent-runner/core";
import { describe, expect, test } from "vitest";
import { answer, candidate, chunk, json, KEY, run, serveModel, sse, WIRE, wired } from "../support/model-server.ts";
import { calling, tool } from "../support/scripted-model.ts";

const tools = [tool("t", () => "ran")];
const calls = calling("t").toolCalls;
const schema = { type: "object", properties: { n: { type: "number" } }, required: ["n"] };
const counts = { prompt_tokens: 20, completion_tokens: 2, total_tokens: 22 };

describe.each(["invoke", "stream"])("%s", (mode) => {
  const search = { type: "server_tool_use", id: "s1", name: "web_search", input: { query: "tides" } };
  const paused = answer("anthropic", { lead: [{ type: "text", text: "Looking. " }, search], reason: "pause_turn" });

  test("Anthropic's paused turn is continued, and goes back as one turn", async () => {
    const handlers = [paused, answer("anthropic", { calls }), paused, paused, answer("anthropic", "Found.")];
    const { runner, requests } = await wired("anthropic", handlers, { tools });
    const usage = { promptTokens: 35, completionTokens: 20, totalTokens: 55 };
    expect(await run(runner, mode, "hi")).toMatchObject({
      output: "Looking. Looking. Found.",
      usage,
      finishReason: "stop",
    });
    const soFar = [{ type: "text", text: "Looking. " }, search];
    expect(requests[1].body.messages.slice(1)).toEqual([{ role: "assistant", content: soFar }]);
    expect(requests[2].body.messages[1].content).toMatchObject([...soFar, { type: "tool_use" }]);
    expect(requests[4].body.messages.slice(3)).toEqual([{ role: "assistant", content: [...soFar, ...soFar] }]);
  });

  test("a turn that never stops pausing is an error", async () => {
    const { runner, requests } = await wired("anthropic", [paused]);
    await expect(run(runner, mode, "hi")).rejects.toThrow("still paused");
    expect(requests).toHaveLength(11);
  });

  test("a call from Anthropic's own code goes back with its caller and its container", async () => {
    const caller = { type: "code_execution_20250825", tool_id: "s1" };
    const content = [{ type: "tool_use", id: "c1", name: "t", input: { n: 1 }, caller }];
    const message = { content, container: { id: "box" }, stop_reason: "tool_use", usage: {} };
    const first =
      mode === "invoke" ? json(message) : sse([{ type: "message_start", message }, { type: "message_stop" }]);
    const { runner, requests } = await wired("anthropic", [first, answer("anthropic", "ok")], { tools });
    expect((await run(runner, mode, "hi")).toolCalls).toMatchObject([{ input: { n: 1 }, output: "ran" }]);
    expect(requests[1].body).toMatchObject({ container: "box", messages: [{}, { content }, {}] });
  });

  test.each([
    [
      "xAI's reasoning",
      "local",
      { ...counts, total_tokens: 52, completion_tokens_details: { reasoning_tokens: 30 } },
      { completionTokens: 32, reasoningTokens: 30 },
    ],
    [
      "reasoning that is already counted",
      "local",
      { ...counts, completion_tokens_details: { reasoning_tokens: 1 } },
      { completionTokens: 2 },
    ],
    ["Mistral's cache reads", "local", { ...counts, num_cached_tokens: 8 }, { cachedTokens: 8 }],
    ["Moonshot's cache reads", "local", { ...counts, cached_tokens: 8 }, { cachedTokens: 8 }],
    ["DeepSeek's cache reads", "local", { ...counts, prompt_cache_hit_tokens: 8 }, { cachedTokens: 8 }],
    [
      "cache writes",
      "openai",
      { ...counts, prompt_tokens_details: { cache_write_tokens: 8 } },
      { promptTokens: 20, cacheWriteTokens: 8 },
    ],
    [
      "the details of a response",
      "responses",
      {
        input_tokens: 9,
        output_tokens: 4,
        input_tokens_details: { cached_tokens: 1, cache_write_tokens: 2 },
        output_tokens_details: { reasoning_tokens: 3 },
      },
      { totalTokens: 13, cachedTokens: 1, cacheWriteTokens: 2, reasoningTokens: 3 },
    ],
    ["Gemini's tool-use prompts", "google", { promptTokenCount: 5, toolUsePromptTokenCount: 30 }, { promptTokens: 35 }],
    [
      "Anthropic's compaction",
      "anthropic",
      {
        input_tokens: 5,
        output_tokens: 2,
        iterations: [
          { type: "compaction", input_tokens: 90, output_tokens: 10 },
          { type: "message", input_tokens: 5, output_tokens: 2 },
        ],
      },
      { promptTokens: 95, completionTokens: 12 },
    ],
  ])("usage has %s", async (_, provider, usage, expected) => {
    const { runner } = await wired(provider, [answer(provider, { text: "ok", usage })]);
    expect((await run(runner, mode, "hi")).usage).toMatchObject(expected);
  });
});

test("Groq's counts are read from its own field", async () => {
  const { runner } = await wired("local", [
    sse([{ ...chunk({ content: "ok" }, "stop"), x_groq: { usage: counts } }, "[DONE]"]),
  ]);
  expect((await run(runner, "stream", "hi")).usage.totalTokens).toBe(22);
});

test("Anthropic's streamed citations and compaction go back whole", async () => {
  const block = (index, content_block, delta) => [
    { type: "content_block_start", index, content_block },
    { type: "content_block_delta", index, delta },
    { type: "content_block_stop", index },
  ];
  const citation = { type: "web_search_result_location", cited_text: "high" };
  const events = WIRE.anthropic({ calls }).events.toSpliced(
    1,
    0,
    ...block(8, { type: "compaction", content: null }, { type: "compaction_delta", content: "so far" }),
    ...block(9, { type: "text", text: "High." }, { type: "citations_delta", citation }),
  );
  const { runner, requests } = await wired("anthropic", [sse(events), answer("anthropic", "ok")], { tools });
  await run(runner, "stream", "hi");
  expect(requests[1].body.messages[1].content).toMatchObject([{ content: "so far" }, { citations: [citation] }, {}]);
});

test("Anthropic's message may start twice, but two messages are never joined", async () => {
  const start = (id) => ({ type: "message_start", message: { id, content: [] } });
  const rest = WIRE.anthropic({ text: "ok" }).events.slice(1);
  const handlers = ["a", "b"].map((id) => sse([start("a"), start(id), ...rest]));
  const { runner } = await wired("anthropic", handlers, { retry: { maxRetries: 0 } });
  expect((await run(runner, "stream", "hi")).output).toBe("ok");
  await expect(run(runner, "stream", "hi")).rejects.toThrow("another reply began");
});

test("Gemini's arguments may come in pieces, and are not run if they are cut off", async () => {
  const piece = (jsonPath, value) => ({ functionCall: { partialArgs: [{ jsonPath, ...value }], willContinue: true } });
  const events = [
    { functionCall: { name: "t", willContinue: true }, thoughtSignature: "seal" },
    piece("$.stops[0].town", { stringValue: "Ber" }),
    piece("$.stops[0].town", { stringValue: "gen" }),
    piece("$['party size']", { numberValue: 2 }),
  ].map((part) => candidate([part]));
  const ending = (reason) => sse([...events, candidate([], reason)]);
  const { runner, requests } = await wired("google", [ending("STOP"), ending("MAX_TOKENS")], { tools });
  await expect(run(runner, "stream", "hi")).rejects.toThrow("inside a call's arguments");
  const args = { stops: [{ town: "Bergen" }], "party size": 2 };
  expect(requests[1].body.contents[1].parts).toEqual([{ functionCall: { name: "t", args }, thoughtSignature: "seal" }]);
});

test("Gemini's Model Armor is a content filter", async () => {
  const { runner } = await wired("google", [answer("google", { reason: "MODEL_ARMOR" })]);
  await expect(runner.invoke("a", "hi")).rejects.toThrow("content filter");
});

test.each([
  ["gemini-3-pro", tools, { includeServerSideToolInvocations: true }],
  ["gemini-3-pro", [], undefined],
  ["gemini-2.5-flash", tools, undefined],
])("%s gets the flag for search only where it needs it (%#)", async (name, tools, toolConfig) => {
  const model = { name, options: { tools: [{ googleSearch: {} }] } };
  const { runner, requests } = await wired("google", [answer("google", "ok")], { model, tools });
  await runner.invoke("a", "hi");
  expect(requests[0].body.toolConfig).toEqual(toolConfig);
});

async function bodySentTo(provider, request, name = "m") {
  const { baseURL, requests } = await serveModel(answer("local", "{}"));
  await new AISDKModelProvider({ [provider]: { baseURL, apiKey: KEY } }).generateText({
    model: { provider, name },
    ...request,
  });
  return requests[0].body;
}

const user = { role: "user", content: "hi" };
const step = (id, providerData) => [
  { role: "assistant", content: "", toolCalls: [{ id, name: "t", args: {} }], providerData },
  { role: "tool", content: "ran", toolCallId: id, toolName: "t" },
];
const reasonedAt = (provider) => ({ openai: { reasoning_content: "pondering" }, source: { provider } });

test("DeepSeek gets reasoning_content on every turn, and no other server gets DeepSeek's", async () => {
  const messages = [
    user,
    ...step("a"),
    { role: "assistant", content: "ok" },
    user,
    ...step("b", reasonedAt("deepseek")),
  ];
  const reasoningSentTo = async (provider) =>
    (await bodySentTo(provider, { messages })).messages.flatMap((message) => message.reasoning_content ?? []);
  expect(await reasoningSentTo("deepseek")).toEqual(["", "", "pondering"]);
  expect(await reasoningSentTo("groq")).toEqual([]);
});

test.each([
  ["deepseek", false, "json_object"],
  ["deepseek", true, undefined],
  ["groq", false, "json_schema"],
  ["groq", true, undefined],
])("an output schema to %s (with tools: %s) goes as %s, or in the system prompt", async (provider, hasTools, type) => {
  const tools = hasTools ? [{ name: "t", description: "", parameters: schema }] : undefined;
  const body = await bodySentTo(provider, { messages: [user], tools, outputSchema: { name: "o", schema } });
  expect(body.response_format?.type).toBe(type);
  expect(body.messages[0].content.includes(JSON.stringify(schema))).toBe(type !== "json_schema");
});

test("a summary joins the system prompt", async () => {
  const system = ["Be brief.", "[Conversation Summary]\nThey met."].map((content) => ({ role: "system", content }));
  const { messages } = await bodySentTo("local", { messages: [...system, user] });
  expect(messages).toEqual([{ role: "system", content: "Be brief.\n\n[Conversation Summary]\nThey met." }, user]);
});

test.each([
  ["mistral", "m"],
  ["vllm", "mistralai/Devstral-Small"],
])("%s gets ids of nine characters, and no user after a tool", async (provider, name) => {
  const ids = ["toolu_01Aaaaaaaaaaa1", "toolu_01Aaaaaaaaaaa2", "Ab3Cd6Ef9"];
  const { messages } = await bodySentTo(provider, { messages: [user, ...ids.flatMap((id) => step(id)), user] }, name);
  const sent = messages.flatMap((message) => message.tool_calls?.[0].id ?? []);
  expect(sent.join()).toMatch(/^([a-zA-Z0-9]{9},){2}Ab3Cd6Ef9$/);
  expect(sent[0]).not.toBe(sent[1]);
  expect(messages.flatMap((message) => message.tool_call_id ?? [])).toEqual(sent);
  expect(messages.slice(-3).map(({ role }) => role)).toEqual(["tool", "assistant", "user"]);
});

test.each([
  [400, "true", 3],
  [503, "false", 1],
  [520, "perhaps", 3],
])("HTTP %i with x-should-retry: %s is tried %i times", async (status, header, attempts) => {
  const { runner, requests } = await wired("openai", [json({}, status, { "x-should-retry": header })]);
  await expect(runner.invoke("a", "hi")).rejects.toThrow(`HTTP ${status}`);
  expect(requests).toHaveLength(attempts);
});
