// Files that a release wrote, which every later one must read. They are never rewritten: see docs/contributing.md.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { JsonFileStore } from "@agent-runner/core";
import { SqliteStore } from "@agent-runner/store-sqlite";
import { describe, expect, test } from "vitest";
import { channel, monitorOf, YEARLY } from "../monitors/harness.ts";
import { orchestrator } from "../orchestrator/harness.ts";
import { closing } from "../stores/records.ts";
import { tempFolder } from "../support/folders.ts";
import { runRunner } from "../support/runner.ts";
import { scripted, tool } from "../support/scripted-model.ts";
import { serveSite } from "../support/site.ts";
import { storeContents, taggedRuns } from "./contents.mjs";

function filesOf(version) {
  const fixture = (name) => join(import.meta.dirname, version, name);
  const read = (name) => readFileSync(fixture(name), "utf8");
  // Opening a database may migrate it.
  function copyOf(name) {
    const copy = join(tempFolder(), name);
    cpSync(fixture(name), copy, { recursive: true });
    return copy;
  }
  return { read, copyOf, expected: (name) => JSON.parse(read(`${name}.expected.json`)) };
}

describe("the files of 0.1.0", () => {
  const { read, copyOf, expected } = filesOf("0.1.0");

  test("the JSON store", async () => {
    const store = new JsonFileStore(copyOf("json-store"));
    expect(await storeContents(store)).toEqual(expected("json-store"));
  });

  test("the SQLite store", async () => {
    const store = closing(new SqliteStore(copyOf("sqlite-store.db")));
    expect(await storeContents(store)).toEqual(expected("sqlite-store"));
  });

  test("the orchestrator's database, whose process was killed during its last run", async () => {
    const api = await orchestrator({ store: copyOf("orchestrator.db"), runners: {} });
    const get = async (path) => (await api.send(path)).body;
    expect(await api.ids()).toEqual(["interrupted", "cancelled", "late", "remote", "local/1"]);
    expect(await api.ids("tag=nightly")).toEqual(["local/1"]);
    expect(await taggedRuns(get, "finished")).toEqual(expected("orchestrator"));
    await expect.poll(() => api.ids("check=echo&tag=nightly")).toEqual(["local/1"]);

    await expect.poll(() => api.holds.length, { timeout: 40_000 }).toBe(1);
    api.holds[0].release();
    const echoed = (at) => ({ name: "echo", status: "pass", details: { input: { at }, runId: "interrupted" } });
    expect(await api.finished("interrupted")).toMatchObject({
      state: "completed",
      jobs: [
        { attempts: 2, results: [echoed(0), { name: "held", status: "pass" }] },
        { attempts: 1, region: "eu", results: [echoed(1)] },
      ],
    });
  });

  test("the recorded test and its secrets file, on a page that has lost two ids", async () => {
    const page = read("parcel.html").replace(/ id=(sender|send) /g, " ");
    const site = await serveSite({ "/": "", "/parcels": page });
    const cwd = tempFolder({
      "parcel.md": read("parcel.md"),
      ".st4ck/secrets/parcel.json": read("parcel.secrets.json"),
      "label.txt": "7",
    });
    const input = [
      { type: "check_response", verdict: "pass", reasoning: "It is" },
      { type: "see_response", answer: "Seven" },
      { type: "extract_response", data: 7 },
    ];
    const args = ["run", "--test-file", "parcel.md", "--headless", "--base-url", site.url];
    const { messages, last } = await runRunner(args, { cwd, input });

    expect(last).toMatchObject({ status: "passed", name: "parcel", healed: 2 });
    expect(last.blocks.flatMap(({ actions }) => actions.map(({ primitive }) => primitive)).join(" ")).toBe(
      "navigate fill fill press select check_box upload hover click wait_until branch evaluate check see extract",
    );
    expect(messages.slice(0, -1)).toMatchObject([
      { type: "self_heal_event", to: { by: "role", value: "textbox", options: { name: "Sender" } } },
      { type: "self_heal_event", to: { by: "testid", value: "send" } },
      { type: "check_request", assertion: "The parcel is listed" },
      { type: "see_request", question: "Which parcel?" },
      { type: "extract_request", schema: { type: "integer" } },
    ]);
    expect(site.seen).toEqual([
      "sender Depot",
      "password made-up-value",
      "speed Fast",
      "fragile true",
      "label label.txt",
      "send true",
      "then",
      "800,de-DE,Europe/Berlin,true",
    ]);
  });
});

