import { setTimeout as sleep } from "node:timers/promises";
import {
  AgentNotFoundError,
  AISDKModelProvider,
  createRunner,
  MemoryStore,
  Runner,
  ToolExecutionError,
  ToolNotFoundError,
  ToolRegistry,
  ValidationError,
} from "@agent-runner/core";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { agent, calling, MODEL, rejection, scripted, tool } from "../support/scripted-model.ts";

const boom = new Error("boom");
const double = tool("double", ({ n }, { agentId }) => [n * 2, agentId], { input: z.object({ n: z.number() }) });
const broken = tool("broken", () => Promise.reject(boom));

test("a new runner has one memory store, the built-in provider, and no tools or servers", async () => {
  const runner = createRunner();
  expect(runner).toBeInstanceOf(Runner);
  expect(runner.agents).toBeInstanceOf(MemoryStore);
  expect(new Set([runner.agents, runner.sessions, runner.contexts, runner.logs]).size).toBe(1);
  expect(runner.model).toBeInstanceOf(AISDKModelProvider);
  expect([runner.tools.list(), runner.mcp.status(), await runner.listAgents()]).toEqual([[], [], []]);
  expect([runner.tools.get("x"), runner.mcp.serverStatus("x")]).toEqual([undefined, null]);
});

test("a specific store beats the shared one", async () => {
  const [store, sessionStore] = [new MemoryStore(), new MemoryStore()];
  const { runner, model } = scripted(["ok"], { store, sessionStore });
  await runner.invoke("a", "hi", { sessionId: "s" });
  expect(runner.sessions).toBe(sessionStore);
  expect(runner.logs).toBe(store);
  expect(runner.model).toBe(model);
  expect(runner.runnerConfig.store).toBe(store);
  const kept = [sessionStore.getMessages("s"), store.getMessages("s"), store.getLogs(), sessionStore.getLogs()];
  expect((await Promise.all(kept)).map((all) => all.length)).toEqual([2, 0, 1, 0]);
});

test("agents are looked up on every call, and a registered one wins", async () => {
  const { runner } = scripted([({ messages }) => messages[0].content]);
  const prompt = async (id) => (await runner.invoke(id, "hi")).output;
  await expect(prompt("b")).rejects.toThrow(AgentNotFoundError);
  for (const systemPrompt of ["first", "second"]) {
    await runner.agents.putAgent(agent("b", { systemPrompt }));
    expect(await prompt("b")).toBe(systemPrompt);
  }
  await runner.agents.putAgent(agent("a", { systemPrompt: "stored" }));
  runner.registerAgent(agent("a", { systemPrompt: "replaced", extra: 1 }));
  expect(await prompt("a")).toBe("replaced");
  expect(await runner.listAgents()).toMatchObject([{ systemPrompt: "replaced", extra: 1 }, { systemPrompt: "second" }]);
  expect((await runner.agents.getAgent("a")).systemPrompt).toBe("stored");
});

const defaults = { model: { provider: "d", name: "d" }, temperature: 0.7, maxTokens: 99 };
test.each([
  [MODEL, undefined, MODEL],
  [undefined, defaults, { provider: "d", name: "d", temperature: 0.7, maxTokens: 99 }],
  [{ ...MODEL, temperature: 0, maxTokens: 5 }, defaults, { ...MODEL, temperature: 0, maxTokens: 5 }],
  [{ provider: "openai", name: "o3" }, defaults, { provider: "openai", name: "o3", maxTokens: 99 }],
])("defaults fill in the model %j", async (model, defaults, sent) => {
  const { runner, requests } = scripted(["ok"], { defaults, agent: { model } });
  await runner.invoke("a", "hi");
  expect(requests[0].model).toStrictEqual(sent);
});

test("an agent with no model and no default is refused", async () => {
  const { runner } = scripted(["ok"], { agent: { model: undefined } });
  await expect(runner.invoke("a", "hi")).rejects.toMatchObject({
    name: "ValidationError",
    message: expect.stringContaining("model"),
  });
});

test.each([
  ["runner", (tools) => createRunner({ tools }).tools, "__direct__"],
  [
    "registry",
    (tools) => {
      const registry = new ToolRegistry();
      for (const each of tools) registry.register(each);
      return registry;
    },
    "mine",
  ],
])("a %s lists, validates and runs tools", async (_, make, agentId) => {
  const tools = make([double, broken]);
  const execute = (name, input) => tools.execute(name, input, { agentId: "mine" });
  const inputSchema = { type: "object", properties: { n: { type: "number" } }, required: ["n"] };
  expect(tools.list().map(({ name }) => name)).toEqual(["double", "broken"]);
  expect(tools.get("double")).toEqual({ name: "double", description: "Runs double", source: "inline", inputSchema });
  expect(await execute("double", { n: 2 })).toEqual([4, agentId]);
  await expect(execute("absent", {})).rejects.toThrow(ToolNotFoundError);
  const invalid = await rejection(execute("double", { n: "2" }));
  expect(invalid).toBeInstanceOf(ValidationError);
  expect(invalid.details).toEqual([expect.stringMatching(/^n: /)]);
  const failure = await rejection(execute("broken", {}));
  expect(failure).toBeInstanceOf(ToolExecutionError);
  expect(failure.cause).toBe(boom);
  expect(() => make([double, double])).toThrow(ValidationError);
  expect(() => make([double, double])).toThrow("already registered");
});

