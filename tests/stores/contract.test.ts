import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createRunner, JsonFileStore, MemoryStore, type UnifiedStore } from "@agent-runner/core";
import { PostgresStore } from "@agent-runner/store-postgres";
import { SqliteStore } from "@agent-runner/store-sqlite";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { hasPostgres, startPostgres } from "../support/postgres.mjs";
import { agent, at, CALL, closing, contents, entry, log, message, PICTURE, range, wholeTurns } from "./records.ts";

const postgres = hasPostgres() ? await startPostgres() : undefined;
const connection = await postgres?.database();
afterAll(() => postgres?.destroy());

const STORES = {
  memory: () => new MemoryStore(),
  files: () => new JsonFileStore(tempFolder()),
  sqlite: () => new SqliteStore(join(tempFolder(), "agents.db")),
  postgres: () => new PostgresStore({ connection, tablePrefix: `t${randomBytes(6).toString("hex")}_` }),
};
const ODD_IDS = [
  ...["", " ", ".", "..", "../up", "/", "a/b", "a_b", "a:b", "a\\b", "A_B", "a_b.json", "%", "_", "__proto__"],
  ...["'; DROP TABLE agents; --", "{p}", "$1", "1", "01", "\u00e9", "e\u0301", "📮", "a\nb", "a", "a\0", "a\0b"],
  ...["a\ufdd0\ufdd1", "x".repeat(300), "x".repeat(301)],
];
const ODD_TEXT = "nul \0, spelt \\u0000, noncharacters \ufdd0\ufdd1\ufdd0\ufdd2, 'quotes\" \r\n 📮";
const ids = (records) => records.map(({ id }) => id);

