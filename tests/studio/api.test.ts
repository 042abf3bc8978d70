import { get } from "node:http";
import { createStudio, createStudioAPI } from "@agent-runner/studio";
import { studioMiddleware } from "@agent-runner/studio/middleware";
import { Hono } from "hono";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { agent, calling, never, StreamingModel, scripted, tool } from "../support/scripted-model.ts";

function setUp(replies = ["Hello there"], config = {}) {
  const tools = [
    tool("double", ({ n }) => n * 2, { input: z.object({ n: z.number() }) }),
    tool("broken", () => Promise.reject(new Error("no disk"))),
  ];
  const { runner, requests } = scripted(replies, { tools, Model: StreamingModel, ...config });
  const app = createStudioAPI(runner);
  async function call(route, body, headers) {
    const [method, path] = route.split(" ");
    const response = await app.request(`/api${path}`, {
      method,
      headers,
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const lines = text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    return { status: response.status, body: lines[0], lines, etag: response.headers.get("etag") };
  }
  return { runner, requests, call, read: async (path) => (await call(`GET ${path}`)).body };
}

test.each([
  ["GET /agents/x", undefined, 404, "not found"],
  ["DELETE /agents/x", undefined, 404, "not found"],
  ["PUT /agents/a", agent("a"), 409, "registered in code"],
  ["DELETE /agents/a", undefined, 409, "registered in code"],
  ["PUT /agents/x", { name: "X" }, 400, "Missing required fields: systemPrompt, model"],
  ["PUT /agents/x", agent("x", { model: { name: "m" } }), 400, "provider"],
  ["PUT /agents/x", agent("x", { eval: { testCases: [{}] } }), 400, "eval.testCases.0.input"],
  ["PUT /agents/x", "{", 400, "not valid JSON"],
  ["PUT /agents/x", "null", 400, "body"],
  ["POST /agents/a/invoke", {}, 400, "input"],
  ["POST /agents/x/invoke", { input: "Hi" }, 404, "not found"],
  ["POST /agents/x/stream", { input: "Hi" }, 404, "not found"],
  ["POST /approvals/x", { approved: true }, 404, "not found"],
  ["POST /approvals/x", { approved: "yes" }, 400, "approved"],
  ["GET /tools/x", undefined, 404, "not found"],
  ["POST /tools/x/test", {}, 404, "not found"],
  ["POST /tools/double/test", { input: { n: "2" } }, 400, "double"],
  ["POST /tools/broken/test", {}, 500, "no disk"],
  ["GET /mcp/servers/x", undefined, 404, "not found"],
  ["POST /context/c", {}, 400, "content"],
  ["POST /evals/x/run", undefined, 404, "not found"],
  ["POST /evals/a/run", { repeat: 0 }, 400, "repeat"],
  ["GET /logs?limit=many", undefined, 400, "limit"],
  ["GET /logs/x", undefined, 404, "not found"],
  ["GET /nothing", undefined, 404, "not found"],
])("%s with %j is a %i", async (route, body, status, cause) => {
  expect(await setUp().call(route, body)).toMatchObject({ status, body: { error: expect.stringContaining(cause) } });
});

test("agents are created, updated, listed and deleted", async () => {
  const { call, read } = setUp();
  const created = await call("PUT /agents/b", agent("other", { extra: 1 }));
  expect(created).toMatchObject({ status: 201, body: { id: "b", extra: 1 } });
  expect(await call("PUT /agents/b", agent("b", { name: "New", createdAt: "2001-01-01T00:00:00.000Z" }))).toMatchObject(
    { status: 200, body: { name: "New", createdAt: created.body.createdAt } },
  );
  expect((await read("/agents")).map(({ id }) => id).sort()).toEqual(["a", "b"]);
  expect(await read("/registered-agents")).toEqual(["a"]);
  expect((await call("DELETE /agents/b")).body).toEqual({ deleted: true });
  expect(await read("/agents")).toHaveLength(1);
});

test("of two writes to one version, one is refused", async () => {
  const { call, read } = setUp();
  const create = () => call("PUT /agents/b", agent("b"), { "if-none-match": "*" });
  expect([(await create()).status, (await create()).status]).toEqual([201, 412]);
  const { etag } = await call("GET /agents/b");
  const rename = (name) => call("PUT /agents/b", agent("b", { name }), { "if-match": etag });
  const answers = await Promise.all([rename("One"), rename("Two")]);
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 412]);
  expect(await read("/agents/b")).toEqual(answers.find(({ status }) => status === 200).body);
});

