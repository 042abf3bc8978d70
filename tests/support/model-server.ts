// A loopback server that stands in for a model vendor, and each vendor's replies as they look on the wire.
import { once } from "node:events";
import { createServer } from "node:http";
import { setImmediate as nextTurn } from "node:timers/promises";
import { createRunner } from "@agent-runner/core";
import { onTestFinished } from "vitest";
import { agent, inline, QUICK_RETRY } from "./scripted-model.ts";

export const KEY = "sk-test-4f9c2b7e1a";
export const EVENT_STREAM = { "content-type": "text/event-stream" };
export const MODEL_NAMES = {
  openai: "gpt-4o",
  anthropic: "claude-sonnet-4-6",
  google: "gemini-2.5-flash",
  local: "llama3",
  responses: "gpt-5",
};

/** Each request takes the next `(response, request)` handler, and the last one repeats. */
export async function serveModel(...handlers) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const body = JSON.parse(Buffer.concat(await incoming.toArray()).toString());
    const request = { url: incoming.url, headers: incoming.headers, body };
    handlers[Math.min(requests.push(request), handlers.length) - 1](response, request);
  });
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 2048 }), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { baseURL: `http://127.0.0.1:${server.address().port}/v1`, requests };
}

/** A runner whose agent `a` talks to such a server. `model`, `agent` and `settings` add to the defaults. */
export async function wired(provider, handlers, { model = {}, agent: fields = {}, settings = {}, ...config } = {}) {
  const { baseURL, requests } = await serveModel(...handlers);
  const providers = {
    [provider]: { baseURL, apiKey: KEY, ...(provider === "responses" && { api: provider }), ...settings },
  };
  const runner = createRunner({ providers, retry: QUICK_RETRY, ...config });
  const own = { provider, name: MODEL_NAMES[provider], ...model };
  runner.registerAgent(agent("a", { model: own, tools: inline(config.tools), ...fields }));
  return { runner, requests };
}

export const run = (runner, mode, ...rest) =>
  mode === "stream" ? runner.stream("a", ...rest).result : runner.invoke("a", ...rest);

export function json(body, status = 200, headers = {}) {
  return (response) =>
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

export function eventText(events) {
  const frame = (event) =>
    `${event.type ? `event: ${event.type}\n` : ""}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`;
  return events.map(frame).join("");
}

export const sse = (events) => (response) => response.writeHead(200, EVENT_STREAM).end(eventText(events));

export const byteByByte = (text) => async (response) => {
  response.writeHead(200, EVENT_STREAM);
  for (const byte of Buffer.from(text)) {
    response.write(Buffer.of(byte));
    await nextTurn();
  }
  response.end();
};

export const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });
export const candidate = (parts, finishReason) => ({
  candidates: [{ content: { role: "model", parts }, finishReason }],
});

const halves = (text) => [[...text].slice(0, 2).join(""), [...text].slice(2).join("")];

function openai({ text = "", calls = [], reason = calls.length ? "tool_calls" : "stop", usage }) {
  usage ??= { prompt_tokens: 7, completion_tokens: 4, total_tokens: 11 };
  const wire = calls.map(({ id, name, args }) => ({
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(args) },
  }));
  const message = { role: "assistant", content: text || null, tool_calls: calls.length ? wire : undefined };
  const deltas = wire.flatMap((call, index) => [
    { index, ...call, function: { name: call.function.name, arguments: "" } },
    ...halves(call.function.arguments).map((piece) => ({ index, function: { arguments: piece } })),
  ]);
  return {
    whole: { choices: [{ index: 0, message, finish_reason: reason }], usage },
    events: [
      ...halves(text).map((content) => chunk({ content })),
      ...deltas.map((delta) => chunk({ tool_calls: [delta] })),
      chunk({}, reason),
      { choices: [], usage },
      "[DONE]",
    ],
  };
}

