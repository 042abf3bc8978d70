// Reasoning and a tool's input, as they stream.
import { expect, test } from "vitest";
import { z } from "zod";
import { answer, chunk, json, sse, WIRE, wired } from "../support/model-server.ts";
import { collect, tool } from "../support/scripted-model.ts";

async function streamed(provider, handlers, config) {
  const { runner } = await wired(provider, handlers, config);
  const events = await collect(runner.stream("a", "hi"));
  const of = (type) => events.filter((event) => event.type === type);
  const joined = (type) =>
    of(type)
      .map(({ text }) => text)
      .join("");
  return { of, joined, result: events.at(-1).result };
}

test.each([
  ["anthropic", { type: "thinking", thinking: "pondering", signature: "seal" }],
  ["google", { text: "pondering", thought: true }],
  ["responses", { type: "reasoning", summary: [{ text: "pondering" }] }],
])("%s shows reasoning apart from the text, even from a whole reply", async (provider, thought) => {
  const { whole, events } = WIRE[provider]({ lead: [thought], text: "ok" });
  for (const handler of [sse(events), json(whole)]) {
    const { joined } = await streamed(provider, [handler]);
    expect([joined("reasoning-delta"), joined("text-delta")]).toEqual(["pondering", "ok"]);
  }
});

const reasoning_details = [{ type: "reasoning.text", text: "pondering" }];
test.each([
  { reasoning_content: "pondering" },
  { reasoning: "pondering", reasoning_details },
  { reasoning_details },
  { content: [{ type: "thinking", thinking: [{ type: "text", text: "pondering" }] }] },
])("a compatible server's %j is shown once", async (delta) => {
  const { joined } = await streamed("local", [sse([chunk(delta), ...WIRE.local({ text: "ok" }).events])]);
  expect([joined("reasoning-delta"), joined("text-delta")]).toEqual(["pondering", "ok"]);
});

const firstToolName = ({ tools: [first] }) => (first.function ?? first.functionDeclarations?.[0] ?? first).name;

test.each([
  ["local", 2],
  ["anthropic", 2],
  ["responses", 2],
  ["google", 1],
])("%s shows input under the tool's own name and the id that the call was given", async (provider, pieces) => {
  const call = (body) => ({ calls: [{ name: firstToolName(body), args: { n: 1 } }] });
  const tools = [tool("shop.find", () => "ran")];
  const { of, joined, result } = await streamed(provider, [answer(provider, call), answer(provider, "ok")], { tools });
  expect(result.toolCalls).toHaveLength(1);
  expect(of("tool-input-delta")).toMatchObject(Array(pieces).fill({ id: result.toolCalls[0].id, name: "shop.find" }));
  expect(joined("tool-input-delta")).toBe('{"n":1}');
});

test("a wrapped input is shown unwrapped", async () => {
  const tools = [tool("t", () => "ran", { input: z.array(z.number()) })];
  const calls = [{ id: "c1", name: "t", args: { value: [1] } }];
  const { of } = await streamed("local", [answer("local", { calls }), answer("local", "ok")], { tools });
  expect(of("tool-input-delta")).toMatchObject([{ id: "c1", name: "t", text: "[1]" }]);
});

test("an answer given through a tool is text, and reasoning still streams before it", async () => {
  const lead = [{ type: "thinking", thinking: "pondering", signature: "seal" }];
  const reply = (body) => ({ lead, calls: [{ id: "c1", name: firstToolName(body), args: { n: 1 } }] });
  const config = { model: { name: "claude-3-7-sonnet" }, agent: { outputSchema: { type: "object" } } };
  const { of } = await streamed("anthropic", [answer("anthropic", reply)], config);
  expect(of("reasoning-delta")).toHaveLength(2);
  expect(of("tool-input-delta")).toEqual([]);
  expect(of("text-delta")).toMatchObject([{ text: '{"n":1}' }]);
});

test("Gemini's unspecified block reason blocks nothing", async () => {
  const candidates = [{ content: { parts: [{ text: "ok" }] }, finishReason: "STOP" }];
  const reply = json({ candidates, promptFeedback: { blockReason: "BLOCK_REASON_UNSPECIFIED" } });
  expect((await (await wired("google", [reply])).runner.invoke("a", "hi")).output).toBe("ok");
});
