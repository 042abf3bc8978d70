// An image in a tool's result, as each kind of model gets it.
import { summarizeMessages } from "@agent-runner/core";
import { expect, onTestFinished, test } from "vitest";
import { answer, wired } from "../support/model-server.ts";
import { MODEL, ScriptedModel } from "../support/scripted-model.ts";
import { runnerUsing, STDIO } from "./support.ts";

const DATA = "iVBORw0KGgo=";
const IMAGE = { type: "image", data: DATA, mimeType: "image/png" };
const CHART = { content: [{ type: "text", text: "the chart" }, IMAGE] };
const INLINE_DATA = { inlineData: { mimeType: "image/png", data: DATA } };
const RESPONSE = { name: "mcp__kit__reply", response: { output: "the chart" } };

test.each([
  [
    "openai",
    "gpt-4o",
    [
      { role: "tool", tool_call_id: "c1", content: "the chart" },
      {
        role: "user",
        content: [{ type: "text" }, { type: "image_url", image_url: { url: `data:image/png;base64,${DATA}` } }],
      },
    ],
  ],
  [
    "anthropic",
    "claude-sonnet-4-6",
    [
      {
        content: [{ type: "tool_result", content: [{ text: "the chart" }, { type: "image", source: { data: DATA } }] }],
      },
    ],
  ],
  ["google", "gemini-2.5-flash", [{ parts: [{ functionResponse: RESPONSE }, INLINE_DATA] }]],
  ["google", "gemini-3-pro", [{ parts: [{ functionResponse: { ...RESPONSE, parts: [INLINE_DATA] } }] }]],
])("%s/%s is sent it in its own form, and the session keeps it", async (provider, name, lastMessages) => {
  const replies = [{ calls: [{ id: "c1", name: "mcp__kit__reply", args: CHART }] }, "It rises."];
  const { runner, requests } = await wired(
    provider,
    replies.map((reply) => answer(provider, reply)),
    { model: { name }, agent: { tools: [{ type: "mcp", server: "kit" }] }, mcp: { servers: { kit: STDIO } } },
  );
  onTestFinished(() => runner.shutdown());
  await runner.invoke("a", "Look", { sessionId: "s" });
  const { messages, contents } = requests[1].body;
  expect((messages ?? contents).slice(-lastMessages.length)).toMatchObject(lastMessages);
  const [, { toolCalls }] = await runner.sessions.getMessages("s");
  expect(toolCalls).toEqual([
    {
      id: expect.any(String),
      name: "mcp__kit__reply",
      input: CHART,
      output: CHART,
      duration: expect.any(Number),
    },
  ]);
});

test("a user's provider gets it as an attachment, and again from a session that holds it", async () => {
  const { call, seen } = runnerUsing({ kit: STDIO });
  await call([["mcp__kit__reply", { content: [IMAGE] }]], { sessionId: "s" });
  await call([], { sessionId: "s" });
  const results = seen.slice(1).map(({ messages }) => messages.find(({ role }) => role === "tool"));
  const result = { content: "(see the image)", attachments: [{ mediaType: "image/png", data: DATA }] };
  expect(results).toMatchObject([result, result]);
});

test("links, resources and structured content are shown beside text, then and later, and bytes never as text", async () => {
  const { call, seen } = runnerUsing({ kit: STDIO });
  const link = { type: "resource_link", uri: "file:///report.csv", name: "report" };
  const note = { type: "resource", resource: { uri: "file:///note.txt", text: "Buy milk" } };
  const sound = { type: "audio", mimeType: "audio/wav", data: "UklGRg==" };
  const result = { content: [...CHART.content, link, note, sound], structuredContent: { rows: 7, picture: DATA } };
  const { toolCalls } = await call([["mcp__kit__reply", result]], { sessionId: "s" });
  await call([], { sessionId: "s" });
  expect(toolCalls[0].output).toEqual(result);
  const [first, later] = seen.slice(1).map(({ messages }) => messages.find(({ role }) => role === "tool"));
  expect(first.content).toMatch(/^the chart\n.*report\.csv.*\n.*Buy milk.*\n.*audio\/wav.*\n.*"rows":7/);
  expect(first.content).not.toMatch(/iVBOR|UklGR/);
  expect(first.attachments).toEqual([{ mediaType: "image/png", data: DATA }]);
  expect(later).toEqual(first);
});

test("a summary is made from a result's text, without its bytes", async () => {
  const model = new ScriptedModel("They saw a chart.");
  const toolCalls = [{ id: "c1", name: "mcp__kit__reply", input: {}, output: CHART, duration: 1 }];
  await summarizeMessages([{ role: "assistant", content: "It rises.", toolCalls }], model, MODEL);
  const transcript = model.requests[0].messages[1].content;
  expect([transcript.includes("the chart"), transcript.includes(DATA)]).toEqual([true, false]);
});
