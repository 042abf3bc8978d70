import { getEventListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { InvocationCancelledError, JsonFileStore, MemoryStore, ValidationError } from "@agent-runner/core";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { tempFolder } from "../support/folders.ts";
import { calling, failing, inline, MODEL, never, rejection, scripted, tool } from "../support/scripted-model.ts";

const echo = tool("echo", (input) => input, { input: z.object({ n: z.number() }) });

test("tool calls continue the run whatever the text and finish reason, and everything is recorded", async () => {
  const first = { ...calling(["echo", { n: 1 }]), text: "wait", finishReason: "stop", providerData: { seal: [1] } };
  const { runner, requests } = scripted([first, "done"], { tools: [echo] });
  const result = await runner.invoke("a", "hi", { sessionId: "s" });
  const [duration, timestamp] = [expect.toSatisfy(Number.isInteger), expect.stringMatching(/^\d{4}-.+T.+Z$/)];
  const toolCalls = [{ id: "c1", name: "echo", input: { n: 1 }, output: { n: 1 }, duration }];
  const usage = { promptTokens: 6, completionTokens: 4, totalTokens: 10 };
  const shared = { output: "done", toolCalls, usage, duration, model: "scripted/m" };
  const invocationId = expect.stringMatching(/^inv_[\w-]{12}$/);
  expect(result).toStrictEqual({ ...shared, invocationId, finishReason: "stop" });

  const parameters = runner.tools.get("echo").inputSchema;
  expect(requests[0].tools).toEqual([{ name: "echo", description: "Runs echo", parameters }]);
  expect(requests[0].messages).toHaveLength(2);
  expect(requests[1].messages.slice(2)).toEqual([
    { role: "assistant", content: "wait", toolCalls: first.toolCalls, providerData: first.providerData },
    { role: "tool", content: '{"n":1}', toolCallId: "c1", toolName: "echo" },
  ]);
  expect(await runner.sessions.getMessages("s")).toEqual([
    { role: "user", content: "hi", timestamp },
    { role: "assistant", content: "done", toolCalls, timestamp },
  ]);
  const log = { ...shared, id: result.invocationId, agentId: "a", sessionId: "s", input: "hi", timestamp };
  expect(await runner.logs.getLogs()).toEqual([{ ...log, messages: expect.any(Array) }]);
});

test.each(["content-filter", "length"])("a reply ended by %s is an error that carries its text", async (reason) => {
  const { runner, requests } = scripted([{ text: "half", finishReason: reason }]);
  await expect(runner.invoke("a", "hi")).rejects.toMatchObject({ name: "ModelError", partialText: "half" });
  expect(requests).toHaveLength(1);
});

test.each([{ agent: { model: { ...MODEL, maxTokens: 5 } } }, { defaults: { maxTokens: 5 } }])(
  "a length that the user set ends the reply: %j",
  async (config) => {
    const { runner } = scripted([{ text: "half", finishReason: "length" }], config);
    expect(await runner.invoke("a", "hi")).toMatchObject({ output: "half", finishReason: "length" });
  },
);

test.each([
  [undefined, 10],
  [2, 2],
])(
  "with maxSteps %s, the last step's tools do not run, and the session keeps those that did",
  async (given, maxSteps) => {
    const execute = vi.fn();
    const { runner, requests } = scripted([calling("t")], {
      tools: [tool("t", execute)],
      agent: { contextWrite: true },
    });
    const error = await rejection(runner.invoke("a", "hi", { maxSteps: given, sessionId: "s", contextIds: ["c"] }));
    expect(error).toMatchObject({ name: "MaxStepsExceededError", agentId: "a", maxSteps });
    expect([requests.length, execute.mock.calls.length]).toEqual([maxSteps, maxSteps - 1]);
    const [log] = await runner.logs.getLogs();
    expect([log.error, log.toolCalls.length, log.usage.totalTokens]).toEqual([
      error.message,
      maxSteps - 1,
      maxSteps * 5,
    ]);
    expect((await runner.sessions.getMessages("s"))[1]).toMatchObject({
      error: error.message,
      toolCalls: log.toolCalls,
    });
    expect(await runner.context.get("c")).toEqual([]);
  },
);

test.each([
  [{ type: "inline", name: "x" }, "ToolNotFoundError"],
  [{ type: "mcp", server: "x" }, "ToolNotFoundError"],
  [{ type: "agent", agentId: "x" }, "AgentNotFoundError"],
])("the reference %j fails before any model call", async (reference, name) => {
  const { runner, requests } = scripted(["ok"], { agent: { tools: [reference] } });
  await expect(runner.invoke("a", "hi")).rejects.toMatchObject({ name });
  expect(requests).toEqual([]);
});

test("a failed call is shown to the model, and the run goes on", async () => {
  const ungranted = vi.fn();
  const cycle = {};
  cycle.self = cycle;
  const granted = [
    echo,
    tool("throws", () => {
      throw new Error("boom");
    }),
    tool("rejects", () => Promise.reject("plain text")),
    tool("bigint", () => 1n),
    tool("cycle", () => cycle),
    tool("function", () => () => {}),
  ];
  const calls = calling("unknown", "ungranted", ["echo", "{"], ...granted.map(({ name }) => name));
  const tools = [...granted, tool("ungranted", ungranted)];
  const { runner, requests } = scripted([calls, "ok"], { tools, agent: { tools: inline(granted) } });
  const { output, toolCalls } = await runner.invoke("a", "hi");
  const reasons = [/not found/, /not found/, /Invalid input/, /n: /, /^boom$/, /^plain text$/, /JSON/, /JSON/, /JSON/];
  expect(toolCalls.map(({ error }) => error)).toEqual(reasons.map((it) => expect.stringMatching(it)));
  const failures = toolCalls.map(({ error }) => ({ error }));
  expect(toolCalls.map((call) => call.output)).toEqual(failures);
  const results = requests[1].messages.slice(3);
  expect(results).toMatchObject(failures.map((it) => ({ isError: true, content: JSON.stringify(it) })));
  expect([output, ungranted.mock.calls]).toEqual(["ok", []]);
});

test.each([100, 101])("arguments and results nested %i deep leave a session that opens", async (depth) => {
  const deep = JSON.parse(`${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`);
  const config = { tools: [tool("gives", () => deep), tool("takes", () => 1)], store: new JsonFileStore(tempFolder()) };
  const { runner } = scripted([calling("gives", ["takes", deep]), "ok"], config);
  const { toolCalls } = await runner.invoke("a", "hi", { sessionId: "s" });
  const error = depth > 100 ? expect.stringMatching(/100 levels/) : undefined;
  expect(toolCalls.map((call) => call.error)).toEqual([error, error]);
  expect(await runner.sessions.getMessages("s")).toHaveLength(2);
});

test.each([
  ['say "hi"', 'say "hi"'],
  [undefined, "null"],
  [0, "0"],
  [{ z: 1, a: [0.1, 1e21] }, '{"z":1,"a":[0.1,1e+21]}'],
  [{ when: new Date(0) }, '{"when":"1970-01-01T00:00:00.000Z"}'],
])("the result %j is recorded as it is, and sent as %s", async (value, content) => {
  const { runner, requests } = scripted([calling("t"), "ok"], { tools: [tool("t", () => value)] });
  expect((await runner.invoke("a", "hi")).toolCalls[0].output).toBe(value);
  expect(requests[1].messages.at(-1).content).toBe(content);
});

test.each([
  [undefined, 8],
  [1, 1],
])("with maxToolConcurrency %s, %i calls run at once, in the model's order", async (maxToolConcurrency, peak) => {
  let [running, most] = [0, 0];
  const execute = async ({ n }) => {
    most = Math.max(most, ++running);
    await sleep(20 - 2 * n);
    running--;
    return n;
  };
  const order = [...Array(10).keys()];
  const replies = [calling(...order.map((n) => ["echo", { n }])), "ok"];
  const { runner, requests } = scripted(replies, { tools: [{ ...echo, execute }], maxToolConcurrency });
  expect((await runner.invoke("a", "hi")).toolCalls.map(({ output }) => output)).toEqual(order);
  expect(requests[1].messages.slice(3).map(({ content }) => Number(content))).toEqual(order);
  expect(most).toBe(peak);
});

test("toolContext reaches tools by reference, replaces no built-in key, and goes nowhere else", async () => {
  const execute = vi.fn();
  const { runner, requests } = scripted([calling("t"), "ok"], { tools: [tool("t", execute)] });
  const user = new Map([["token", "hush"]]);
  user.set("self", user);
  const builtIn = { agentId: "hush", invocationId: "hush", sessionId: "hush", signal: "hush", invoke: "hush" };
  const options = { toolContext: { user, token: "hush", ...builtIn }, sessionId: "s", contextIds: ["c"] };
  const { invocationId } = await runner.invoke("a", "hi", options);
  const ctx = execute.mock.calls[0][1];
  expect(ctx.user).toBe(user);
  expect(ctx).toMatchObject({ agentId: "a", invocationId, sessionId: "s", contextIds: ["c"], token: "hush" });
  expect([ctx.signal, ctx.invoke]).toEqual([expect.any(AbortSignal), expect.any(Function)]);
  const written = [requests, await runner.logs.getLogs(), await runner.sessions.getMessages("s")];
  expect(JSON.stringify(written)).not.toContain("hush");
});

const outputSchema = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };
test.each(['{ "n":  1.0 }', '```json\n{ "n":  1.0 }\n```', '```\n{ "n":  1.0 }\n```\n'])(
  "structured output keeps its bytes and loses its fence: %j",
  async (text) => {
    const { runner, requests } = scripted([text], { agent: { outputSchema } });
    expect((await runner.invoke("a", "hi")).output).toBe('{ "n":  1.0 }');
    expect(requests[0].outputSchema).toEqual({ name: "a_output", schema: outputSchema });
  },
);

