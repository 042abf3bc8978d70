// OpenAI's Responses API.
import { AISDKModelProvider } from "@agent-runner/core";
import { describe, expect, test } from "vitest";
import { answer, json, KEY, outputMessage, run, serveModel, sse, WIRE, wired } from "../support/model-server.ts";
import { calling, tool } from "../support/scripted-model.ts";

const tools = [tool("t", () => "ran")];
const calls = calling("t").toolCalls;
const say = (reply) => answer("responses", reply);
const thought = {
  type: "reasoning",
  id: "rs_1",
  summary: [{ type: "summary_text", text: "pondering" }],
  encrypted_content: "seal",
};
const call = { type: "function_call", call_id: "c1", name: "t", arguments: "{}" };
const result = { type: "function_call_output", call_id: "c1", output: "ran" };
const schema = { type: "object", properties: { n: { type: "number" } }, required: ["n"] };

describe.each(["invoke", "stream"])("%s", (mode) => {
  test("stores nothing, and carries reasoning and hosted calls to the next step", async () => {
    const search = { type: "web_search_call", id: "ws_1", status: "completed" };
    const lead = [thought, search, outputMessage("Looking.", { phase: "commentary" })];
    const model = { maxTokens: 50, options: { tools: [{ type: "web_search" }], include: ["web_search_call.results"] } };
    const { runner, requests } = await wired("responses", [say({ lead, calls }), say("ok")], { tools, model });
    expect(await run(runner, mode, "hi")).toMatchObject({
      output: "ok",
      finishReason: "stop",
      usage: { totalTokens: 22 },
    });
    expect(requests[1]).toMatchObject({ url: "/v1/responses", headers: { authorization: `Bearer ${KEY}` } });
    expect(requests[1].body).toEqual({
      model: "gpt-5",
      instructions: "You are a.",
      input: [{ role: "user", content: "hi" }, ...lead, { ...call, id: "fc_c1" }, result],
      tools: [
        {
          type: "function",
          name: "t",
          description: "Runs t",
          parameters: { type: "object", properties: {} },
          strict: false,
        },
        { type: "web_search" },
      ],
      max_output_tokens: 50,
      store: false,
      include: ["reasoning.encrypted_content", "web_search_call.results"],
      ...(mode === "stream" && { stream: true }),
    });
  });

  test("leaves out reasoning that came with only an id, and the ids that depend on it", async () => {
    const lead = [{ type: "reasoning", id: "rs_1", summary: [] }];
    const { runner, requests } = await wired("responses", [say({ lead, calls }), say("ok")], { tools });
    await run(runner, mode, "hi");
    expect(requests[1].body.input.slice(1)).toEqual([call, result]);
  });

  test("a structured answer is strict, and has no commentary in it", async () => {
    const reply = { lead: [outputMessage("One moment.", { phase: "commentary" })], text: '{"n":1}' };
    const { runner, requests } = await wired("responses", [say(reply)], { agent: { outputSchema: schema } });
    expect((await run(runner, mode, "hi")).output).toBe('{"n":1}');
    expect(requests[0].body.text.format).toMatchObject({ type: "json_schema", name: "a_output", strict: true, schema });
  });

  test.each([
    [{ text: "half", reason: "max_output_tokens" }, "length limit"],
    [{ text: "half", reason: "content_filter" }, "content filter"],
    [{ lead: [outputMessage("", { content: [{ type: "refusal", refusal: "half" }] })] }, "content filter"],
    [{ lead: [outputMessage("half"), { type: "mcp_approval_request" }] }, "mcp_approval_request"],
  ])("%j is no answer", async (reply, why) => {
    const { runner } = await wired("responses", [say(reply)]);
    await expect(run(runner, mode, "hi")).rejects.toMatchObject({
      message: expect.stringContaining(why),
      partialText: "half",
    });
  });
});