test("a registry holds definitions and MCP tools", async () => {
  const registry = new ToolRegistry();
  registry.register(double);
  const remote = { name: "find", description: "Finds", inputSchema: { type: "object" } };
  registry.registerMCP("docs", { ...remote, execute: (input) => ({ got: input }) });
  expect([registry.size, registry.has("find"), registry.has("x")]).toEqual([2, true, false]);
  expect(registry.getDefinition("double")).toBe(double);
  expect(registry.get("find")).toEqual({ ...remote, source: "mcp:docs" });
  expect(await registry.execute("find", { q: 1 }, {})).toEqual({ got: { q: 1 } });
});

test("a registry passes the input, context and output by reference", async () => {
  const [registry, input, ctx] = [new ToolRegistry(), new Map(), { db: 1n }];
  registry.registerMCP("docs", { name: "same", description: "", inputSchema: {}, execute: (...given) => given });
  const [seenInput, seenCtx] = await registry.execute("same", input, ctx);
  expect(seenInput).toBe(input);
  expect(seenCtx).toBe(ctx);
});

test("an error that a user constructs has the engine's message", () => {
  expect(new ToolNotFoundError("find").message).toBe('Tool "find" not found');
  expect(new ToolExecutionError("find").message).toBe('Tool "find" failed');
  expect(new ToolExecutionError("find", boom)).toMatchObject({ message: 'Tool "find" failed: boom', cause: boom });
  expect(new ToolNotFoundError(undefined).message).toBe("TOOL_NOT_FOUND");
});

test("context entries are added, read and cleared", async () => {
  const { context } = createRunner();
  const entry = { agentId: "a", invocationId: "i", content: "note", createdAt: "2024-01-01T00:00:00.000Z" };
  await context.add("c", entry);
  expect(await context.get("c")).toEqual([{ ...entry, contextId: "c" }]);
  await context.clear("c");
  expect(await context.get("c")).toEqual([]);
});

test("shutdown waits for a pending write, closes each store once, and never rejects", async () => {
  const order = [];
  const log = async () => {
    queueMicrotask(() => runner.shutdown());
    await sleep(30);
    order.push("written");
  };
  const logStore = { log, close: () => order.push("closed") };
  const store = Object.assign(new MemoryStore(), { close: vi.fn(() => Promise.reject(boom)) });
  const { runner } = scripted(["ok"], { store, logStore });
  await runner.invoke("a", "hi");
  await runner.shutdown();
  expect(order).toEqual(["written", "closed"]);
  expect(store.close).toHaveBeenCalledOnce();
});

test.each([
  [{ session: { strategy: "newest" } }, "strategy"],
  [{ context: { maxEntries: -1 } }, "maxEntries"],
  [{ retry: { maxRetries: "2" } }, "maxRetries"],
  [{ maxToolConcurrency: 0 }, "maxToolConcurrency"],
  [{ providers: { local: { timeoutMs: 0 } } }, "timeoutMs"],
])("the config %j is refused by name", (config, fragment) => {
  expect(() => createRunner(config)).toThrow(ValidationError);
  expect(() => createRunner(config)).toThrow(fragment);
});

test.each([
  [[undefined, "hi"], "agentId"],
  [["a", { text: "hi" }], "input"],
  [["a", "hi", { sessionId: 4 }], "sessionId"],
  [["a", "hi", { contextIds: "c" }], "contextIds"],
  [["a", "hi", { maxSteps: 0 }], "maxSteps"],
  [["a", "hi", { maxSteps: 1.5 }], "maxSteps"],
  [["a", "hi", { signal: {} }], "signal"],
])("the call %j is refused by name", async (args, fragment) => {
  const { runner, requests } = scripted(["ok"]);
  for (const start of [() => runner.invoke(...args), () => runner.stream(...args).result]) {
    const error = await rejection(start());
    expect(error).toBeInstanceOf(ValidationError);
    expect(error.message).toContain(fragment);
  }
  expect(requests).toEqual([]);
});

test("half a surrogate pair becomes U+FFFD wherever it turns up, and NUL is kept", async () => {
  const [odd, mended] = ["a\ud83d\0b😀", "a\ufffd\0b😀"];
  const tools = [tool("t", () => ({ [odd]: odd })), tool("u", () => Promise.reject(new Error(odd)))];
  const { runner, requests } = scripted([calling(["t", { odd }], "u"), odd], { tools, agent: { systemPrompt: odd } });
  const { output, toolCalls } = await runner.invoke("a", odd, { sessionId: "s", extraContext: odd });
  expect([output, toolCalls[0].input.odd, toolCalls[1].error]).toEqual([mended, mended, mended]);
  const [system, user, , result] = requests[1].messages;
  expect(system.content.split(mended)).toHaveLength(3);
  expect([user.content, JSON.parse(result.content)]).toEqual([mended, { [mended]: mended }]);
  expect(await runner.sessions.getMessages("s")).toMatchObject([{ content: mended }, { content: mended }]);
});

test("session ids that differ only in half a surrogate pair share nothing", async () => {
  const { runner, requests } = scripted(["ok"]);
  for (const sessionId of ["\ud800", "\ud801", "\ufffd", "\ud800"]) await runner.invoke("a", "hi", { sessionId });
  expect(requests.map(({ messages }) => messages.length)).toEqual([2, 2, 2, 4]);
});

test("an id with half a surrogate pair is found again as a registration and in the logs", async () => {
  const { runner } = scripted(["ok"]);
  const ids = { agentId: "a\ud800", sessionId: "s\ud800" };
  runner.registerAgent(agent(ids.agentId));
  expect([ids.agentId, "a\ud801"].map((id) => runner.isRegistered(id))).toEqual([true, false]);
  await runner.invoke(ids.agentId, "hi", { sessionId: ids.sessionId });
  const [entry] = await runner.logs.getLogs();
  await runner.logs.log({ ...entry, ...ids, id: "copy" });
  expect(await runner.logs.getLogs(ids)).toHaveLength(2);
});
