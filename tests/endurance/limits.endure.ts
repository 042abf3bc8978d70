// Input beyond each stated limit, given to a process that cannot allocate as much as the largest of them.
import { execFile } from "node:child_process";
import { truncateSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { serveModel } from "../support/model-server.ts";
import { project } from "../support/projects.ts";
import { startRecording, verdict } from "../support/recording.ts";
import { runnerSource } from "../support/runners-api.ts";
import { serveSite } from "../support/site.ts";
import { block, testFile } from "../support/steps.ts";
import { bin, capMemory, MEMORY_CAP, MIB, mebibytes, runLimited, serveNoop, show } from "./support.ts";

const HUGE_MIB = 1024;
const nested = "[".repeat(100_000) + "]".repeat(100_000);
const many = (length, item) => Array.from({ length }, () => item);
const submission = (fields) => JSON.stringify({ mode: "local", runners: [{ name: "noop" }], ...fields });

function* flood() {
  const piece = Buffer.alloc(MIB, "x");
  for (let sent = 0; sent < HUGE_MIB; sent++) yield piece;
}

async function timed(name, work) {
  const start = performance.now();
  const result = await work();
  show(name, { ms: Math.round(performance.now() - start) });
  return result;
}

test("the cap stops a process that holds a huge input", () => {
  const { status, stderr } = runLimited(MEMORY_CAP, ["-e", `Buffer.alloc(${HUGE_MIB * MIB})`]);
  expect([status, stderr]).toEqual([1, expect.stringContaining("allocation failed")]);
});

const REPLAY = [bin("st4ck-runner"), "run", "--headless", "--test-file"];
test.each([
  ["test file", "huge.md", [...REPLAY, "huge.md"], /16 MiB/],
  ["storage state", "huge.json", [...REPLAY, "fine.md", "--storage-state", "huge.json"], /64 MiB/],
  ["nested test file", undefined, [...REPLAY, "nested.md"], /nest|deep|recursion/i],
  ["runner source", "runners/huge.ts", [bin("runners"), "list"], /1 MiB/],
])("a %s", async (name, huge, args, reason) => {
  const { url } = await serveSite({ "/": "" });
  const files = { "fine.md": testFile(url, [block([])]), "nested.md": testFile(url, nested) };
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
    ["a runId of 1,025 bytes", "/api/orchestrator", submission({ runId: "x".repeat(1025) })],
  ]) {
    expect.soft((await timed(name, () => post(path, body))).status, name).toBe(400);
  }
  expect((await post("/api/runner/execute", `{"runners":["noop"]}`)).status).toBe(200);
  show("server", { peakMiB: mebibytes(child.pid, "VmHWM") });
});

test("a million entries, which fit in the largest body", async () => {
  const { child, post } = await serveNoop();
  capMemory(child.pid);
  const body = submission({ runners: many(1_000_000, { name: "noop" }) });
  expect((await timed("a million entries", () => post("/api/orchestrator", body))).status).toBe(400);
});

test.each(["invoke", "stream"])("a model's reply to %s", async (mode) => {
  const { baseURL } = await serveModel((response, { body }) => {
    response.writeHead(200, { "content-type": body.stream ? "text/event-stream" : "application/json" });
    pipeline(flood(), response).catch(() => "The runner hangs up, as it should");
  });
  const script = `import { createRunner } from "@agent-runner/core";
    const runner = createRunner({ providers: { openai: { baseURL: "${baseURL}", apiKey: "unused" } } });
    runner.registerAgent({ id: "a", name: "A", systemPrompt: "Answer.", model: { provider: "openai", name: "m" } });
    const run = runner.${mode}("a", "hi");
    await (run.result ?? run).catch((error) => console.log(error.message));`;
  const args = [MEMORY_CAP, process.execPath, "--input-type=module", "-e", script];
  const options = { cwd: import.meta.dirname, timeout: 60_000 };
  const { stdout } = await timed(`reply to ${mode}`, () => promisify(execFile)("prlimit", args, options));
  expect(stdout).toMatch(/64 MiB/);
});
