// What each vendor is sent, and what is read from its replies.
import { AISDKModelProvider, createRunner } from "@agent-runner/core";
import { afterEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { answer, json, KEY, MODEL_NAMES, run, serveModel, wired } from "../support/model-server.ts";
import { agent, collect, rejection, tool } from "../support/scripted-model.ts";

afterEach(() => vi.unstubAllEnvs());

const execute = ({ city }) => (city === "Oslo" ? { degrees: 3 } : Promise.reject(new Error("no such city")));
const weather = tool("weather", execute, { input: z.object({ city: z.string() }) });
const parameters = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
const about = { name: "weather", description: "Runs weather" };
const calls = ["Oslo", "Oz"].map((city, at) => ({ id: `c${at}`, name: "weather", args: { city } }));
const [found, missing] = ['{"degrees":3}', '{"error":"no such city"}'];

const chatRequest = (name, lengthField) => (isStreamed) => ({
  url: "/v1/chat/completions",
  headers: { authorization: `Bearer ${KEY}` },
  body: {
    model: name,
    temperature: 0.5,
    top_p: 0.9,
    [lengthField]: 64,
    ...(isStreamed && { stream: true, stream_options: { include_usage: true } }),
    tools: [{ type: "function", function: { ...about, parameters } }],
    messages: [
      { role: "system", content: "You are a." },
      { role: "user", content: "hi" },
      {
        role: "assistant",
        content: "Looking",
        tool_calls: calls.map(({ id, name, args }) => ({
          id,
          type: "function",
          function: { name, arguments: JSON.stringify(args) },
        })),
      },
      { role: "tool", tool_call_id: "c0", content: found },
      { role: "tool", tool_call_id: "c1", content: missing },
    ],
  },
});

const SECOND_REQUEST = {
  openai: chatRequest("gpt-4o", "max_completion_tokens"),
  local: chatRequest("llama3", "max_tokens"),
  anthropic: (isStreamed) => ({
    url: "/v1/messages",
    headers: { "x-api-key": KEY, "anthropic-version": "2023-06-01" },
    body: {
      model: "claude-sonnet-4-6",
      temperature: 0.5,
      top_p: 0.9,
      max_tokens: 64,
      ...(isStreamed && { stream: true }),
      system: "You are a.",
      tools: [{ ...about, input_schema: parameters }],
      messages: [
        { role: "user", content: [{ type: "text", text: "hi" }] },
        {
          role: "assistant",
          content: [
            { type: "text", text: "Looking" },
            ...calls.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: args })),
          ],
        },
        {
          role: "user",
          content: [
            { type: "tool_result", tool_use_id: "c0", content: found },
            { type: "tool_result", tool_use_id: "c1", content: missing, is_error: true },
          ],
        },
      ],
    },
  }),
  google: (isStreamed) => ({
    url: `/v1/models/gemini-2.5-flash:${isStreamed ? "streamGenerateContent?alt=sse" : "generateContent"}`,
    headers: { "x-goog-api-key": KEY },
    body: {
      generationConfig: { temperature: 0.5, topP: 0.9, maxOutputTokens: 64 },
      systemInstruction: { parts: [{ text: "You are a." }] },
      tools: [{ functionDeclarations: [{ ...about, parameters }] }],
      contents: [
        { role: "user", parts: [{ text: "hi" }] },
        { role: "model", parts: [{ text: "Looking" }, ...calls.map(({ id, ...call }) => ({ functionCall: call }))] },
        {
          role: "user",
          parts: [found, missing].map((it) => ({ functionResponse: { name: "weather", response: JSON.parse(it) } })),
        },
      ],
    },
  }),
};

const CACHED_USAGE = {
  openai: {
    prompt_tokens: 100,
    completion_tokens: 30,
    prompt_tokens_details: { cached_tokens: 80 },
    completion_tokens_details: { reasoning_tokens: 20 },
  },
  anthropic: { input_tokens: 5, cache_read_input_tokens: 80, cache_creation_input_tokens: 15, output_tokens: 30 },
  google: { promptTokenCount: 100, cachedContentTokenCount: 80, candidatesTokenCount: 10, thoughtsTokenCount: 20 },
};

