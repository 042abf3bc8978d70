import { createHash } from "node:crypto";
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { JsonFileStore } from "@agent-runner/core";
import { expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { agent, at, contents, entry, log, message, range, storeFailure, wholeTurns } from "./records.ts";

const hashed = (stem, id) => `${stem}.${createHash("sha256").update(id).digest("hex").slice(0, 16)}.json`;

function open(files) {
  const dir = tempFolder(files);
  const read = (path) => readFileSync(join(dir, path), "utf8");
  return { dir, read, store: new JsonFileStore(dir), list: (folder) => readdirSync(join(dir, folder)).sort() };
}

test("folders appear on first use, holding indented JSON", async () => {
  const { dir, read, list } = open();
  const store = new JsonFileStore(join(dir, "new/data"));
  expect(list(".")).toEqual([]);
  await store.putAgent(agent("a"));
  await store.append("s", [message("héllo")], { agentId: "a" });
  await store.addContext("b", entry("b", "note"));
  await store.log(log("l"));
  const time = expect.any(String);
  for (const [path, expected] of Object.entries({
    "agents/a.json": { ...agent("a"), updatedAt: time },
    "sessions/s.json": { sessionId: "s", agentId: "a", messages: [message("héllo")], createdAt: time, updatedAt: time },
    "context/b.json": { contextId: "b", entries: [entry("b", "note")] },
    "logs/l.json": log("l"),
  })) {
    const text = read(`new/data/${path}`);
    expect(JSON.parse(text)).toMatchObject(expected);
    expect(text.trimEnd()).toBe(JSON.stringify(JSON.parse(text), null, 2));
  }
});

test.each([
  ["Plain_id-1", "Plain_id-1.json"],
  ["user:7", hashed("user_7", "user:7")],
  ["../../out", hashed("______out", "../../out")],
  ["café", hashed("caf_", "café")],
  ["x".repeat(200), `${"x".repeat(200)}.json`],
  ["x".repeat(201), hashed("x".repeat(100), "x".repeat(201))],
])("file name %#", async (id, name) => {
  const { store, list } = open();
  await store.putAgent(agent(id));
  expect([list("."), list("agents")]).toEqual([["agents"], [name]]);
});

test("a record under its bare stem is updated in place, and is no other id's", async () => {
  const session = { sessionId: "a:b", messages: [message("old")], createdAt: at(0), updatedAt: at(0) };
  const { store, list, read } = open({ "sessions/a_b.json": JSON.stringify(session) });
  expect(await store.getMessages("a_b")).toEqual([]);
  await store.deleteSession("a_b");
  await store.append("a:b", [message("new")]);
  await store.append("a_b", [message("mine")]);
  expect(list("sessions")).toEqual([hashed("a_b", "a_b"), "a_b.json"].sort());
  expect(contents(JSON.parse(read("sessions/a_b.json")).messages)).toEqual(["old", "new"]);
  await store.deleteSession("a:b");
  expect(contents(await store.getMessages("a_b"))).toEqual(["mine"]);
});

test("an agent may be written by hand, with a byte order mark and CRLF", async () => {
  const text = `\ufeff${JSON.stringify(agent("typed"), null, "\t").replaceAll("\n", "\r\n")}\r\n`;
  const { store } = open({ "agents/typed.json": text, "agents/README.md": "Notes", "agents/old.json/kept": "" });
  expect(await store.getAgent("typed")).toEqual(agent("typed"));
  expect(await store.listAgents()).toEqual([{ id: "typed", name: "Clerk" }]);
});

test.each(['{"sessionId": "bad", "mess', "", "[]", "null"])(
  "a file holding `%s` is reported and kept",
  async (text) => {
    const folders = ["agents", "sessions", "context", "logs"];
    const { store, read } = open(Object.fromEntries(folders.map((folder) => [`${folder}/bad.json`, text])));
    for (const method of ["getAgent", "getMessages", "getContext", "getLog"]) {
      expect(await storeFailure(store[method]("bad"))).toContain("bad.json");
    }
    await storeFailure(store.append("bad", [message("more")]));
    await storeFailure(store.addContext("bad", entry("bad", "more")));
    expect([read("sessions/bad.json"), read("context/bad.json")]).toEqual([text, text]);

    await Promise.all([store.putAgent(agent("good")), store.append("good", [message("hi")]), store.log(log("good"))]);
    const lists = await Promise.all([store.listAgents(), store.listSessions(), store.getLogs()]);
    expect(lists).toMatchObject([[{ id: "good" }], [{ sessionId: "good" }], [{ id: "good" }]]);
  },
);

test("a new file is owner-only, an old one keeps its mode, and a link stays a link", async () => {
  const { dir, store, read } = open({
    "agents/old.json": JSON.stringify(agent("old")),
    "real.json": JSON.stringify(agent("linked")),
  });
  const fileOf = (id) => join(dir, `agents/${id}.json`);
  chmodSync(fileOf("old"), 0o664);
  symlinkSync("../real.json", fileOf("linked"));
  for (const id of ["new", "old", "linked"]) await store.putAgent({ ...agent(id), name: "Changed" });
  expect(["new", "old"].map((id) => lstatSync(fileOf(id)).mode & 0o777)).toEqual([0o600, 0o664]);
  expect([lstatSync(fileOf("linked")).isSymbolicLink(), JSON.parse(read("real.json")).name]).toEqual([true, "Changed"]);
});

test("a file where the folder should be is named in the error", async () => {
  const store = new JsonFileStore(join(tempFolder({ taken: "" }), "taken"));
  expect(await storeFailure(store.putAgent(agent("a")))).toContain("taken");
});

test("instances on one folder lose none of each other's appends", async () => {
  const { dir, store } = open();
  await Promise.all(range(20).map((n) => new JsonFileStore(dir).append("s", [message(`${n}?`), message(`${n}!`)])));
  expect(new Set(wholeTurns(await store.getMessages("s"))).size).toBe(20);
});

const LONG = "x".repeat(40_000);

test("a long file grows in place, and is the same JSON as if it had been rewritten", async () => {
  const { dir, read, store, list } = open();
  const inodes = () => ["sessions/s.json", "context/b.json"].map((path) => statSync(join(dir, path)).ino);
  await store.append("s", [message(LONG)], { agentId: "a[]" });
  await store.addContext("b", entry("b", LONG));
  const before = inodes();
  for (const writer of [store, new JsonFileStore(dir), store]) {
    await writer.append("s", [message("two\nlines []"), message("é")]);
    await writer.addContext("b", entry("b", "note"));
  }
  expect([inodes(), list("sessions")]).toEqual([before, ["s.json"]]);
  for (const text of [read("sessions/s.json"), read("context/b.json")])
    expect(text).toBe(`${JSON.stringify(JSON.parse(text), null, 2)}\n`);
  expect(JSON.parse(read("sessions/s.json")).messages).toEqual(await store.getMessages("s"));
  expect([(await store.getMessages("s")).length, (await store.getContext("b")).length]).toEqual([7, 4]);
});

test("a long file that was edited by hand is read again, and then appended to whole", async () => {
  const { dir, read, store } = open();
  await store.append("s", [message(LONG), message("old")]);
  const edited = { ...JSON.parse(read("sessions/s.json").replace('"old"', '"new"')), notes: ["mine"] };
  writeFileSync(join(dir, "sessions/s.json"), JSON.stringify(edited, null, 2));
  await store.append("s", [message("last")]);
  expect(contents(await store.getMessages("s"))).toEqual([LONG, "new", "last"]);
});

test("an append that died halfway is taken back", async () => {
  const { dir, read, store, list } = open();
  await store.append("s", [message(LONG)]);
  const [path, whole] = [join(dir, "sessions/s.json"), read("sessions/s.json")];
  const offset = whole.lastIndexOf("\n  ]");
  const undo = { name: "s.json", inode: statSync(path).ino, offset, tail: whole.slice(offset) };
  writeFileSync(join(dir, "sessions/.undo"), JSON.stringify(undo));
  writeFileSync(path, `${whole.slice(0, offset)},\n    { "role": "${LONG}`);
  expect(contents(await new JsonFileStore(dir).getMessages("s"))).toEqual([LONG]);
  expect([read("sessions/s.json"), list("sessions")]).toEqual([whole, ["s.json"]]);
});
