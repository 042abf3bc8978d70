// Input beyond each stated limit, given to a process that cannot allocate as much as the largest of them.
import { truncateSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { client, scriptedRegion } from "../orchestrator/harness.ts";
import { log, range } from "../stores/records.ts";
import { printedUrl, project } from "../support/projects.ts";
import { startRecording, verdict } from "../support/recording.ts";
import { runnerSource } from "../support/runners-api.ts";
import { serveSite } from "../support/site.ts";
import { block, css, fill, testFile } from "../support/steps.ts";
import {
  bin,
  capMemory,
  deferred,
  flood,
  HUGE_MIB,
  MEMORY_CAP,
  MIB,
  mebibytes,
  moduleArgs,
  runCapped,
  runLimited,
  serveNoop,
  show,
  startCapped,
  TOKEN,
  timed,
} from "./support.ts";

const nested = "[".repeat(100_000) + "]".repeat(100_000);
const many = (length, item) => Array.from({ length }, () => item);
const submission = (fields) => JSON.stringify({ mode: "local", runners: [{ name: "noop" }], ...fields });

test("the cap stops a process that holds a huge input", () => {
  const { status, stderr } = runLimited(MEMORY_CAP, ["-e", `Buffer.alloc(${HUGE_MIB * MIB})`]);
  expect([status, stderr]).toEqual([1, expect.stringContaining("allocation failed")]);
});

const REPLAY = [bin("st4ck-runner"), "run", "--headless", "--test-file"];
test.each([
  ["test file", "huge.md", [...REPLAY, "huge.md"], /16 MiB/],
  ["test file to export", "huge.md", [bin("st4ck-runner"), "export", "huge.md", "--to", "playwright"], /16 MiB/],
  ["storage state", "huge.json", [...REPLAY, "fine.md", "--storage-state", "huge.json"], /64 MiB/],
  ["nested test file", undefined, [...REPLAY, "nested.md"], /nest|deep|recursion/i],
  ["secrets file", ".st4ck/secrets/secret.json", [...REPLAY, "secret.md"], /16 MiB/],
  ["viewport", undefined, [...REPLAY, "fine.md", "--viewport", "1000000x1000000"], /at most 10000/],
  ["viewport in a header", undefined, [...REPLAY, "wide.md"], /at most 10000/],
  ["runner source", "runners/huge.ts", [bin("runners"), "list"], /1 MiB/],
])("a %s", async (name, huge, args, reason) => {
  const { url } = await serveSite({ "/": "" });
  const fine = testFile(url, [block([])]);
  const files = {
    "fine.md": fine,
    "nested.md": testFile(url, nested),
    "secret.md": testFile(url, [block([fill(css("input"), "{{secret.PIN}}")])]),
    "wide.md": fine.replace("name:", "viewport: 1000000x1000000\nname:"),
  };
  const cwd = project({ ...files, ...(huge && { [huge]: runnerSource("noop") }) });
  if (huge) truncateSync(join(cwd, huge), HUGE_MIB * MIB);
  const { status, stdout, stderr } = await timed(name, () => runLimited(MEMORY_CAP, args, cwd));
  expect(stdout + stderr).toMatch(reason);
  expect(status).toBeGreaterThan(0);
});

test("a protocol line, after which the session goes on", async () => {
  const { runner } = await startRecording("");
  capMemory(runner.child.pid);
  const refusal = await timed("protocol line", async () => {
    await pipeline(flood(), runner.child.stdin, { end: false });
    return runner.ask("\n");
  });
  expect(refusal.error.detail).toMatch(/16 MiB/);
  expect((await runner.ask(`${nested}\n`)).error.detail).toMatch(/nest|deep|recursion/i);
  expect(verdict(await runner.ask({ op: "url" }))).toBe("passed");
});

test("requests, after which the server goes on", async () => {
  const { child, send, post } = await serveNoop();
  capMemory(child.pid);
  for (const path of ["/api/runner/execute", "/api/orchestrator"]) {
    const init = { method: "POST", body: Readable.from(flood()), duplex: "half" };
    expect.soft((await timed(`body to ${path}`, () => send(path, init))).status, path).toBe(413);
  }
  for (const [name, path, body] of [
    ["1,001 runners", "/api/runner/execute", JSON.stringify({ runners: many(1001, "noop") })],
    ["nested input", "/api/runner/execute", `{"runners":["noop"],"input":{"a":${nested}}}`],
    ["10,001 entries", "/api/orchestrator", submission({ runners: many(10_001, { name: "noop" }) })],
    ["101 tags", "/api/orchestrator", submission({ tags: many(101, "tag") })],
    ["a tag of 1,025 bytes", "/api/orchestrator", submission({ tags: ["x".repeat(1025)] })],
    ["a runId of 1,025 bytes", "/api/orchestrator", submission({ runId: "x".repeat(1025) })],
  ]) {
    expect.soft((await timed(name, () => post(path, body))).status, name).toBe(400);
  }
  expect((await post("/api/runner/execute", `{"runners":["noop"]}`)).status).toBe(200);
  show("server", { peakMiB: mebibytes(child.pid, "VmHWM") });
});

test("requests to a monitor, after which the server goes on", async () => {
  const config = `export default { monitors: [{ name: "m", runner: "noop", every: "366d" }] }`;
  const { child, send, post } = await serveNoop({ files: { "runners.config.mjs": config } });
  capMemory(child.pid);
  const monitor = "/api/orchestrator/monitors/m";
  for (const [name, status, ask] of [
    [
      "body to mute",
      413,
      () => send(`${monitor}/mute`, { method: "POST", body: Readable.from(flood()), duplex: "half" }),
    ],
    ["mute for ever", 400, () => post(`${monitor}/mute`, `{"for":"${"9".repeat(30)}d"}`)],
    ["a billion days", 400, () => send(`${monitor}/history?days=1000000000`)],
    ["a billion results", 200, () => send(`${monitor}/results?limit=1000000000`)],
    ["a run", 200, () => post(`${monitor}/run`)],
  ]) {
    expect.soft((await timed(name, ask)).status, name).toBe(status);
  }
});

test("a million entries, which fit in the largest body", async () => {
  const { child, post } = await serveNoop();
  capMemory(child.pid);
  const body = submission({ runners: many(1_000_000, { name: "noop" }) });
  expect((await timed("a million entries", () => post("/api/orchestrator", body))).status).toBe(413);
});

test("a remote entry that fits in the largest body", async () => {
  const eu = await scriptedRegion();
  const { url } = await serveNoop({ start: startCapped, regions: { eu: eu.url } });
  const api = client(url, TOKEN);
  const body = { mode: "remote", runners: [{ name: "noop", region: "eu", input: { text: "x".repeat(15 * MIB) } }] };
  const refusal = await timed("remote entry", () => api.send("", { body }));
  expect([refusal.status, JSON.stringify(refusal.body)]).toEqual([400, expect.stringContaining("1 MiB")]);
  expect([await api.ids(), eu.calls]).toEqual([[], []]);
});

test("a page of a billion runs", async () => {
  const eu = await scriptedRegion();
  const { child, url } = await serveNoop({ start: startCapped, regions: { eu: eu.url } });
  const api = client(url, TOKEN);
  for (const _run of range(1001)) await api.submit({ mode: "remote", runners: [{ name: "noop", region: "eu" }] });
  const { runs, next } = await timed("page of runs", () => api.list("limit=1000000000"));
  expect(runs).toHaveLength(1000);
  expect(await api.ids(`before=${next}`)).toHaveLength(1);
  show("orchestrator", { peakMiB: mebibytes(child.pid, "VmHWM") });
});

/** A capped server whose runner waits for `release`. `ask` gives a result's status, or that of the refusal. */
async function serveHeld(inputBytes) {
  const { promise: released, resolve: release } = deferred();
  const gate = await serveSite({ "/": (_request, response) => released.then(() => response.end()) });
  const files = { "runners/held.ts": runnerSource("held", `await fetch("${gate.url}")`) };
  const { child, post, output } = await serveNoop({ start: startCapped, files });
  const body = JSON.stringify({ runners: ["held"], timeout: 120_000, input: { text: "x".repeat(inputBytes) } });
  const ask = async () => {
    const response = await post("/api/runner/execute", body).catch(() => expect.fail(`no answer: ${output.stderr}`));
    return (await response.json()).results?.[0].status ?? response.status;
  };
  return { child, ask, release };
}

test("a queue of the largest requests", async () => {
  const { child, ask, release } = await serveHeld(MIB - 100);
  const answers = [];
  let first = "none";
  // One by one, so that what counts is the queue and not bodies in transit.
  while (first === "none") {
    answers.push(ask());
    first = await Promise.race([...answers, sleep(25, "none")]);
  }
  expect(first).toBe(429);
  show("queue of the largest requests", { sent: answers.length, peakMiB: mebibytes(child.pid, "VmHWM") });
  release();
  expect(new Set(await Promise.all(answers))).toEqual(new Set(["pass", 429]));
});

test("a queue of waiting requests, all of which are served in the end", async () => {
  const { child, ask, release } = await serveHeld(64 * 1024);
  const admitted = 2 * availableParallelism() + 1000;
  const answers = range(admitted + 1).map(ask);
  expect(await Promise.race(answers)).toBe(429);
  const more = await timed("1,000 requests to a full queue", async () => {
    const statuses = [];
    for (const _request of range(1000)) statuses.push(await ask());
    return statuses;
  });
  expect(more).toEqual(many(1000, 429));
  show("full queue", { peakMiB: mebibytes(child.pid, "VmHWM") });
  release();
  expect((await Promise.all(answers)).filter((answer) => answer !== 429)).toEqual(many(admitted, "pass"));
});

test("a Studio body, after which Studio goes on", async () => {
  const script = `import { createRunner } from "@agent-runner/core";
    import { createStudio } from "@agent-runner/studio";
    console.log((await createStudio(createRunner(), { port: 0 })).url);`;
  const studio = startCapped(import.meta.dirname, moduleArgs(script));
  const url = `${await printedUrl(studio)}/api/context/notes`;
  const headers = { "content-type": "application/json" };
  const post = (body) => fetch(url, { method: "POST", headers, body, duplex: "half" });
  expect((await timed("Studio body", () => post(Readable.from(flood())))).status).toBe(413);
  expect((await post(`{"content":"fine"}`)).ok).toBe(true);
  show("Studio", { peakMiB: mebibytes(studio.child.pid, "VmHWM") });
});

test("1 GiB of logs in the memory store", async () => {
  const script = `import { MemoryStore } from "@agent-runner/core";
    const store = new MemoryStore();
    const entry = ${JSON.stringify(log("", { output: "x".repeat(10_750) }))};
    for (let id = 0; id < 100_000; id++) await store.log({ ...entry, id: String(id) });
    const oldest = await store.getLogs({ offset: 9999 });
    console.log(JSON.stringify({ ids: oldest.map(({ id }) => id), peakMiB: process.resourceUsage().maxRSS >> 10 }));`;
  const { ids, peakMiB } = JSON.parse(await timed("100,000 logs", () => runCapped(script)));
  expect(ids).toEqual(["90000"]);
  show("memory store", { peakMiB });
});

test.each([
  ["calls itself", `[{ type: "agent", agentId: "a" }]`, /^4 calls: .*depth/i],
  ["calls a tool", `[{ type: "inline", name: "again" }]`, /^10 calls/],
])("an agent that %s without end", async (name, tools, outcome) => {
  const script = `import { createRunner, defineTool } from "@agent-runner/core";
    import { z } from "zod";
    let calls = 0;
    const usage = { promptTokens: 1, completionTokens: 1, totalTokens: 2 };
    async function generateText({ tools: [{ name }] }) {
      const toolCalls = [{ id: "c" + calls++, name, args: { input: "again" } }];
      return { text: "", toolCalls, usage, finishReason: "tool-calls" };
    }
    const again = defineTool({ name: "again", description: "Again", input: z.object({}), execute: async () => "ok" });
    const runner = createRunner({ modelProvider: { generateText }, tools: [again] });
    const model = { provider: "p", name: "m" };
    runner.registerAgent({ id: "a", name: "A", systemPrompt: "Go on.", model, tools: ${tools} });
    const { message } = await runner.invoke("a", "hi").catch((error) => error);
    console.log(calls + " calls: " + message);`;
  expect(await timed(`an agent that ${name}`, () => runCapped(script))).toMatch(outcome);
});
