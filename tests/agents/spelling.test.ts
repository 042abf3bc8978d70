import {
  createMCPServer,
  createRunner,
  defineAgent,
  JsonFileStore,
  ValidationError,
  withRetry,
} from "@agent-runner/core";
import { PostgresStore } from "@agent-runner/store-postgres";
import { SqliteStore } from "@agent-runner/store-sqlite";
import { expect, onTestFinished, test, vi } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { agent, MODEL, rejection, scripted, tool } from "../support/scripted-model.ts";

const runner = () => scripted(["ok"], { tools: [tool("t", () => 1)] }).runner;
const evalOf = (testCase) => runner().eval("a", { testCases: [{ input: "hi", ...testCase }] });
const evalWith = (config) => scripted(["ok"], { agent: { eval: config } }).runner.eval("a");

test.each([
  ["sesion", "session", (it) => createRunner(it)],
  ["server", "servers", (it) => createRunner({ mcp: it })],
  ["maxMessage", "maxMessages", (it) => createRunner({ session: it })],
  ["max_entries", "maxEntries", (it) => createRunner({ context: it })],
  ["maxRetrys", "maxRetries", (it) => createRunner({ retry: it })],
  ["temprature", "temperature", (it) => createRunner({ defaults: it })],
  ["baseUrl", "baseURL", (it) => createRunner({ providers: { openai: it } })],
  ["header", "headers", (it) => createRunner({ mcp: { servers: { kit: it } } })],
  ["recordIo", "recordIO", (it) => createRunner({ telemetry: it })],
  ["sessionID", "sessionId", (it) => runner().invoke("a", "hi", it)],
  ["sesion", "sessionId", (it) => runner().stream("a", "hi", it).result],
  ["toolcontext", "toolContext", (it) => runner().tools.execute("t", {}, it)],
  ["agentID", "agentId", (it) => runner().logs.getLogs(it)],
  ["agentIDs", "agentIds", (it) => createMCPServer(runner(), it)],
  ["maxDelay", "maxDelayMs", (it) => withRetry(() => 1, it)],
  ["needApproval", "needsApproval", (it) => tool("t", () => 1, it)],
  ["outputschema", "outputSchema", (it) => defineAgent(agent("a", it))],
  ["evals", "eval", (it) => runner().registerAgent(agent("a", it))],
  ["max_tokens", "maxTokens", (it) => defineAgent(agent("a", { model: { ...MODEL, ...it } }))],
  ["topp", "topP", (it) => defineAgent(agent("a", { fallbackModels: [{ ...MODEL, ...it }] }))],
  ["needApproval", "needsApproval", (it) => defineAgent(agent("a", { tools: [{ type: "inline", name: "t", ...it }] }))],
  ["testcases", "testCases", (it) => runner().eval("a", it)],
  ["testcases", "testCases", evalWith],
  ["expected", "expectedOutput", evalOf],
  ["assertion", "assertions", evalOf],
  ["wieght", "weight", (it) => evalOf({ assertions: [{ type: "contains", value: "ok", ...it }] })],
  ["WAL", "wal", (it) => new SqliteStore({ path: ":memory:", ...it })],
  ["table_prefix", "tablePrefix", (it) => new PostgresStore(it)],
])("%s is refused, and %s suggested (%#)", async (key, meant, use) => {
  const error = await rejection((async () => use({ [key]: 1 }))());
  expect(error).toBeInstanceOf(ValidationError);
  expect(error.message).toMatch(new RegExp(`\`${key}\`.*Did you mean \`${meant}\``));
});

test("an eval case takes no unknown key at all", async () => {
  await expect(evalOf({ wanted: "no" })).rejects.toThrow(/`wanted` in `testCases\[0\]`.*expectedOutput/);
});

test("other keys are the user's own", async () => {
  const own = { _id: 1, user: "u", output: "o", mode: "m", created_at: "then", tag: "t", inputSchema: {} };
  expect(defineAgent(agent("a", own))).toMatchObject(own);
  expect((await runner().invoke("a", "hi", { requestId: "r" })).output).toBe("ok");
});

function storing(text) {
  const store = new JsonFileStore(tempFolder({ "agents/stored.json": text }));
  return scripted(["ok"], { store });
}

test("a stored agent with a misspelt key still runs, with one warning", async () => {
  const emit = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => emit.mockRestore());
  const { runner } = storing(JSON.stringify(agent("stored", { exampels: [] })));
  expect((await runner.invoke("stored", "hi")).output).toBe("ok");
  expect(await runner.getAgent("stored")).toHaveProperty("exampels");
  expect(emit.mock.calls).toEqual([[expect.stringContaining("Did you mean `examples`"), "AgentRunnerWarning"]]);
});

test.each([
  ["needsApproval", { tools: [{ type: "inline", name: "refund", needs_approval: true }] }],
  ["outputSchema", { output_schema: { type: "object" } }],
  ["contextWrite", { contextwrite: false }],
])("a stored agent with a misspelt `%s` opens, but does not run", async (meant, fields) => {
  const emit = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => emit.mockRestore());
  const { runner } = storing(JSON.stringify(agent("stored", fields)));
  await expect(runner.invoke("stored", "hi")).rejects.toThrow(`Did you mean \`${meant}\``);
  expect(await runner.getAgent("stored")).toMatchObject(fields);
});

test("a whole number may be written as a float", async () => {
  const written = (number) =>
    JSON.stringify(agent("stored", { model: { ...MODEL, maxTokens: 0 } })).replace(":0", `:${number}`);
  for (const number of ["1200.0", "1.2e3"]) {
    const { runner, requests } = storing(written(number));
    await runner.invoke("stored", "hi");
    expect(requests[0].model.maxTokens).toBe(1200);
  }
  await expect(storing(written("1200.5")).runner.invoke("stored", "hi")).rejects.toThrow("maxTokens");
});
