import { setTimeout as sleep } from "node:timers/promises";
import { InvocationCancelledError } from "@agent-runner/core";
import { expect, test, vi } from "vitest";
import {
  agent,
  calling,
  collect,
  failing,
  MODEL,
  never,
  rejection,
  ScriptedModel,
  StreamingModel,
  scripted,
  tool,
} from "../support/scripted-model.ts";

const streamed = (replies, config) => scripted(replies, { Model: StreamingModel, ...config });
const outline = (events) => events.map(({ type, text }) => text ?? type);
const busy = failing("busy", { status: 503 });

test.each([
  [StreamingModel, ["one ", "moment"], ["all ", "done"]],
  [ScriptedModel, ["one moment"], ["all done"]],
])("events come in order, and the run is saved like any other (%o)", async (Model, first, last) => {
  const value = new Date(0);
  const replies = [{ ...calling("t"), text: "one moment" }, calling("absent"), "all done"];
  const { runner } = scripted(replies, { Model, tools: [tool("t", () => value)] });
  const stream = runner.stream("a", "hi", { sessionId: "s" });
  const [events, result] = [await collect(stream), await stream.result];
  const deltas = (texts) => texts.map((text) => ({ type: "text-delta", text }));
  const steps = result.toolCalls.flatMap((toolCall, at) => [
    { type: "tool-call-start", toolCall: { id: toolCall.id, name: toolCall.name }, input: {} },
    { type: "tool-call-end", toolCall },
    { type: "step-complete", step: at + 1, toolCalls: [toolCall] },
  ]);
  expect(events).toStrictEqual([...deltas(first), ...steps, ...deltas(last), { type: "done", result }]);
  expect(result).toMatchObject({ output: "all done", toolCalls: [{ output: value }, {}], usage: { totalTokens: 15 } });
  expect(await runner.sessions.getMessages("s")).toHaveLength(2);
  expect(await runner.logs.getLogs()).toHaveLength(1);
  expect(await collect(stream)).toEqual([]);
});

test("invoke never streams", async () => {
  const { runner, model } = streamed(["ok"]);
  const streamText = vi.spyOn(model, "streamText");
  await runner.invoke("a", "hi");
  expect(streamText).not.toHaveBeenCalled();
});

test("the result settles with no reader, and a late reader misses nothing", async () => {
  const stream = streamed(["a b"]).runner.stream("a", "hi");
  expect((await stream.result).output).toBe("a b");
  expect(outline(await collect(stream))).toEqual(["a ", "b", "done"]);
});

test("a character split between two pieces arrives whole", async () => {
  const stream = streamed([{ text: "a😀b", pieces: ["a\ud83d", "\ude00b"] }]).runner.stream("a", "hi");
  expect(outline(await collect(stream)).join("")).toBe("a😀bdone");
});

test("a child's events stay out of its parent's stream", async () => {
  const replies = [calling(["invoke_b", { input: "x" }]), calling("absent"), "child", "parent"];
  const { runner } = streamed(replies, { agent: { tools: [{ type: "agent", agentId: "b" }] } });
  runner.registerAgent(agent("b"));
  const events = await collect(runner.stream("a", "hi"));
  expect(outline(events)).toEqual(["tool-call-start", "tool-call-end", "step-complete", "parent", "done"]);
});

test("a failure before any text is retried", async () => {
  const { runner } = streamed([busy, { pieces: [busy] }, "ok"]);
  expect(outline(await collect(runner.stream("a", "hi")))).toEqual(["ok", "done"]);
});

test("a failure after text reaches both the loop and the result, with no retry or fallback", async () => {
  const { runner, requests } = streamed([{ pieces: ["half", busy] }, "ok"], { agent: { fallbackModels: [MODEL] } });
  const [stream, events] = [runner.stream("a", "hi", { sessionId: "s" }), []];
  const error = await rejection(collect(stream, events));
  expect(await rejection(stream.result)).toBe(error);
  expect(error).toMatchObject({ name: "ModelError", cause: busy });
  expect([outline(events), requests.length, await runner.sessions.getMessages("s")]).toEqual([["half"], 1, []]);
});

test("handling either the loop or the result is enough", async ({ onTestFinished }) => {
  const unhandled = vi.fn();
  process.on("unhandledRejection", unhandled);
  onTestFinished(() => process.off("unhandledRejection", unhandled));
  const { runner } = streamed([calling("t")]);
  await expect(collect(runner.stream("absent", "hi"))).rejects.toMatchObject({ name: "AgentNotFoundError" });
  await expect(runner.stream("a", "hi", { maxSteps: 1 }).result).rejects.toMatchObject({ maxSteps: 1 });
  await sleep(10);
  expect(unhandled).not.toHaveBeenCalled();
});

test("leaving the loop cancels the run", async () => {
  const { runner, requests } = streamed([{ pieces: ["half", never()] }]);
  const stream = runner.stream("a", "hi", { sessionId: "s" });
  for await (const _ of stream) break;
  await expect(stream.result).rejects.toThrow(InvocationCancelledError);
  expect(requests[0].signal.aborted).toBe(true);
  expect(await runner.sessions.getMessages("s")).toEqual([]);
});

test("leaving the loop at `done` cancels nothing", async () => {
  const stream = streamed(["ok"]).runner.stream("a", "hi");
  for await (const { type } of stream) if (type === "done") break;
  expect((await stream.result).output).toBe("ok");
});

test("aborting ends the loop with the cancellation", async () => {
  const controller = new AbortController();
  const stream = streamed([{ pieces: ["half", never()] }]).runner.stream("a", "hi", { signal: controller.signal });
  await expect(async () => {
    for await (const _ of stream) controller.abort();
  }).rejects.toThrow(InvocationCancelledError);
});