describe.each(["invoke", "stream"])("%s", (mode) => {
  test.each(Object.keys(SECOND_REQUEST))("%s gets a step's calls and results in its own form", async (provider) => {
    const handlers = [answer(provider, { text: "Looking", calls }), answer(provider, "Cold")];
    const config = { tools: [weather], model: { temperature: 0.5, topP: 0.9, maxTokens: 64 } };
    const { runner, requests } = await wired(provider, handlers, {
      ...config,
      settings: { headers: { "x-own": "1" } },
    });
    const result = await run(runner, mode, "hi");
    const { url, headers, body } = SECOND_REQUEST[provider](mode === "stream");
    expect(requests[1].body).toEqual(body);
    expect(requests[1]).toMatchObject({
      url,
      headers: { ...headers, "x-own": "1", "content-type": "application/json" },
    });
    expect(result).toMatchObject({
      output: "Cold",
      finishReason: "stop",
      model: `${provider}/${MODEL_NAMES[provider]}`,
    });
    expect(result.usage).toStrictEqual({ promptTokens: 14, completionTokens: 8, totalTokens: 22 });
    expect(new Set(result.toolCalls.map(({ id }) => id)).size).toBe(2);
  });

  test.each([
    ["openai", { reasoningTokens: 40 }],
    ["anthropic", { cacheWriteTokens: 30 }],
    ["google", { reasoningTokens: 40 }],
  ])("%s's cached and reasoning tokens are part of the totals", async (provider, own) => {
    const usage = CACHED_USAGE[provider];
    const { runner } = await wired(provider, [
      answer(provider, { calls, usage }),
      answer(provider, { text: "ok", usage }),
    ]);
    const totals = { promptTokens: 200, completionTokens: 60, totalTokens: 260, cachedTokens: 160 };
    expect((await run(runner, mode, "hi")).usage).toStrictEqual({ ...totals, ...own });
  });

  test.each([
    ["openai", "length"],
    ["openai", "content_filter"],
    ["anthropic", "max_tokens"],
    ["anthropic", "refusal"],
    ["google", "MAX_TOKENS"],
    ["google", "SAFETY"],
    ["google", "MALFORMED_FUNCTION_CALL"],
  ])("%s ending with %s is no answer", async (provider, reason) => {
    const { runner } = await wired(provider, [answer(provider, { text: "half", reason })]);
    await expect(run(runner, mode, "hi")).rejects.toMatchObject({ name: "ModelError", partialText: "half" });
  });
});

test.each([
  ["openai", ["messages", "model"]],
  ["anthropic", ["max_tokens", "messages", "model", "system"]],
  ["google", ["contents", "systemInstruction"]],
])("%s is sent nothing that was not set", async (provider, fields) => {
  const { runner, requests } = await wired(provider, [answer(provider, "ok")]);
  await runner.invoke("a", "hi");
  expect(Object.keys(requests[0].body).sort()).toEqual(fields);
  expect(requests[0].body.max_tokens).toBe(provider === "anthropic" ? 4096 : undefined);
});

test("options are merged into the body, but take over neither the conversation nor the endpoint", async () => {
  const other = await serveModel(answer("google", "wrong"));
  const options = { generationConfig: { topK: 3 }, contents: [] };
  const model = { temperature: 1, options, baseURL: other.baseURL, apiKey: "other" };
  const { runner, requests } = await wired("google", [answer("google", "ok")], { model });
  expect((await runner.invoke("a", "hi")).output).toBe("ok");
  const body = { generationConfig: { temperature: 1, topK: 3 }, contents: [{ role: "user" }] };
  expect(requests).toMatchObject([{ body, headers: { "x-goog-api-key": KEY } }]);
});

