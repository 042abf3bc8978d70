import { InvocationCancelledError } from "@agent-runner/core";
import { describe, expect, test, vi } from "vitest";
import { agent, calling, inline, never, scripted, tool } from "../support/scripted-model.ts";

/** Each agent makes its one call, and then answers. */
function following(plan) {
  return ({ messages }) => {
    const id = messages[0].content.match(/You are (\w+)/)[1];
    return messages.at(-1).role === "tool" ? `${id} done` : calling(plan[id]);
  };
}

test("an agent's tool shows its current name and description, and never its prompt", async () => {
  const { runner, requests } = scripted(["ok"], { agent: { tools: [{ type: "agent", agentId: "b" }] } });
  for (const description of ["Knows birds", "Knows bees"]) {
    await runner.agents.putAgent(agent("b", { description }));
    await runner.invoke("a", "hi");
    const [offered] = requests.at(-1).tools;
    const parameters = { properties: { input: { type: "string" } }, required: ["input"] };
    expect(offered).toMatchObject({ name: "invoke_b", parameters });
    expect(offered.description).toMatch(new RegExp(`Agent b.*${description}`));
    expect(runner.tools.get("invoke_b")).toMatchObject({ source: "inline", description: offered.description });
  }
  expect(JSON.stringify(requests)).not.toContain("You are b");
});

describe.each(["a reference", "ctx.invoke"])("a child started by %s", (way) => {
  const delegate = (id) =>
    tool(`invoke_${id}`, async (_, ctx) => {
      const { output, toolCalls } = await ctx.invoke(id, "task");
      return { output, toolCalls: toolCalls.length };
    });

  function parentOf(id, execute, config) {
    const own = way === "ctx.invoke" ? [delegate(id)] : [];
    const references = own.length ? inline(own) : [{ type: "agent", agentId: id }];
    const replies = [following({ a: [`invoke_${id}`, { input: "task" }], b: "t" })];
    const tools = [...own, tool("t", execute, { needsApproval: true })];
    const made = scripted(replies, { tools, agent: { tools: references }, ...config });
    made.runner.registerAgent(agent("b", { tools: [{ type: "inline", name: "t" }] }));
    return made;
  }

  test("inherits toolContext and approval but no memory, and accounts for itself", async () => {
    const [execute, approveToolCall, user] = [vi.fn(), vi.fn(() => true), {}];
    const { runner } = parentOf("b", execute);
    const options = { toolContext: { user }, sessionId: "s", contextIds: ["c"], approveToolCall };
    const { toolCalls, usage } = await runner.invoke("a", "hi", options);
    expect(toolCalls.map(({ output }) => output)).toEqual([{ output: "b done", toolCalls: 1 }]);
    const ctx = execute.mock.calls[0][1];
    expect([ctx.agentId, ctx.sessionId, ctx.contextIds]).toEqual(["b", undefined, undefined]);
    expect(ctx.user).toBe(user);
    expect(approveToolCall.mock.calls).toMatchObject([[{ agentId: "b", name: "t" }]]);
    expect(usage.totalTokens).toBe(10);
    expect(await runner.logs.getLogs({ agentId: "b" })).toMatchObject([{ input: "task", usage }]);
    expect(await runner.sessions.getMessages("s")).toHaveLength(2);
  });

  test("is cancelled with its parent", async () => {
    const controller = new AbortController();
    const execute = vi.fn(() => controller.abort() ?? never());
    const { runner } = parentOf("b", execute);
    const running = runner.invoke("a", "hi", { signal: controller.signal, approveToolCall: () => true });
    await expect(running).rejects.toThrow(InvocationCancelledError);
    expect(execute.mock.calls[0][1].signal.aborted).toBe(true);
    await expect.poll(() => runner.logs.getLogs()).toHaveLength(2);
  });

  test("that fails is only a tool error", async () => {
    const { runner } = parentOf("b", () => {});
    runner.registerAgent(agent("b", { tools: [{ type: "inline", name: "absent" }] }));
    const toolCalls = [{ error: expect.stringContaining("absent") }];
    expect(await runner.invoke("a", "hi")).toMatchObject({ output: "a done", toolCalls });
  });

  test.each([
    [undefined, undefined, 4],
    [0, undefined, 1],
    [3, 2, 2],
    [3, 4, 0],
  ])("ends the chain past depth %s, from depth %s, after %i calls", async (maxRecursionDepth, depth, calls) => {
    const { runner, requests } = parentOf("a", () => {}, { maxRecursionDepth });
    const failure = { name: "MaxRecursionDepthError", agentId: "a", maxDepth: maxRecursionDepth ?? 3 };
    await expect(runner.invoke("a", "hi", { _recursionDepth: depth })).rejects.toMatchObject(failure);
    expect(requests).toHaveLength(calls);
  });
});
