import { expect, test } from "vitest";
import { z } from "zod";
import { agent, calling, inline, never, tool } from "../support/scripted-model.ts";
import { MARKUP, studio } from "./harness.ts";

const contents = (request) => request.messages.slice(1).map(({ content }) => content);

test("a chat outlasts its log, Back and a reload, and is continued from its session", async () => {
  const { open, model } = await studio({
    replies: ["First answer", "Second answer"],
    agents: [agent("a"), agent("b")],
  });
  const { page, field, click, shows, say } = await open("/playground/b");
  await field("Session ID").fill("a/b?c");
  await say("First question");
  await shows("View log");
  await field("Message").fill("Half typed");
  await click("link", "View log");
  await shows("Prompt tokens");
  const log = page.url();
  await page.goBack();
  await shows("First answer");
  await page.reload();
  await shows("First answer");
  expect(await field("Message").inputValue()).toBe("Half typed");
  await click("link", "View log");
  expect(page.url()).toBe(log);
  await click("link", "Playground");
  await shows("First answer");
  await click("button", "New session");
  await shows("No messages yet");
  await page.goBack();
  await shows("First answer");

  const later = await open("/sessions");
  await later.shows("First answer");
  await later.isAccessible();
  await later.click("link", "Continue");
  await later.say("Second question");
  await later.shows("Second answer");
  expect(model.requests[1].messages[0].content).toBe("You are b.");
  expect(contents(model.requests[1])).toEqual(["First question", "First answer", "Second question"]);
});

test("a failed message is retried, even after a reload", async () => {
  const { open, model } = await studio({ replies: [new Error(MARKUP), "Better now"], agents: [agent("a")] });
  const { page, click, shows, say, text, isAccessible } = await open("/playground");
  await say("Anyone there?");
  await shows(MARKUP);
  await page.reload();
  await shows(MARKUP);
  await isAccessible();
  await click("button", "Retry");
  await shows("View log");
  expect(contents(model.requests[1])).toEqual(["Anyone there?"]);
  await page.reload();
  await shows("Better now");
  expect((await text()).match(/Anyone there|Retry/g)).toEqual(["Anyone there"]);
});

test("a call waits for Approve or Decline, and a reader who leaves declines", async () => {
  const refunded = [];
  const refund = tool("refund", ({ order }) => refunded.push(order), {
    input: z.object({ order: z.string() }),
    needsApproval: true,
  });
  const { open, runner } = await studio({
    replies: [
      calling(["refund", { order: MARKUP }], ["refund", { order: "second" }]),
      "Done",
      calling(["refund", { order: "third" }]),
    ],
    tools: [refund],
    agents: [agent("a", { tools: inline([refund]) })],
  });
  const { page, shows, say, isAccessible } = await open("/playground");
  const answer = (order, name) => page.locator(".attention", { hasText: order }).getByRole("button", { name }).click();
  await say("Refund both");
  await shows(MARKUP);
  await shows("second");
  await shows("Needs approval");
  await isAccessible();
  expect(refunded).toEqual([]);
  await answer("second", "Decline");
  await answer(MARKUP, "Approve");
  await shows("View log");
  expect(refunded).toEqual([MARKUP]);

  await say("And another");
  await shows("third");
  await page.reload();
  await expect.poll(() => runner.logs.getLogs()).toHaveLength(2);
  await shows("Retry");
  expect(refunded).toEqual([MARKUP]);
});

test("the transcript follows a stream, until the reader scrolls up", async () => {
  const release = [];
  const later = () => new Promise((resolve) => release.push(resolve));
  const lines = (last) => `${"A line\n".repeat(60)}${last}\n`;
  const { open } = await studio({
    replies: [{ pieces: [lines("One"), later(), later(), later()] }],
    agents: [agent("a")],
  });
  const { page, shows, say } = await open("/playground");
  const log = page.getByRole("log");
  const toEnd = () => log.evaluate((box) => box.scrollHeight - box.clientHeight - box.scrollTop);
  await say("Go on");
  await shows("One");
  expect(await toEnd()).toBeLessThan(2);
  await log.evaluate((box) => box.scrollTo(0, 100));
  release[0](lines("Two"));
  await shows("Two");
  expect(await log.evaluate((box) => box.scrollTop)).toBe(100);
  await log.evaluate((box) => box.scrollTo(0, box.scrollHeight));
  release[1](lines("Three"));
  await shows("Three");
  expect(await toEnd()).toBeLessThan(2);
});

test("a turn that failed after its tools ran shows once, with its partial answer, in any tab", async () => {
  const look = tool("look", () => "found");
  const { open } = await studio({
    replies: [calling("look"), { pieces: ["Half an answer", new Error("Line dropped")] }, "Whole answer"],
    tools: [look],
    agents: [agent("a", { tools: inline([look]) })],
  });
  const { page, click, shows, say, text } = await open("/playground");
  await say("Look it up");
  await shows("Line dropped");
  await page.reload();
  await shows("View log");
  expect((await text()).match(/Look it up|Half an answer|Line dropped|Retry/g)).toHaveLength(4);
  await (await open("/sessions")).shows("Line dropped");
  await click("link", "View log");
  await shows("Partial output\n\nHalf an answer");
  await page.goBack();
  await click("button", "Retry");
  await shows("Whole answer");
  await shows("Half an answer");
});

test("reasoning and a tool's input show as they stream", async () => {
  const pieces = [
    { type: "reasoning-delta", text: "Let me " },
    { type: "reasoning-delta", text: "think" },
    { type: "tool-input-delta", id: "c1", name: "look", text: '{"city":' },
    { type: "tool-input-delta", id: "c1", name: "look", text: '"Os' },
  ];
  const { open, runner } = await studio({ agents: [agent("a")] });
  runner.stream = async function* () {
    yield* pieces;
    await never();
  };
  const { page, shows, say, isAccessible } = await open("/playground");
  await say("Weather?");
  await page.getByText("Reasoning").click();
  await shows("Let me think");
  await page.getByText("Running…").click();
  await shows('{"city":"Os');
  await isAccessible();
});