test.each([
  [sse([{ type: "error", code: "rate_limit_exceeded", message: "slow down" }]), "slow down", 3],
  [sse([{ type: "error", error: { type: "insufficient_quota", message: "pay up" } }]), "pay up", 1],
  [sse([{ type: "response.failed", response: { error: { code: "server_error", message: "oops" } } }]), "oops", 3],
  [sse([{ type: "response.created" }, "[DONE]"]), "cut short", 3],
  [json({ status: "queued", output: [] }), "background", 1],
  [json({}), "no output", 1],
])("failure %# names its cause", async (handler, why, attempts) => {
  const { runner, requests } = await wired("responses", [handler]);
  await expect(run(runner, "stream", "hi")).rejects.toThrow(why);
  expect(requests).toHaveLength(attempts);
});

test.each([
  ["only in its last event", (events) => events.slice(-1)],
  ["in all but its last event", (events) => events.with(-1, { type: "response.completed", response: { output: [] } })],
])("a stream may have its items %s", async (_, change) => {
  const handlers = [{ lead: [thought], calls }, { text: "ok" }].map((it) => sse(change(WIRE.responses(it).events)));
  const { runner, requests } = await wired("responses", handlers, { tools });
  expect((await run(runner, "stream", "hi")).output).toBe("ok");
  expect(requests[1].body.input.slice(1)).toMatchObject([thought, call, result]);
});

test("a turn goes back whole after storage as JSON, and as bare calls to another model or with no data", async () => {
  const { baseURL, requests } = await serveModel(say({ lead: [thought], calls }));
  const provider = new AISDKModelProvider({ openai: { baseURL, apiKey: KEY, api: "responses" } });
  const ask = (name, ...messages) => provider.generateText({ model: { provider: "openai", name }, messages });
  const { providerData } = JSON.parse(JSON.stringify(await ask("gpt-5", { role: "user", content: "hi" })));
  const turn = { role: "assistant", content: "", toolCalls: calls };
  await ask("gpt-5", { ...turn, providerData });
  await ask("gpt-4o", { ...turn, providerData });
  await ask("gpt-5", turn);
  expect(requests.slice(1).map(({ body }) => body.input)).toEqual([
    [thought, { ...call, id: "fc_c1" }],
    [call],
    [call],
  ]);
  expect(requests[2].body).not.toHaveProperty("include");
});

test("files go with a user's message, and images inside a result", async () => {
  const { baseURL, requests } = await serveModel(say("ok"));
  const messages = [
    { role: "user", content: "read", attachments: [{ mediaType: "application/pdf", data: "AAAA", name: "a.pdf" }] },
    { role: "tool", content: "shot", toolCallId: "c1", attachments: [{ mediaType: "image/png", data: "AAAA" }] },
  ];
  await new AISDKModelProvider({ p: { baseURL, api: "responses" } }).generateText({
    model: { provider: "p", name: "m" },
    messages,
  });
  expect(requests[0].body.input).toMatchObject([
    {
      content: [
        { type: "input_text" },
        { type: "input_file", filename: "a.pdf", file_data: "data:application/pdf;base64,AAAA" },
      ],
    },
    { output: [{ text: "shot" }, { type: "input_image", image_url: "data:image/png;base64,AAAA" }] },
  ]);
});

test("options written for Chat Completions are translated", async () => {
  const options = {
    reasoning_effort: "low",
    verbosity: "high",
    max_completion_tokens: 99,
    response_format: { type: "json_object" },
    tool_choice: { type: "function", function: { name: "t" } },
    stream_options: { include_usage: true },
    n: 1,
    store: true,
    input: "taken over",
  };
  const { runner, requests } = await wired("responses", [say("{}")], { model: { options } });
  await runner.invoke("a", "hi");
  expect(requests[0].body).toEqual({
    model: "gpt-5",
    input: [
      { role: "system", content: "You are a." },
      { role: "user", content: "hi" },
    ],
    reasoning: { effort: "low" },
    text: { verbosity: "high", format: { type: "json_object" } },
    max_output_tokens: 99,
    tool_choice: { type: "function", name: "t" },
    store: true,
    include: ["reasoning.encrypted_content"],
  });
});

test("an `api` that is unknown, or not the vendor's, is refused", async () => {
  expect(() => new AISDKModelProvider({ openai: { api: "assistants" } })).toThrow("responses");
  const { runner } = await wired("google", [json({})], { settings: { api: "responses" } });
  await expect(runner.invoke("a", "hi")).rejects.toThrow("providers.google.api");
});