describe("the files of 0.2.0", () => {
  const { read, copyOf, expected } = filesOf("0.2.0");

  test("the orchestrator's database, which knows a stranger's run from a trusted caller's", async () => {
    const store = copyOf("orchestrator.db");
    const trusted = await orchestrator({ store, runners: {} });
    expect(await taggedRuns(async (path) => (await trusted.send(path)).body, "kept")).toEqual(expected("orchestrator"));
    await trusted.close();
    const { send } = await orchestrator({ store, runners: {}, trustLocal: false });
    expect([(await send("/stranger")).status, (await send("/trusted")).status]).toEqual([200, 404]);
  });

  test("the orchestrator's database, with a monitor that is down and an alert that waits", async () => {
    const hook = await channel();
    const monitors = [{ name: "shop", runner: "echo", ...YEARLY }];
    const options = { monitors, alerts: [{ webhook: hook.url }], retentionDays: 1e5, evidenceDays: 1e5 };
    const monitor = monitorOf(await orchestrator({ store: copyOf("monitors.db"), ...options }), "shop");
    expect([await monitor.get("/results"), await monitor.get("/incidents")]).toEqual(expected("monitors"));
    expect((await monitor.run()).recent).toEqual(["down", "up"]);
    await expect.poll(hook.types).toEqual(["down", "recovered"]);
  });

  test.each([
    ["json-store", (path) => new JsonFileStore(path)],
    ["sqlite-store.db", (path) => closing(new SqliteStore(path))],
  ])("%s, with a summary, a regenerated turn and a paused run", async (name, open) => {
    const [tools, session] = [
      [tool("refund", () => "paid", { needsApproval: true })],
      { strategy: "summary", maxMessages: 8 },
    ];
    const { runner, requests } = scripted(["Done"], { store: open(copyOf(name)), tools, session });
    const { messages, pauses } = await runner.conversation("s");
    expect(messages.map(({ content }) => content)).toEqual(expected("chat"));
    expect(await runner.resume(pauses[0], { c1: true })).toMatchObject({
      output: "Done",
      toolCalls: [{ output: "paid" }],
    });
    await runner.invoke("a", "Thanks", { sessionId: "s" });
    expect(requests.map(({ messages }) => messages[1].content)).toEqual(Array(2).fill("[Conversation Summary]\ngist"));
  });

  async function replayOn(page) {
    const site = await serveSite({ "/": page, "/news": "" });
    const cwd = tempFolder({
      "parcel.md": read("parcel.md"),
      ".st4ck/secrets/parcel.json": read("parcel.secrets.json"),
    });
    const args = ["run", "--test-file", "parcel.md", "--headless", "--timeout-ms", "4000", "--base-url", site.url];
    return { site, ...(await runRunner(args, { cwd })) };
  }

  test("the recorded test keeps its pace, and follows its row and its field", async () => {
    const { site, last } = await replayOn(
      read("parcel.html").replace("id=sender ", "").replace("<ul>", "<ul><li>Parcel five <button>Send</button>"),
    );
    expect([last.status, last.healed, site.seen]).toEqual([
      "passed",
      2,
      ["password made-up-value", "seven from Depot"],
    ]);
  });

  test("the recorded test is held to its effects", async () => {
    const { last } = await replayOn(read("parcel.html").replace("saw('seven from ' + sent);", ""));
    expect(last.blocks[0].error.class).toBe("effect_failed");
  });
});
