import { expect, test } from "vitest";
import { agent, calling, never, tool, USAGE } from "../support/scripted-model.ts";
import { MARKUP, studio } from "./harness.ts";

const log = (id, fields) => ({
  id,
  agentId: "a",
  input: `Input ${id}`,
  output: "",
  toolCalls: [],
  usage: USAGE,
  duration: 1,
  model: "scripted/m",
  timestamp: new Date().toISOString(),
  ...fields,
});

test("eval rows say what they checked, and a result is out of date once its cases change", async () => {
  const testCases = [
    { input: "Greet me", expectedOutput: "hello" },
    {
      input: "Again",
      assertions: [
        { type: "not-contains", value: MARKUP },
        { type: "regex", value: "^H" },
      ],
    },
  ];
  const { open, runner } = await studio({ agents: [agent("a", { eval: { testCases } })] });
  const { page, click, shows, text, isAccessible } = await open("/evals");
  await click("button", "Run evals");
  await shows("2 of 2 passed");
  await shows('Greet me\ncontains "hello"');
  await shows(`not-contains "${MARKUP}", regex /^H/`);
  await isAccessible();

  await runner.agents.putAgent(agent("a", { eval: { testCases: [{ input: "Greet me", expectedOutput: "bye" }] } }));
  await page.reload();
  await shows("Out of date");
  expect(await text()).not.toMatch(/passed/i);
  await page.getByText("The earlier result").click();
  await shows('contains "hello"');
  await click("button", "Run evals");
  await shows("0 of 1 passed");
  expect(await text()).not.toContain("Out of date");
});

test("a hanging tool trial is stopped", async () => {
  const signals = [];
  const { open } = await studio({ tools: [tool("hang", (_, { signal }) => signals.push(signal) && never())] });
  const { click, shows, isAccessible } = await open("/tools");
  await click("button", "Run tool");
  await expect.poll(() => signals.length).toBe(1);
  await click("button", "Stop");
  await shows("Stopped");
  await expect.poll(() => signals[0].aborted).toBe(true);
  await isAccessible();
  await click("button", "Run tool");
  await expect.poll(() => signals.length).toBe(2);
});

test("the logs' median is right for any count, and their filter outlasts Back", async () => {
  const { open, runner } = await studio({ agents: [agent("a"), agent("b")] });
  for (const duration of [100, 200, 400, 900])
    await runner.logs.log(log(`a${duration}`, { duration, sessionId: "s&1" }));
  await runner.logs.log(log("b", { agentId: "b", duration: 950 }));
  const { page, field, click, shows, isAccessible } = await open("/logs");
  await shows("Median latency\n400 ms");
  await field("Agent").selectOption("a");
  await field("Session ID").pressSequentially("s&1");
  await shows("Median latency\n300 ms");
  await click("link", "Input a100");
  await shows("Prompt tokens");
  await page.goBack();
  await shows("Median latency\n300 ms");
  expect([await field("Agent").inputValue(), await field("Session ID").inputValue()]).toEqual(["a", "s&1"]);
  await isAccessible();
});

test("cost shows for a turn, a session, a log and an eval, and a child's log leads to its parent's", async () => {
  const { open } = await studio({
    // A scripted call takes 3 tokens in and 2 out, and so costs 0.007.
    prices: { "scripted/m": { input: 1000, output: 2000 } },
    replies: [calling(["invoke_b", { input: "For the child" }]), "Hello"],
    agents: [
      agent("a", {
        systemPrompt: MARKUP,
        tools: [{ type: "agent", agentId: "b" }],
        eval: { testCases: [{ input: "Hi" }] },
      }),
      agent("b"),
    ],
  });
  const { page, click, shows, say, isAccessible } = await open("/playground/a");
  await say("For the parent");
  await shows("cost 0.021");
  await click("link", "Sessions");
  await shows("Cost 0.021");
  await click("link", "Logs");
  await shows("0.007");
  await click("link", "For the child");
  await click("link", "Open parent");
  await shows("Cost\n0.021");
  await page.getByText("Sent to the model").click();
  await shows(MARKUP);
  await shows("tool · invoke_b");
  await isAccessible();
  await click("link", "Evals");
  await click("button", "Run evals");
  await shows("Cost\n0.007");
});
