import { expect, test } from "vitest";
import { agent, calling, failing, rejection, scripted, tool } from "../support/scripted-model.ts";

// A scripted call takes 3 tokens in and 2 out, and so costs 7.
const prices = { "scripted/m": { input: 1e6, output: 2e6 } };

test("a child's cost goes to its parent, and counts once", async () => {
  const tools = [tool("ask", async (_, { invoke }) => (await invoke("b", "x", { sessionId: "s" })).output)];
  const own = [
    { type: "inline", name: "ask" },
    { type: "agent", agentId: "b" },
  ];
  const { runner } = scripted([calling("ask", ["invoke_b", { input: "x" }]), "ok"], {
    prices,
    tools,
    agent: { tools: own },
  });
  runner.registerAgent(agent("b"));
  const { cost, invocationId } = await runner.invoke("a", "hi", { sessionId: "s" });
  expect(await runner.logs.getLogs({ agentId: "b" })).toMatchObject(Array(2).fill({ cost: 7, parentId: invocationId }));
  expect([
    cost,
    await runner.cost({ sessionId: "s" }),
    await runner.cost(),
    await runner.cost({ agentId: "b" }),
  ]).toEqual([28, 28, 28, 14]);
});

test("a model with no price gives no cost, in place of one that is too low", async () => {
  const { runner } = scripted(["ok"], { prices });
  await runner.invoke("a", "hi", { sessionId: "s" });
  const { cost } = await runner.invoke("a", "hi", { sessionId: "s", model: { provider: "scripted", name: "other" } });
  expect([cost, await runner.cost({ sessionId: "s" })]).toEqual([undefined, undefined]);
});

test("a failed run has a cost, which an eval counts with its judge's", async () => {
  const broken = [calling("look"), failing("refused", { status: 400 })];
  const { runner } = scripted([...broken, ...broken, "ok", '{"score":1}'], { prices, tools: [tool("look", () => 1)] });
  expect((await rejection(runner.invoke("a", "hi"))).cost).toBe(7);
  const testCases = [{ input: "fails" }, { input: "judged", assertions: [{ type: "llm-rubric", value: "polite" }] }];
  expect(await runner.eval("a", { testCases })).toMatchObject({ cost: 21, summary: { passed: 1, failed: 1 } });
});

test("no sum is given over logs that the default store has dropped", async () => {
  const { runner } = scripted(["ok"], { prices });
  const log = await runner.logs.getLog((await runner.invoke("a", "hi")).invocationId);
  for (let at = 0; at <= 10_000; at++)
    await runner.logs.log({ ...log, id: `old${at}`, timestamp: "2020-01-01T00:00:00.000Z" });
  await runner.invoke("a", "hi", { sessionId: "s" });
  await expect(runner.cost()).rejects.toThrow("has dropped");
  expect([await runner.cost({ sessionId: "s" }), await runner.cost({ since: "2021-01-01T00:00:00Z" })]).toEqual([7, 7]);
});