test("promptCaching marks the system prompt and the newest block alone", async () => {
  const handlers = [answer("anthropic", { calls }), answer("anthropic", "ok")];
  const { runner, requests } = await wired("anthropic", handlers, { model: { promptCaching: true }, tools: [weather] });
  await runner.invoke("a", "hi");
  for (const { body } of requests) {
    const cache_control = { type: "ephemeral" };
    expect(body.system).toEqual([{ type: "text", text: "You are a.", cache_control }]);
    expect(body.messages.at(-1).content.at(-1)).toMatchObject({ cache_control });
    expect(JSON.stringify(body).match(/cache_control/g)).toHaveLength(2);
  }
});

test("a default temperature is dropped when the model refuses it, and an agent's own is not", async () => {
  const refusal = json({ error: { message: "Unsupported parameter: temperature" } }, 400);
  const handler = (response, request) =>
    ("temperature" in request.body ? refusal : answer("local", "ok"))(response, request);
  const lent = await wired("local", [handler], { defaults: { temperature: 0.7 } });
  expect((await lent.runner.invoke("a", "hi")).output).toBe("ok");
  const own = await wired("local", [handler], { model: { temperature: 0.7 } });
  await expect(own.runner.invoke("a", "hi")).rejects.toMatchObject({ status: 400 });
});

test.each([
  ["openai", "OPENAI"],
  ["anthropic", "ANTHROPIC"],
  ["google", "GOOGLE_GENERATIVE_AI"],
])("%s reads its variables at call time, and the config beats them", async (provider, prefix) => {
  const fromVariables = await serveModel(answer(provider, "variables"));
  vi.stubEnv(`${prefix}_BASE_URL`, `${fromVariables.baseURL}/`);
  vi.stubEnv(`${prefix}_API_KEY`, undefined);
  const runner = createRunner();
  runner.registerAgent(agent("a", { model: { provider, name: "m" } }));
  const error = await rejection(runner.invoke("a", "hi"));
  expect(error).toMatchObject({ name: "ModelError", message: expect.stringContaining(`${prefix}_API_KEY`) });
  expect(fromVariables.requests).toEqual([]);

  vi.stubEnv(`${prefix}_API_KEY`, "late-key");
  expect((await runner.invoke("a", "hi")).output).toBe("variables");
  expect(JSON.stringify(fromVariables.requests[0].headers)).toContain("late-key");
  expect(fromVariables.requests[0].url).not.toContain("//");

  const configured = await wired(provider, [answer(provider, "config")]);
  expect((await configured.runner.invoke("a", "hi")).output).toBe("config");
  expect(JSON.stringify(configured.requests[0].headers)).toContain(KEY);
});

test("a compatible server needs a base URL, and gets no vendor's key", async () => {
  vi.stubEnv("OPENAI_API_KEY", KEY);
  const { runner, requests } = await wired("local", [answer("local", "ok")], { settings: { apiKey: undefined } });
  await runner.invoke("a", "hi");
  expect(requests[0].headers).not.toHaveProperty("authorization");
  runner.registerAgent(agent("a", { model: { provider: "acme", name: "m" } }));
  await expect(runner.invoke("a", "hi")).rejects.toMatchObject({ name: "ProviderNotFoundError", provider: "acme" });
});

test("the built-in provider works alone", async () => {
  const { baseURL } = await serveModel(answer("local", { text: "Looking", calls }));
  const provider = new AISDKModelProvider({ local: { baseURL } });
  const request = { model: { provider: "local", name: "m" }, messages: [{ role: "user", content: "hi" }] };
  const usage = { promptTokens: 7, completionTokens: 4, totalTokens: 11 };
  const whole = { text: "Looking", toolCalls: calls, usage, finishReason: "tool-calls" };
  expect(await provider.generateText(request)).toEqual(whole);
  const stream = await provider.streamText(request);
  expect(await collect(stream.textStream)).toEqual(["Lo", "oking"]);
  const parts = [stream.toolCalls, stream.usage, stream.finishReason, stream.toResult()];
  expect(await Promise.all(parts)).toEqual([calls, usage, "tool-calls", whole]);
});
