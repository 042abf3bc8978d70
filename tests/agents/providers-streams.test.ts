// The odd ways in which servers stream, and the reasoning that vendors want back.
import { createRunner } from "@agent-runner/core";
import { describe, expect, test, vi } from "vitest";
import {
  answer,
  byteByByte,
  chunk,
  EVENT_STREAM,
  eventText,
  json,
  KEY,
  run,
  serveModel,
  sse,
  WIRE,
  wired,
} from "../support/model-server.ts";
import { agent, calling, collect, inline, tool } from "../support/scripted-model.ts";

const VENDORS = ["openai", "anthropic", "google", "responses"];
const tools = [tool("t", () => "ran")];
const calls = calling("t").toolCalls;

test.each(VENDORS)("%s: characters and events may be split anywhere", async (provider) => {
  const text = eventText(WIRE[provider]({ text: "né😀 漢字" }).events);
  for (const bytes of [text, `: hello\n\n${text}`.replaceAll("\n", "\r\n").replaceAll("data: ", "data:")]) {
    const { runner } = await wired(provider, [byteByByte(bytes)]);
    const events = await collect(runner.stream("a", "hi"));
    expect(events.map(({ text, result }) => text ?? result.output)).toEqual(["né", "😀 漢字", "né😀 漢字"]);
  }
});

test("text is shown before the reply ends, and leaving closes the connection", async () => {
  const onClose = vi.fn();
  const open = (response) =>
    response
      .on("close", onClose)
      .writeHead(200, EVENT_STREAM)
      .write(eventText([chunk({ content: "early" })]));
  const { runner } = await wired("openai", [open]);
  for await (const event of runner.stream("a", "hi")) {
    expect(event.text).toBe("early");
    break;
  }
  await expect.poll(() => onClose).toHaveBeenCalled();
});

const start = (id, text, index) => ({ index, id, function: { name: "t", arguments: text } });
const more = (text, index) => ({ index, function: { arguments: text } });
const twoCalls = [{ n: 1 }, { n: 2 }];

async function callsFrom(deltas) {
  const events = [{ choices: [] }, ...deltas.map((it) => chunk({ tool_calls: [it] })), chunk({}, "stop"), "[DONE]"];
  const { runner } = await wired("local", [sse(events), answer("local", "ok")], { tools });
  return (await runner.stream("a", "hi").result).toolCalls;
}

test.each([
  ["no index", [start("a", '{"n"'), more(":1}"), start("b", '{"n"'), more(":2}")], twoCalls],
  ["index 0 throughout", [start("a", '{"n"', 0), more(":1}", 0), start("b", '{"n"', 0), more(":2}", 0)], twoCalls],
  ["calls interleaved", [start("a", '{"n"', 0), start("b", '{"n"', 1), more(":1}", 0), more(":2}", 1)], twoCalls],
  ["the id repeated", [start("a", '{"n"', 0), start("a", ":1}", 0)], [{ n: 1 }]],
  ["no id", [start(undefined, '{"n":1}', 0), start(undefined, '{"n":2}', 1)], twoCalls],
  ["empty arguments", [start("a", "", 0)], [{}]],
])("tool deltas with %s", async (_, deltas, inputs) => {
  const records = await callsFrom(deltas);
  expect(records.map(({ input, output }) => [input, output])).toEqual(inputs.map((input) => [input, "ran"]));
  expect(new Set(records.map(({ id }) => id)).size).toBe(inputs.length);
});

test("cut-off arguments are a tool error, and not an empty object", async () => {
  expect(await callsFrom([start("a", '{"n":', 0)])).toMatchObject([{ error: expect.stringContaining("JSON") }]);
});

test("Anthropic's empty argument delta is an empty object", async () => {
  const emptied = (event) =>
    event.delta?.partial_json ? { ...event, delta: { ...event.delta, partial_json: "" } } : event;
  const handlers = [sse(WIRE.anthropic({ calls }).events.map(emptied)), answer("anthropic", "ok")];
  const { runner } = await wired("anthropic", handlers, { tools });
  expect((await runner.stream("a", "hi").result).toolCalls).toMatchObject([{ input: {}, output: "ran" }]);
});

test("a server that answers a stream with plain JSON is understood", async () => {
  const { runner } = await wired("local", [json(WIRE.local({ text: "whole" }).whole)]);
  expect(await collect(runner.stream("a", "hi"))).toMatchObject([{ text: "whole" }, { type: "done" }]);
});