test("a stream that does not offer to answer is not asked for approval", async () => {
  const tools = [tool("refund", () => "refunded", { needsApproval: true })];
  const { lines } = await setUp([calling("refund"), "Sorry"], { tools }).call("POST /agents/a/stream", { input: "Hi" });
  expect(lines.at(-1).result.toolCalls[0].error).toContain("needs approval");
});

test("an agent that relies on the default model is saved as it was read, and still relies on it", async () => {
  const model = { provider: "openai", name: "usual", temperature: undefined };
  const { call, read, runner } = setUp(undefined, { defaults: { model } });
  await runner.agents.putAgent({ id: "b", name: "B", systemPrompt: "Help." });
  const shown = await read("/agents/b");
  expect(await call("PUT /agents/b", shown)).toMatchObject({ status: 200, body: { model: { name: "usual" } } });
  expect(await runner.agents.getAgent("b")).not.toHaveProperty("model");
  expect((await call("PUT /agents/b", { ...shown, model: undefined })).status).toBe(400);
  await call("PUT /agents/b", { ...shown, model: { ...model, name: "own" } });
  expect((await runner.agents.getAgent("b")).model.name).toBe("own");
});

test("an invocation reads context, and leaves a session and a log", async () => {
  const { call, read, requests } = setUp();
  expect(await call("POST /context/a%2Fb", { content: "Open at nine" })).toMatchObject({
    status: 201,
    body: { contextId: "a/b", agentId: "studio" },
  });
  expect(await read("/context/a%2Fb")).toMatchObject({ count: 1, size: 12 });
  const { body } = await call("POST /agents/a/invoke", { input: "Hi", sessionId: "s", contextIds: ["a/b"] });
  expect(JSON.stringify(requests[0].messages)).toContain("Open at nine");
  expect(await read(`/logs/${body.invocationId}`)).toMatchObject({ output: "Hello there" });
  expect(await read("/logs?agentId=a&limit=5&since=2020-01-01")).toHaveLength(1);
  expect(await read("/logs?sessionId=other")).toEqual([]);
  expect(await read("/sessions?agentId=a")).toMatchObject([{ sessionId: "s", messageCount: 2 }]);
  await call("DELETE /sessions/s");
  await call("DELETE /context/a%2Fb");
  expect(await read("/sessions/s")).toEqual({ sessionId: "s", messages: [] });
  expect(await read("/context/a%2Fb")).toMatchObject({ entries: [] });
});

test("tools are listed and tried", async () => {
  const { call, read } = setUp();
  expect(await read("/tools")).toMatchObject([await read("/tools/double"), { name: "broken" }]);
  expect((await call("POST /tools/double/test", { input: { n: 4 } })).body).toEqual({
    output: 8,
    duration: expect.any(Number),
  });
  expect([await read("/mcp/servers"), await read("/mcp/servers/x/tools")]).toEqual([[], []]);
});

test("a stream has tool calls and text, or ends with its error", async () => {
  const { call } = setUp([calling(["double", { n: 2 }]), "It is 4", new Error("model down")]);
  const { lines } = await call("POST /agents/a/stream", { input: "Hi" });
  expect(lines.find(({ type }) => type === "tool-call-end").toolCall.output).toBe(4);
  expect(lines.map(({ text }) => text ?? "").join("")).toBe("It is 4");
  expect(lines.at(-1).type).toBe("done");
  expect((await call("POST /agents/a/stream", { input: "Hi" })).lines.at(-1)).toEqual({
    type: "error",
    error: expect.stringContaining("model down"),
  });
});