test.each([
  ["Sure!", /not valid JSON/],
  ['{"n":1.5}', /n.*integer/],
  ["{}", /"n"/],
])("the structured output %j is refused", async (text, detail) => {
  const error = await rejection(scripted([text], { agent: { outputSchema } }).runner.invoke("a", "hi"));
  expect(error).toBeInstanceOf(ValidationError);
  expect(error.details).toEqual([expect.stringMatching(detail)]);
});

test.each(["the start", "a model call", "a backoff", "a tool", "an approval"])("aborting at %s", async (moment) => {
  const controller = new AbortController();
  const signals = [];
  const stall = (signal) => {
    signals.push(signal);
    setTimeout(() => controller.abort(), 5);
    return never();
  };
  const reply = ({ signal }) => {
    if (moment === "a model call") return stall(signal);
    return moment === "a backoff" ? stall(signal) && failing("busy", { status: 503 }) : calling("t");
  };
  const tools = [tool("t", (_, ctx) => stall(ctx.signal), { needsApproval: moment === "an approval" })];
  const { runner, requests } = scripted([reply], { tools, retry: { initialDelayMs: 1e6, maxDelayMs: 1e6 } });
  if (moment === "the start") controller.abort();
  const options = { signal: controller.signal, sessionId: "s", approveToolCall: () => stall(controller.signal) };
  await expect(runner.invoke("a", "hi", options)).rejects.toThrow(InvocationCancelledError);
  expect(signals.map(({ aborted }) => aborted)).toEqual(moment === "the start" ? [] : [true]);
  expect(requests).toHaveLength(signals.length);
  expect(await runner.logs.getLogs()).toMatchObject([{ error: expect.stringContaining("cancelled") }]);
  expect(await runner.sessions.getMessages("s")).toHaveLength(moment === "a tool" ? 2 : 0);
});

