import { JsonFileStore, MemoryStore } from "@agent-runner/core";
import { describe, expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import {
  calling,
  failing,
  never,
  rejection,
  StreamingModel,
  scripted,
  tool,
  withOnlyFirstMethods,
} from "../support/scripted-model.ts";

const IN_SESSION = { sessionId: "s" };
const contents = ({ messages }) => messages.slice(1).map(({ content }) => content);

describe("a summarized session", () => {
  const isSummarizing = ({ messages }) => messages[0].content.includes("summarizer");
  /** Its model refuses more than 12,000 characters, and sums up by listing the turns that it is told of. */
  function chat(store) {
    const reply = (request) => {
      const text = contents(request).join();
      if (text.length > 12_000) return failing("The prompt is too long", { status: 400 });
      return isSummarizing(request) ? text.match(/turn\d+/g).join(" ") : "ok";
    };
    const { runner, requests } = scripted([reply], { store, session: { strategy: "summary", maxMessages: 20 } });
    const say = (turn, size = 500) => runner.invoke("a", `turn${turn} `.padEnd(size, "."), IN_SESSION);
    return { runner, requests, say, summaries: () => requests.filter(isSummarizing).length };
  }
  const turnsIn = (request) =>
    new Set(
      contents(request)
        .join()
        .match(/turn\d+/g),
    ).size;

  test("is summed up every few turns, and not again after a restart", async () => {
    const folder = tempFolder();
    const before = chat(new JsonFileStore(folder));
    for (let turn = 0; turn < 59; turn++) await before.say(turn);
    expect(before.summaries()).toBe(10);
    const after = chat(new JsonFileStore(folder));
    await after.say(59);
    expect([after.summaries(), turnsIn(after.requests[0])]).toEqual([0, 60]);
  });

  test("is summed up in pieces that fit, in a store that keeps no summary", async () => {
    const { runner, requests, say } = chat(withOnlyFirstMethods(new MemoryStore()));
    for (let turn = 0; turn < 100; turn++) {
      const content = `turn${turn} `.padEnd(turn < 20 ? 5000 : 100, ".");
      await runner.sessions.append("s", [
        { role: "user", content },
        { role: "assistant", content: "ok" },
      ]);
    }
    await say(100);
    expect(turnsIn(requests.at(-1))).toBe(101);
  });
});

describe("a tool call that ran", () => {
  const refund = tool("refund", () => "refunded");

  test("is in the error, the log and the session when the next model call fails", async () => {
    const replies = [calling("refund"), { pieces: ["I have ", failing("overloaded")] }, "Yes"];
    const { runner, requests } = scripted(replies, { tools: [refund], Model: StreamingModel });
    const { invocationId, toolCalls } = await rejection(runner.stream("a", "Refund", IN_SESSION).result);
    expect(toolCalls).toMatchObject([{ output: "refunded" }]);
    expect(await runner.logs.getLog(invocationId)).toMatchObject({
      output: "I have ",
      messages: [{ role: "system" }, { content: "Refund" }, { tools: ["refund"] }, { content: "refunded" }],
    });
    await runner.invoke("a", "Did it work?", IN_SESSION);
    expect(contents(requests[2])).toEqual(["Refund", "", "refunded", "I have ", "Did it work?"]);
  });

  test("is in the session when the reader leaves, as is one that was under way", async () => {
    const { runner } = scripted([calling("refund", "ship")], { tools: [refund, tool("ship", never)] });
    const stream = runner.stream("a", "Both", IN_SESSION);
    for await (const { type } of stream) if (type === "tool-call-end") break;
    await rejection(stream.result);
    expect((await runner.sessions.getMessages("s"))[1]).toMatchObject({
      error: "Invocation was cancelled",
      toolCalls: [{ output: "refunded" }, { name: "ship", error: expect.stringContaining("may have taken effect") }],
    });
  });

  test("does not break its session with a result that is too long for the model", async () => {
    const picky = (request) => (contents(request).join().length > 10_000 ? failing("Too long", { status: 400 }) : "ok");
    const { runner } = scripted([calling("dump"), picky], { tools: [tool("dump", () => "x".repeat(50_000))] });
    await rejection(runner.invoke("a", "Dump", IN_SESSION));
    expect((await runner.invoke("a", "And now?", IN_SESSION)).output).toBe("ok");
    expect((await runner.sessions.getMessages("s"))[1].toolCalls[0].output).toHaveLength(50_000);
  });

  test("outlives the answer that is regenerated", async () => {
    const replies = ["Hi", calling("refund"), "First", "Second", "Third", "Bye"];
    const { runner, requests } = scripted(replies, { tools: [refund], session: { maxMessages: 4 } });
    await runner.invoke("a", "Hello", IN_SESSION);
    for (const regenerate of [false, true, true])
      await runner.invoke("a", "Refund", { ...IN_SESSION, messageId: "m", regenerate });
    expect(contents(requests[4])).toEqual(["Hello", "Hi", "Refund", "", "refunded"]);
    await runner.invoke("a", "Thanks", IN_SESSION);
    expect(contents(requests[5])).toEqual(["Hello", "Hi", "Refund", "", "refunded", "Third", "Thanks"]);
  });
});

test("a log may leave out what the model was sent", async () => {
  const { runner } = scripted(["ok"], { logMessages: false });
  await runner.invoke("a", "hi");
  expect(await runner.logs.getLogs()).toEqual([expect.not.objectContaining({ messages: expect.anything() })]);
});