for (const [name, open] of Object.entries(STORES)) {
  describe.skipIf(name === "postgres" && !postgres)(name, () => {
    let store: UnifiedStore;
    beforeEach(() => {
      store = closing(open());
    });

    const writeAll = (id, text) =>
      Promise.all([
        store.putAgent(agent(id, { name: text })),
        store.append(id, [message(text)]),
        store.addContext(id, entry(id, text)),
        store.log(log(id, { output: text })),
      ]);
    const readAll = async (id) => [
      (await store.getAgent(id))?.name,
      ...contents(await store.getMessages(id)),
      ...contents(await store.getContext(id)),
      (await store.getLog(id))?.output,
    ];

    test("removeContext removes one invocation's entries from one bucket", async () => {
      const add = (id, invocationId) => store.addContext(id, { ...entry(id, invocationId), invocationId });
      for (const id of ["x", "y"]) for (const invocationId of ["kept", "failed"]) await add(id, invocationId);
      await store.removeContext("x", "failed");
      await store.removeContext("absent", "failed");
      expect(contents(await store.getContext("x"))).toEqual(["kept"]);
      expect(contents(await store.getContext("y"))).toEqual(["kept", "failed"]);
    });

    test("what is absent reads as nothing, and can be deleted", async () => {
      await Promise.all([store.deleteAgent("x"), store.deleteSession("x"), store.clearContext("x")]);
      expect([await store.getAgent("x"), await store.getLog("x")]).toEqual([null, null]);
      const lists = [store.getMessages("x"), store.getContext("x"), store.listAgents(), store.listSessions()];
      expect(await Promise.all([...lists, store.getLogs()])).toEqual([[], [], [], [], []]);
    });

    test("agents keep unknown fields, are replaced whole, and are listed by name", async () => {
      const full = agent("a", { name: "Zed", description: "Last", createdAt: at(0), mine: { deep: [1.5, null, ""] } });
      const before = Date.now();
      await store.putAgent({ ...full, tags: ["old"] });
      await store.putAgent({ ...full, updatedAt: "2001-01-01T00:00:00.000Z" });
      await store.putAgent(agent("b", { name: "Abe" }));
      const { updatedAt, ...kept } = await store.getAgent("a");
      expect(kept).toStrictEqual(full);
      expect(Date.parse(updatedAt)).toBeGreaterThanOrEqual(before);
      expect(await store.listAgents()).toStrictEqual([
        { id: "b", name: "Abe" },
        { id: "a", name: "Zed", description: "Last" },
      ]);
      await store.deleteAgent("a");
      expect(ids(await store.listAgents())).toEqual(["b"]);
    });

    test("messages come back as written, in append order whatever their times", async () => {
      const messages = [
        message("look", { timestamp: at(9), attachments: [PICTURE, { mediaType: "application/pdf", data: "JVBE" }] }),
        message("", { role: "assistant", toolCalls: [CALL, { ...CALL, output: null, error: "no scales" }] }),
        message("1.5", { role: "tool", toolCallId: "c1", timestamp: at(4) }),
        message("long ".repeat(200_000), { role: "system" }),
      ];
      await store.append("s", messages.slice(0, 3));
      await store.append("s", messages.slice(3));
      expect(await store.getMessages("s")).toStrictEqual(messages);
      await store.deleteSession("s");
      await store.append("s", [message("anew")]);
      expect(contents(await store.getMessages("s"))).toEqual(["anew"]);
    });

    test("sessions are listed by latest update, and belong to their first agent", async () => {
      for (const [id, agentId] of [["one", "ann"], ["two", "bob"], ["three"], ["one", "bob"]]) {
        await store.append(id, [message("hi")], agentId && { agentId });
        await sleep(3);
      }
      const times = { createdAt: expect.stringMatching(/Z$/), updatedAt: expect.stringMatching(/Z$/) };
      const sessions = await store.listSessions();
      expect(sessions).toStrictEqual([
        { sessionId: "one", agentId: "ann", messageCount: 2, ...times },
        { sessionId: "three", messageCount: 1, ...times },
        { sessionId: "two", agentId: "bob", messageCount: 1, ...times },
      ]);
      expect(Date.parse(sessions[0].createdAt)).toBeLessThan(Date.parse(sessions[0].updatedAt));
      expect(await store.listSessions("bob")).toEqual([sessions[2]]);
    });

    test("an append with one bad message writes nothing", async () => {
      await expect(store.append("s", [message("fine"), message("bad", { role: "ghost" })])).rejects.toThrow(/ghost/);
      expect([await store.getMessages("s"), await store.listSessions()]).toEqual([[], []]);
    });

    test("buckets keep insertion order, and are cleared one at a time", async () => {
      const entries = [entry("b", "first", { createdAt: at(9) }), entry("b", "second"), entry("other", "third")];
      for (const each of entries) await store.addContext(each.contextId, each);
      expect(await store.getContext("b")).toStrictEqual(entries.slice(0, 2));
      await store.clearContext("b");
      expect([await store.getContext("b"), await store.getContext("other")]).toEqual([[], [entries[2]]]);
    });

    test("logs come back as written, filtered, newest first, then paged", async () => {
      const usage = { ...log().usage, cachedTokens: 3, cacheWriteTokens: 1, reasoningTokens: 0 };
      const logs = [
        log("2", { timestamp: at(2), sessionId: "s", toolCalls: [CALL], usage, error: "failed" }),
        log("4", { timestamp: at(4), agentId: "other", sessionId: "s" }),
        log("1", { timestamp: at(1) }),
        log("3", { timestamp: at(3) }),
      ];
      for (const each of logs) await store.log(each);
      expect(await Promise.all(ids(logs).map((id) => store.getLog(id)))).toStrictEqual(logs);
      for (const [filter, expected] of [
        [undefined, "4321"],
        [{ agentId: "clerk" }, "321"],
        [{ sessionId: "s" }, "42"],
        [{ since: at(3) }, "43"],
        [{ since: "2031-05-06T09:08:03.123+02:00" }, "43"],
        [{ limit: 1 }, "4"],
        [{ limit: 0 }, ""],
        [{ offset: 3 }, "1"],
        [{ agentId: "clerk", offset: 1, limit: 1 }, "2"],
      ]) {
        expect(ids(await store.getLogs(filter)).join(""), JSON.stringify(filter)).toBe(expected);
      }
    });

    test("odd ids share no data, and are listed as given", async () => {
      for (const [index, id] of ODD_IDS.entries()) await writeAll(id, `${index}`);
      expect(await Promise.all(ODD_IDS.map(readAll))).toEqual(ODD_IDS.map((_, index) => Array(4).fill(`${index}`)));
      const sessionIds = (await store.listSessions()).map(({ sessionId }) => sessionId);
      for (const listed of [ids(await store.listAgents()), ids(await store.getLogs()), sessionIds]) {
        expect(listed.sort()).toEqual(ODD_IDS.toSorted());
      }
    });

    test.each([
      ["half characters", ["\ud800", "\ud801", "\ufffd"]],
      ["long random ids", range(2).map(() => randomBytes(name === "postgres" ? 1800 : 4500).toString("base64"))],
    ])("%s share no data", async (_, odd) => {
      for (const [index, id] of odd.entries()) await writeAll(id, `${index}`);
      expect(await Promise.all(odd.map(readAll))).toEqual(odd.map((_, index) => Array(4).fill(`${index}`)));
    });

    test("NUL and its look-alikes survive in text and in JSON", async () => {
      await writeAll("odd", ODD_TEXT);
      expect(await readAll("odd")).toEqual(Array(4).fill(ODD_TEXT));
      const withCall = message("", { toolCalls: [{ ...CALL, input: { [ODD_TEXT]: [ODD_TEXT] } }] });
      await store.append("calls", [withCall]);
      expect(await store.getMessages("calls")).toEqual([withCall]);
    });

    test("what goes in and what comes out are copies", async () => {
      const written = message("original");
      await store.append("s", [written]);
      await store.putAgent(agent("a"));
      written.content = "changed";
      (await store.getMessages("s"))[0].content = "changed";
      (await store.getAgent("a")).model.name = "changed";
      expect(contents(await store.getMessages("s"))).toEqual(["original"]);
      expect((await store.getAgent("a")).model.name).toBe("small");
    });

    test("concurrent writes lose nothing, and appends stay whole", async () => {
      const names = range(40).map(String).sort();
      const write = (each) => [
        store.append("s", [message(`${each}?`), message(`${each}!`)]),
        store.addContext("b", entry("b", each)),
        store.log(log(each)),
        store.putAgent(agent("same", { name: each })),
        store.getMessages("s").then(wholeTurns),
      ];
      await Promise.all(names.flatMap(write));
      expect(wholeTurns(await store.getMessages("s")).sort()).toEqual(names);
      expect(contents(await store.getContext("b")).sort()).toEqual(names);
      expect(ids(await store.getLogs()).sort()).toEqual(names);
      expect(await store.listAgents()).toHaveLength(1);
    });

    test("a runner finds its agent there, and keeps turns, attachments, context and logs", async () => {
      const sent = [];
      const generateText = async ({ messages }) => {
        sent.push(messages);
        return { text: `reply ${sent.length}`, usage: log().usage, finishReason: "stop" };
      };
      const runner = createRunner({ store, modelProvider: { generateText }, session: { maxMessages: 2 } });
      await store.putAgent(agent("clerk", { contextWrite: true }));
      await runner.invoke("clerk", "one", { sessionId: "s" });
      await runner.invoke("clerk", "two", { sessionId: "s", contextIds: ["b"], attachments: [PICTURE] });
      const { invocationId } = await runner.invoke("clerk", "three", { sessionId: "s" });
      expect(sent[2].slice(1)).toMatchObject([
        { content: "two", attachments: [PICTURE] },
        { content: "reply 2" },
        { content: "three" },
      ]);
      expect(await store.listSessions("clerk")).toMatchObject([{ messageCount: 6 }]);
      expect(contents(await store.getContext("b"))).toEqual(["reply 2"]);
      expect(await store.getLog(invocationId)).toMatchObject({ sessionId: "s", output: "reply 3" });
      await runner.shutdown();
      await store.close();
    });
  });
}

test("the memory store keeps the newest 10,000 logs", async () => {
  const store = new MemoryStore();
  for (const index of range(10_002)) await store.log(log(`${index}`, { timestamp: at(index) }));
  expect(await store.getLog("1")).toBeNull();
  expect(ids(await store.getLogs({ offset: 9998 }))).toEqual(["3", "2"]);
});
