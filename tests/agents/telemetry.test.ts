import { Telemetry } from "@agent-runner/core";
import { context, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { expect, onTestFinished, test, vi } from "vitest";
import { run } from "../support/model-server.ts";
import { agent, calling, failing, MODEL, never, rejection, scripted, tool, USAGE } from "../support/scripted-model.ts";
import { tracing } from "../support/tracing.ts";

const [INVOKE, MODEL_CALL, TOOL] = ["agent.invoke", "agent.model.call", "agent.tool.execute"];
const busy = failing("busy", { status: 503 });

function traced(replies, config, options) {
  const { tracer, spans } = tracing();
  return { ...scripted(replies, { ...config, telemetry: { tracer, ...options } }), tracer, spans };
}

/** Each span as the names from its root down to it. */
function paths(spans) {
  const parentOf = (span) => spans.find((it) => it.spanContext().spanId === span.parentSpanContext?.spanId);
  const path = (span) => (span ? [...path(parentOf(span)), span.name] : []);
  return spans.map(path);
}

test.each(["invoke", "stream"])("%s makes one span for the run, each step and each tool", async (mode) => {
  const config = { tools: [tool("t", () => "private")] };
  const { runner, spans } = traced([busy, calling("t"), "ok"], config, { baseAttributes: { team: "x" } });
  const options = { sessionId: "s", contextIds: ["x", "y"], toolContext: { token: "private" } };
  const { invocationId, duration, toolCalls } = await run(runner, mode, "hi", options);
  const all = (fields) => ({
    team: "x",
    ...Object.fromEntries(Object.entries(fields).map(([key, value]) => [`agent.${key}`, value])),
  });
  const calls = (count) => ({
    model: "scripted/m",
    "usage.prompt_tokens": 3 * count,
    "usage.completion_tokens": 2 * count,
    "usage.total_tokens": 5 * count,
  });
  const ids = { id: "a", "invocation.id": invocationId, "session.id": "s", "context.ids": "x,y" };
  const own = ({ attributes }) =>
    Object.fromEntries(Object.entries(attributes).filter(([key]) => !key.startsWith("gen_ai.")));
  expect(spans().map(own)).toEqual([
    all({ ...calls(1), step: 1, tool_call_count: 1, finish_reason: "tool-calls" }),
    all({ "tool.name": "t", "tool.call.id": "c1", "tool.duration_ms": toolCalls[0].duration }),
    all({ ...calls(1), step: 2, tool_call_count: 0, finish_reason: "stop" }),
    all({ ...calls(2), ...ids, duration_ms: duration, tool_call_count: 1, step_count: 2 }),
  ]);
  expect(paths(spans())).toEqual([[INVOKE, MODEL_CALL], [INVOKE, TOOL], [INVOKE, MODEL_CALL], [INVOKE]]);
  expect(spans().map(({ status }) => status)).toEqual(Array(4).fill({ code: 1 }));
});

test("spans follow the GenAI conventions, and record no text unasked", async () => {
  const { runner, spans } = traced(
    [calling("t"), new Error("no")],
    { tools: [tool("t", () => "private")] },
    { genAiSpanNames: true },
  );
  await rejection(runner.invoke("a", "private", { sessionId: "s" }));
  const model = { "gen_ai.provider.name": "scripted", "gen_ai.request.model": "m" };
  const used = { "gen_ai.usage.input_tokens": 3, "gen_ai.response.finish_reasons": ["tool-calls"] };
  expect(spans()).toMatchObject([
    { name: "chat m", kind: 2, attributes: { ...model, ...used, "gen_ai.operation.name": "chat" } },
    { name: "execute_tool t", attributes: { "gen_ai.tool.call.id": "c1" } },
    { name: "chat m", attributes: { "error.type": "ModelError" } },
    { name: "invoke_agent Agent a", attributes: { ...model, "gen_ai.agent.id": "a", "gen_ai.conversation.id": "s" } },
  ]);
  expect(JSON.stringify(spans().map(({ attributes }) => attributes))).not.toContain("private");
});

test("text is recorded on request, and cut at 4096 characters", async () => {
  const [config, options] = [{ tools: [tool("t", () => ({ b: 2 }))] }, { recordIO: true, recordToolIO: true }];
  const { runner, spans } = traced([calling(["t", { a: 1 }]), "ok"], config, options);
  await runner.invoke("a", "x".repeat(5000));
  expect(spans(INVOKE)[0].attributes).toMatchObject({ "agent.input": "x".repeat(4096), "agent.output": "ok" });
  expect(spans(TOOL)[0].attributes).toMatchObject({ "agent.tool.input": '{"a":1}', "agent.tool.output": '{"b":2}' });
});

test("failures set the status and are recorded as exceptions", async () => {
  const tools = [tool("t", () => Promise.reject(new Error("boom")))];
  const { runner, spans } = traced([calling("t"), new Error("no")], { tools });
  const { message } = await rejection(runner.invoke("a", "hi"));
  const failed = (message) => ({
    status: { code: 2, message },
    events: [{ name: "exception", attributes: { "exception.message": message } }],
  });
  expect(spans()).toMatchObject([{ status: { code: 1 } }, failed("boom"), failed(message), failed(message)]);
  expect(spans(TOOL)[0].attributes["agent.tool.error"]).toBe("boom");
});

test("a cancelled run ends every span", async () => {
  const controller = new AbortController();
  const { runner, spans } = traced([calling("t", "t")], { tools: [tool("t", never)] });
  const stream = runner.stream("a", "hi", { signal: controller.signal });
  await rejection(
    (async () => {
      for await (const { toolCall } of stream) if (toolCall.id === "c2") controller.abort();
    })(),
  );
  expect(spans().map(({ status }) => status.code)).toEqual([1, 2, 2, 2]);
});

test("spans name the fallback that answered", async () => {
  const { runner, spans } = traced([new Error("no"), "ok"], { agent: { fallbackModels: [{ ...MODEL, name: "b" }] } });
  await runner.invoke("a", "hi");
  expect(spans().map(({ attributes }) => attributes["agent.model"])).toEqual(["scripted/b", "scripted/b"]);
});

test.each([
  ["a reference", { agent: { tools: [{ type: "agent", agentId: "b" }] } }],
  ["ctx.invoke", { tools: [tool("invoke_b", (_, ctx) => ctx.invoke("b", "x"))] }],
])("an invocation nested by %s is a child of its tool span", async (_, config) => {
  const { runner, spans } = traced([calling(["invoke_b", { input: "x" }]), "ok"], config);
  runner.registerAgent(agent("b"));
  await runner.invoke("a", "hi");
  expect(paths(spans())).toContainEqual([INVOKE, TOOL, INVOKE, MODEL_CALL]);
});

test("spans join the caller's trace, and a tool's own spans join theirs", async () => {
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  onTestFinished(() => context.disable());
  const tools = [tool("t", () => tracer.startSpan("query").end())];
  const { runner, tracer, spans } = traced([calling("t"), "ok"], { tools });
  await tracer.startActiveSpan("request", (span) => runner.invoke("a", "hi").finally(() => span.end()));
  expect(paths(spans())).toContainEqual(["request", INVOKE, TOOL, "query"]);
});

test("the global tracer is used only when telemetry is configured", async () => {
  const { provider, spans } = tracing();
  trace.setGlobalTracerProvider(provider);
  onTestFinished(() => trace.disable());
  for (const telemetry of [undefined, {}, { tracerName: "mine" }]) {
    await scripted(["ok"], { telemetry }).runner.invoke("a", "hi");
  }
  expect(spans(INVOKE).map((span) => span.instrumentationScope.name)).toEqual(["agent-runner", "mine"]);
});

test("a tracer that throws changes nothing", async () => {
  const startSpan = () => {
    throw new Error("broken");
  };
  const config = { tools: [tool("t", () => 1)], telemetry: { tracer: { startSpan } } };
  const result = await scripted([calling("t"), "ok"], config).runner.invoke("a", "hi");
  expect(result).toMatchObject({ output: "ok", toolCalls: [{ output: 1 }] });
});

test("Telemetry works alone, synchronously, with the smallest tracer", () => {
  const made = [];
  const methods = ["setAttribute", "setStatus", "recordException", "end", "spanContext"];
  const startSpan = () => made[made.push(Object.fromEntries(methods.map((name) => [name, vi.fn()]))) - 1];
  const [on, off] = [new Telemetry({ tracer: { startSpan } }), new Telemetry()];
  expect([on.enabled, off.enabled]).toEqual([true, false]);
  for (const telemetry of [on, off]) {
    const invocation = telemetry.startInvoke({ agentId: "a", invocationId: "i", model: "p/m" });
    const step = invocation.modelCall({ model: "p/m", step: 1 });
    step.setResult({ usage: USAGE, toolCallCount: 0 });
    step.error(busy);
    step.end();
    invocation.toolCall({ toolName: "t", toolCallId: "c" }).error("said");
    invocation.setResult({ usage: USAGE, duration: 4, toolCallCount: 1, stepCount: 1 });
    invocation.end();
  }
  const calls = (method) => made.map((span) => span[method].mock.calls);
  expect(calls("setStatus").flat(2)).toEqual([{ code: 1 }, { code: 2, message: "busy" }, { code: 2, message: "said" }]);
  expect(calls("recordException")).toEqual([[], [[busy]], []]);
  expect(calls("end")).toEqual([[[]], [[]], [[]]]);
  expect(made[0].setAttribute).toHaveBeenCalledWith("agent.duration_ms", 4);
});