test("a finished run leaves no listener on the caller's signal", async () => {
  const [{ runner }, { signal }] = [scripted(["ok"]), new AbortController()];
  await runner.invoke("a", "hi", { signal });
  await runner.stream("a", "hi", { signal }).result;
  await expect.poll(() => getEventListeners(signal, "abort")).toEqual([]);
});

test.each([
  [undefined, undefined, "ok", true],
  [undefined, "s", "ok", false],
  [true, "s", "ok", true],
  [false, undefined, "ok", false],
  [true, undefined, "", false],
])("contextWrite %s, session %s, output %j: written is %s", async (contextWrite, sessionId, content, isWritten) => {
  const { runner } = scripted([content], { agent: { contextWrite } });
  const { invocationId } = await runner.invoke("a", "hi", { sessionId, contextIds: ["x", "y"] });
  for (const contextId of ["x", "y"]) {
    const entry = { contextId, agentId: "a", invocationId, content, createdAt: expect.any(String) };
    expect(await runner.context.get(contextId)).toEqual(isWritten ? [entry] : []);
  }
});

test("a turn is one append, and only the log store may fail without failing it", async () => {
  const store = new MemoryStore();
  const [append, cause] = [vi.spyOn(store, "append"), new Error("disk full")];
  const { runner } = scripted(["ok"], { store, logStore: { log: () => Promise.reject(cause) } });
  expect((await runner.invoke("a", "hi", { sessionId: "s" })).output).toBe("ok");
  expect(append.mock.calls).toMatchObject([["s", [{ role: "user" }, { role: "assistant" }], { agentId: "a" }]]);
  append.mockRejectedValue(cause);
  const failure = { name: "AgentRunnerError", code: "STORE_ERROR", cause };
  await expect(runner.invoke("a", "hi", { sessionId: "s" })).rejects.toMatchObject(failure);
});

test.each([undefined, "text", { toolCalls: [{}] }])("a provider that resolves to %j is a ModelError", async (reply) => {
  const { runner } = scripted([], { modelProvider: { generateText: async () => reply } });
  await expect(runner.invoke("a", "hi")).rejects.toMatchObject({ name: "ModelError" });
});