test("evals run, report progress and keep the latest result", async () => {
  const { call, read } = setUp();
  const testCases = [
    { input: "Hi", expectedOutput: "hello" },
    { input: "Hi", expectedOutput: "bye" },
  ];
  expect((await call("POST /evals/a/run", { testCases })).body.summary).toMatchObject({ passed: 1, failed: 1 });
  const { lines } = await call("POST /evals/a/stream", { testCases, repeat: 2, concurrency: 2 });
  expect(lines[0]).toMatchObject({ type: "progress", completed: 0 });
  expect(await read("/evals")).toEqual([lines.at(-1).result]);
});

test("foreign origins and large bodies are refused", async () => {
  const { call, requests } = setUp();
  for (const origin of ["https://other.test", "http://localhost:1", "null"]) {
    expect((await call("POST /agents/a/invoke", { input: "Hi" }, { origin })).status).toBe(403);
  }
  expect((await call("POST /agents/a/invoke", { input: "x".repeat(5 << 20) })).status).toBe(413);
  expect(requests).toEqual([]);
});

test("the middleware mounts beside an app's own routes", async () => {
  const app = new Hono().route("/studio", studioMiddleware(setUp().runner)).get("/studio/own", (c) => c.text("own"));
  expect(await (await app.request("/studio/api/health")).json()).toEqual({ status: "ok", version: "0.2.0" });
  expect((await app.request("/studio/api/agents/x")).status).toBe(404);
  expect(await (await app.request("/studio/own")).text()).toBe("own");
});

test("the server refuses a foreign host and a taken port, and cancels a run whose client left", async () => {
  const { runner, requests } = setUp([never]);
  const ready = [];
  const { url, close } = await createStudio(runner, { port: 0, onReady: (url) => ready.push(url) });
  onTestFinished(close);
  expect(ready).toEqual([url]);
  const statusFor = (host) =>
    new Promise((resolve) => get(url, { headers: { host } }, (response) => resolve(response.resume().statusCode)));
  expect(await Promise.all(["localhost", "other.test", "127.0.0.1.other.test"].map(statusFor))).toEqual([
    200, 403, 403,
  ]);
  await expect(createStudio(runner, { port: Number(new URL(url).port) })).rejects.toThrow("EADDRINUSE");

  const response = await fetch(`${url}/api/agents/a/stream`, { method: "POST", body: '{"input":"Hi"}' });
  await expect.poll(() => requests.length).toBe(1);
  await response.body.cancel();
  await expect.poll(() => requests[0].signal.aborted).toBe(true);
});

test("the server takes requests that state no length, up to its limit", async () => {
  const { url, close } = await createStudio(setUp().runner, { port: 0 });
  onTestFinished(close);
  const send = async (method, body) => (await fetch(`${url}/api/context/c`, { method, body, duplex: "half" })).status;
  const chunked = (content) => new Blob([JSON.stringify({ content })]).stream();
  expect([await send("POST", chunked("Hi")), await send("DELETE")]).toEqual([201, 200]);
  expect(await send("POST", chunked("x".repeat(4 << 20)))).toBe(413);
});

test("an MCP server that is down is reported, and the other tools stay listed", async () => {
  const mcp = { servers: { down: { command: process.execPath, args: ["-e", ""] } } };
  const { runner } = scripted(["Hi"], { mcp, tools: [tool("own", () => 1)] });
  onTestFinished(() => runner.shutdown());
  const read = async (path) => (await createStudioAPI(runner).request(`/api${path}`)).json();
  expect(await read("/tools")).toMatchObject([{ name: "own" }]);
  expect(await read("/mcp/servers/down")).toMatchObject({ connected: false, error: expect.any(String) });
});
