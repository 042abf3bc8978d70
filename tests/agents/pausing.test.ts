import { join } from "node:path";
import { JsonFileStore, MemoryStore, NotPausedError } from "@agent-runner/core";
import { PostgresStore } from "@agent-runner/store-postgres";
import { SqliteStore } from "@agent-runner/store-sqlite";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { tempFolder } from "../support/folders.ts";
import { hasPostgres, startPostgres } from "../support/postgres.mjs";
import {
  calling,
  collect,
  failing,
  rejection,
  scripted,
  tool,
  withOnlyFirstMethods,
} from "../support/scripted-model.ts";

const postgres = hasPostgres() ? await startPostgres() : undefined;
afterAll(() => postgres?.destroy());

const PAUSING = { sessionId: "s", pauseForApproval: true };
const REFUND = calling(["refund", { sum: 500 }], ["refund", { sum: 5 }]);

function desk(replies, config) {
  const refund = vi.fn(({ sum }) => `refunded ${sum}`);
  const tools = [
    tool("refund", refund, { input: z.object({ sum: z.number() }), needsApproval: ({ sum }) => sum > 100 }),
  ];
  const made = scripted(replies, { tools, prices: { "scripted/m": { input: 1e6, output: 0 } }, ...config });
  onTestFinished(() => made.runner.shutdown());
  return { ...made, refund };
}

/** Each gives a way to open one new store again and again. */
const STORES = {
  memory:
    (store = new MemoryStore()) =>
    () =>
      store,
  files:
    (folder = tempFolder()) =>
    () =>
      new JsonFileStore(folder),
  sqlite:
    (path = join(tempFolder(), "a.db")) =>
    () =>
      new SqliteStore(path),
  ...(postgres && { postgres: () => postgres.database().then((url) => () => new PostgresStore(url)) }),
};

describe.each(Object.keys(STORES))("a run that is paused in the %s store", (kind) => {
  test("is resumed once, by one of several other runners", async () => {
    const open = await STORES[kind]();
    const first = desk([{ ...REFUND, providerData: { thought: "t" } }], { store: open() });
    const { pause, finishReason, invocationId } = await first.runner.invoke("a", "Refund both", PAUSING);
    expect([finishReason, pause.toolCalls]).toEqual(["approval", [{ id: "c1", name: "refund", input: { sum: 500 } }]]);
    expect(first.refund.mock.calls.map(([{ sum }]) => sum)).toEqual([5]);

    const others = [1, 2, 3].map(() => desk(["Done"], { store: open() }));
    expect((await others[0].runner.conversation("s")).pauses).toEqual([pause]);
    const tries = await Promise.allSettled(others.map(({ runner }) => runner.resume(pause, { c1: true })));
    const won = tries.findIndex(({ value }) => value);
    expect(tries.filter(({ reason }) => reason instanceof NotPausedError)).toHaveLength(2);
    expect(others.flatMap(({ refund }) => refund.mock.calls)).toHaveLength(1);
    expect(tries[won].value).toMatchObject({ output: "Done", invocationId, cost: 6, usage: { totalTokens: 10 } });
    expect(others[won].requests[0].messages.slice(-3)).toMatchObject([
      { providerData: { thought: "t" } },
      { content: "refunded 500" },
      { content: "refunded 5" },
    ]);

    const { messages, pauses } = await first.runner.conversation("s");
    expect(messages).toMatchObject([{ content: "Refund both" }, { content: "Done", toolCalls: [{}, {}] }]);
    expect([pauses, await first.runner.cost({ sessionId: "s" })]).toEqual([[], 6]);
  });

  test("goes with its session, and is not another session's to resume", async () => {
    const { runner } = desk([REFUND], { store: (await STORES[kind]())() });
    const { pause } = await runner.invoke("a", "Refund", PAUSING);
    await expect(runner.resume({ ...pause, sessionId: "other" }, { c1: true })).rejects.toThrow(NotPausedError);
    await runner.sessions.deleteSession("s");
    await expect(runner.resume(pause, { c1: true })).rejects.toThrow(NotPausedError);
  });
});

test("a missing decision leaves the run paused, and the model is told why a call was declined", async () => {
  const { runner, requests, refund } = desk([REFUND, "Sorry"]);
  const events = await collect(runner.stream("a", "Refund", { pauseForApproval: true }));
  const { pause } = events.at(-1).result;
  expect(events.at(-2)).toMatchObject({ type: "approval-request", toolCall: { id: "c1" }, input: { sum: 500 } });
  await expect(runner.resume(pause, { c2: true })).rejects.toThrow('no decision on the call "c1"');
  await expect(runner.resume(pause, { c1: "yes" })).rejects.toThrow("must be true, false");
  await runner.resume(pause, { c1: { approved: false, reason: "Too old" } });
  expect([requests[1].messages.at(-2).content, refund.mock.calls.length]).toEqual([
    expect.stringContaining("Too old"),
    1,
  ]);
});

test("a resumed run is told of the tools that it began with", async () => {
  const store = new MemoryStore();
  const first = desk([REFUND], { store });
  const { pause } = await first.runner.invoke("a", "Refund", PAUSING);
  const later = desk(["Done"], { store, tools: [tool("refund", () => 1, { description: "Reworded" })] });
  await later.runner.resume(pause, { c1: true });
  expect(later.requests[0].tools).toEqual(first.requests[0].tools);
});

test("an approved call is in the session before the model is asked again", async () => {
  const { runner } = desk([REFUND, async () => JSON.stringify(await runner.sessions.getMessages("s"))]);
  const { pause } = await runner.invoke("a", "Refund", PAUSING);
  expect((await runner.resume(pause, { c1: true })).output).toContain("refunded 500");
});

test("a chat goes on past a pause that nobody answers", async () => {
  const { runner, requests } = desk([REFUND, "Hello"]);
  await runner.invoke("a", "Refund", PAUSING);
  await runner.invoke("a", "Never mind", PAUSING);
  expect(requests[1].messages.map(({ role }) => role).join()).toBe("system,user,assistant,tool,assistant,user");
});

test.each([
  ["throws", () => Promise.reject(failing("no rule")), "no rule"],
  ["gives nothing", () => undefined, "needs approval"],
])("a call whose rule %s does not run", async (_, needsApproval, error) => {
  const { runner } = scripted([calling("pay"), "ok"], { tools: [tool("pay", () => "paid", { needsApproval })] });
  expect((await runner.invoke("a", "hi")).toolCalls[0].error).toContain(error);
});

test("a store that cannot keep a pause says so, and still gets the calls that ran", async () => {
  const { runner } = desk([REFUND], { store: withOnlyFirstMethods(new MemoryStore()) });
  expect((await rejection(runner.invoke("a", "Refund", PAUSING))).message).toContain("no putState method");
  expect((await runner.sessions.getMessages("s"))[1].toolCalls).toMatchObject([{ output: "refunded 5" }]);
});