describe.each(["invoke", "stream"])("%s hands back, and keeps out of the text,", (mode) => {
  async function secondRequest(provider, lead, calls) {
    const handlers = [answer(provider, { lead, calls }), answer(provider, { lead: lead.slice(0, 1), text: "ok" })];
    const { runner, requests } = await wired(provider, handlers, { tools });
    if (mode === "invoke") expect((await run(runner, mode, "hi")).output).toBe("ok");
    else
      expect(
        (await collect(runner.stream("a", "hi"))).flatMap(({ type, text }) => (type === "text-delta" ? text : [])),
      ).toEqual(["ok"]);
    return requests[1].body;
  }

  test("Anthropic's thinking blocks", async () => {
    const lead = [
      { type: "thinking", thinking: "pondering", signature: "seal" },
      { type: "redacted_thinking", data: "opaque" },
    ];
    const { messages } = await secondRequest("anthropic", lead, calls);
    expect(messages[1].content).toEqual([...lead, { type: "tool_use", id: "c1", name: "t", input: {} }]);
  });

  test("Gemini's thoughts, with the signature on its own part, in a tool turn that ends with STOP", async () => {
    const lead = [
      { text: "pondering", thought: true },
      { functionCall: { id: "g1", name: "t", args: {} }, thoughtSignature: "seal" },
      { functionCall: { id: "g2", name: "t", args: {} } },
    ];
    const { contents } = await secondRequest("google", lead, []);
    const result = (id) => ({ functionResponse: { id, name: "t", response: { output: "ran" } } });
    expect(contents.slice(1).map(({ parts }) => parts)).toEqual([lead, [result("g1"), result("g2")]]);
  });
});

test("a compatible server gets its reasoning back", async () => {
  const events = [chunk({ reasoning_content: "pondering" }), ...WIRE.local({ calls }).events];
  const { runner, requests } = await wired("local", [sse(events), answer("local", "ok")], { tools });
  expect((await runner.stream("a", "hi").result).output).toBe("ok");
  expect(requests[1].body.messages[2]).toMatchObject({ content: null, reasoning_content: "pondering" });
});

test.each(["invoke", "stream"])("%s: reasoning_details go back as whole blocks", async (mode) => {
  const thought = (fields) => ({ type: "reasoning.text", index: 0, ...fields });
  const sealed = (data) => ({ type: "reasoning.encrypted", index: 1, data });
  const blocks = [thought({ text: "pondering", signature: "seal" }), sealed("a"), sealed("b")];
  const pieces = [
    thought({ text: "ponder" }),
    thought({ text: "ing" }),
    thought({ signature: "seal" }),
    ...blocks.slice(1),
  ];
  const { whole, events } = WIRE.local({ calls });
  whole.choices[0].message.reasoning_details = blocks;
  const first =
    mode === "invoke" ? json(whole) : sse([...pieces.map((it) => chunk({ reasoning_details: [it] })), ...events]);
  const { runner, requests } = await wired("local", [first, answer("local", "ok")], { tools });
  expect((await run(runner, mode, "hi")).output).toBe("ok");
  expect(requests[1].body.messages[2].reasoning_details).toEqual(blocks);
});

test("content may be a list of parts, of which the text is shown", async () => {
  const content = [
    { type: "thinking", thinking: [] },
    { type: "text", text: "o" },
    { type: "text", text: "k" },
  ];
  const whole = json({ choices: [{ message: { content }, finish_reason: "stop" }] });
  const { runner } = await wired("local", [whole, sse([chunk({ content }, "stop"), "[DONE]"])]);
  for (const mode of ["invoke", "stream"]) expect((await run(runner, mode, "hi")).output).toBe("ok");
});

test("a fallback at another vendor takes over mid-run, without the first one's reasoning", async () => {
  const lead = [{ type: "thinking", thinking: "pondering", signature: "seal" }];
  const first = await serveModel(answer("anthropic", { lead, calls }), json({}, 529));
  const second = await serveModel(answer("google", "ok"));
  const settings = ({ baseURL }) => ({ baseURL, apiKey: KEY });
  const providers = { anthropic: settings(first), google: settings(second) };
  const runner = createRunner({ providers, tools, retry: { maxRetries: 0 } });
  const fallbackModels = [{ provider: "google", name: "gemini-3-pro" }];
  runner.registerAgent(
    agent("a", { model: { provider: "anthropic", name: "m" }, fallbackModels, tools: inline(tools) }),
  );
  expect(await runner.invoke("a", "hi")).toMatchObject({ output: "ok", model: "google/gemini-3-pro" });
  expect(second.requests[0].body.contents[1].parts).toEqual([
    { functionCall: { name: "t", args: {} }, thoughtSignature: "skip_thought_signature_validator" },
  ]);
});