function anthropicEvents(block, index) {
  const pieces = (type, field, text) => halves(text).map((piece) => ({ type, [field]: piece }));
  const [opening, deltas] = {
    text: () => [{ text: "" }, pieces("text_delta", "text", block.text)],
    tool_use: () => [{ input: {} }, pieces("input_json_delta", "partial_json", JSON.stringify(block.input))],
    thinking: () => [
      { thinking: "", signature: "" },
      [
        ...pieces("thinking_delta", "thinking", block.thinking),
        { type: "signature_delta", signature: block.signature },
      ],
    ],
    redacted_thinking: () => [{}, []],
  }[block.type === "server_tool_use" ? "tool_use" : block.type]();
  return [
    { type: "content_block_start", index, content_block: { ...block, ...opening } },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
}

function anthropic({ text, calls = [], lead = [], reason = calls.length ? "tool_use" : "end_turn", usage }) {
  usage ??= { input_tokens: 7, output_tokens: 4 };
  const content = [
    ...lead,
    ...(text ? [{ type: "text", text }] : []),
    ...calls.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: args })),
  ];
  return {
    whole: { type: "message", role: "assistant", content, stop_reason: reason, usage },
    events: [
      { type: "message_start", message: { role: "assistant", content: [], usage: { ...usage, output_tokens: 1 } } },
      { type: "ping" },
      ...content.flatMap(anthropicEvents),
      { type: "message_delta", delta: { stop_reason: reason }, usage: { output_tokens: usage.output_tokens } },
      { type: "message_stop" },
    ],
  };
}

function google({ text, calls = [], lead = [], reason = "STOP", usage }) {
  const usageMetadata = usage ?? { promptTokenCount: 7, candidatesTokenCount: 4, totalTokenCount: 11 };
  const parts = [
    ...lead,
    ...(text ? halves(text).map((piece) => ({ text: piece })) : []),
    ...calls.map(({ name, args }) => ({ functionCall: { name, args } })),
  ];
  return {
    whole: { ...candidate(parts, reason), usageMetadata },
    events: [...parts.map((part) => candidate([part])), { ...candidate([{ text: "" }], reason), usageMetadata }],
  };
}

function responsesEvents(item, output_index) {
  const [opening, type, text] =
    {
      message: () => [
        { content: [] },
        item.content[0].refusal ? "refusal" : "output_text",
        item.content[0].refusal ?? item.content[0].text,
      ],
      function_call: () => [{ arguments: "" }, "function_call_arguments", item.arguments],
      reasoning: () => [{ summary: [], encrypted_content: null }, "reasoning_summary_text", item.summary[0]?.text],
    }[item.type]?.() ?? [];
  return [
    { type: "response.output_item.added", output_index, item: { ...item, ...opening } },
    ...(text ? halves(text) : []).map((delta) => ({ type: `response.${type}.delta`, output_index, delta })),
    { type: "response.output_item.done", output_index, item },
  ];
}

export const outputMessage = (text, fields = {}) => ({
  type: "message",
  id: "msg_1",
  role: "assistant",
  content: [{ type: "output_text", text }],
  ...fields,
});

function responses({ text, calls = [], lead = [], reason, usage }) {
  usage ??= { input_tokens: 7, output_tokens: 4, total_tokens: 11 };
  const output = [
    ...lead,
    ...(text ? [outputMessage(text)] : []),
    ...calls.map(({ id, name, args }) => ({
      type: "function_call",
      id: `fc_${id}`,
      call_id: id,
      name,
      arguments: JSON.stringify(args),
    })),
  ];
  const status = reason ? "incomplete" : "completed";
  const whole = { status, error: null, incomplete_details: reason ? { reason } : null, output, usage };
  return {
    whole,
    events: [
      { type: "response.created", response: { status: "in_progress", output: [] } },
      ...output.flatMap(responsesEvents),
      { type: `response.${status}`, response: whole },
    ],
  };
}

/** Each turns `{ text, calls }` into `{ whole, events }`. `lead` parts, `reason` and `usage` are in the vendor's terms. */
export const WIRE = { openai, anthropic, google, local: openai, responses };

/** A handler that gives the reply whole or streamed, as it was asked for. The reply may be a function of the body. */
export function answer(provider, reply) {
  return (response, { url, body }) => {
    const given = typeof reply === "function" ? reply(body) : reply;
    const { whole, events } = WIRE[provider](typeof given === "string" ? { text: given } : given);
    (body.stream || url.includes(":stream") ? sse(events) : json(whole))(response);
  };
}
