import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { createMCPServer } from "@agent-runner/core";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { expect, onTestFinished, test } from "vitest";
import { linkPackages } from "../support/projects.ts";
import { compileStrict } from "../support/typecheck.ts";
import { hangs, runnerWithAgents } from "./programs/agents.ts";
import { HTTP_MODES, manager, serveHttp } from "./support.ts";

const success = (text) => ({ content: [{ type: "text", text }] });
const failure = (pattern) => ({ isError: true, content: [{ type: "text", text: expect.stringMatching(pattern) }] });

async function serve(options) {
  const handle = createMCPServer(await runnerWithAgents(), options);
  onTestFinished(() => handle.close());
  return handle;
}

async function clientOn(transport) {
  const client = new Client({ name: "test", version: "1.0.0" });
  await client.connect(transport);
  onTestFinished(() => client.close());
  return client;
}

async function clientOf(handle) {
  const [ours, theirs] = InMemoryTransport.createLinkedPair();
  expect(await handle.connect(ours)).toBe(handle.server);
  return clientOn(theirs);
}

async function expectAgents(client) {
  expect(client.getServerVersion()).toMatchObject({ name: "agent-runner", version: expect.stringMatching(/^\d+\./) });
  const { tools } = await client.listTools();
  const inputSchema = { properties: { input: { type: "string" }, sessionId: { type: "string" } }, required: ["input"] };
  expect(tools).toMatchObject([
    { name: "invoke_parrot", description: expect.stringContaining("Repeats things"), inputSchema },
    { name: "invoke_stored", inputSchema },
  ]);
  expect(JSON.stringify(tools)).not.toContain("Private instructions");
  for (const [name, args, expected] of [
    ["invoke_parrot", { input: "one 📮", sessionId: "s" }, success("heard one 📮")],
    ["invoke_parrot", { input: "two", sessionId: "s" }, success("heard one 📮, two")],
    ["invoke_stored", { input: "three" }, success("heard three")],
    ["invoke_parrot", { input: "fail" }, failure(/^Error: .*the model is away/)],
    ["invoke_parrot", {}, failure(/^Error: .*input/)],
    ["invoke_nobody", { input: "hi" }, failure(/^Error: .*not found/)],
  ]) {
    expect(await client.callTool({ name, arguments: args })).toMatchObject(expected);
  }
  expect(await client.ping()).toEqual({});
}

test.each(HTTP_MODES)("agents are served over %s, to the SDK's client and ours", async (_, mode) => {
  const { url } = await serveHttp((await serve()).connect, mode);
  await expectAgents(await clientOn(new StreamableHTTPClientTransport(new URL(url))));
  expect(await manager({ own: { url } }).executeTool("own", "invoke_parrot", { input: "us" })).toBe("heard us");
});

test("the SDK's transports compile against connect, and start() serves on stdio", async () => {
  const program = join(linkPackages(compileStrict(join(import.meta.dirname, "programs"))), "stdio.js");
  await expectAgents(await clientOn(new StdioClientTransport({ command: process.execPath, args: [program] })));

  const call = {
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { name: "invoke_parrot", arguments: { input: "b\u2028y\u2029e" } },
  };
  // Only a line feed or the end of input ends a message, and this one spans several chunks.
  const input = `not JSON\r\n\n${JSON.stringify(call).replace(",", `,\r${" ".repeat(200_000)}`)}`;
  const { status, stdout } = spawnSync(process.execPath, [program], { input, encoding: "utf8", timeout: 20_000 });
  expect(status).toBe(0);
  expect(
    stdout
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([{ error: { code: -32700 } }, { id: 1, result: success("heard b\u2028y\u2029e") }]);
});

test("options name the server, and agentIds limits both listing and calling", async () => {
  const client = await clientOf(await serve({ name: "desk", version: "4.5.6", agentIds: ["stored"] }));
  expect(client.getServerVersion()).toMatchObject({ name: "desk", version: "4.5.6" });
  expect((await client.listTools()).tools).toMatchObject([{ name: "invoke_stored" }]);
  const hidden = await client.callTool({ name: "invoke_parrot", arguments: { input: "hi" } });
  expect(hidden).toMatchObject(failure(/^Error: .*not found/));
});

test.each(["the request is cancelled", "the client leaves", "the server closes"])("a run ends when %s", async (how) => {
  const [handle, controller] = [await serve(), new AbortController()];
  const client = await clientOf(handle);
  hangs.length = 0;
  const call = client.callTool({ name: "invoke_parrot", arguments: { input: "hang" } }, undefined, {
    signal: controller.signal,
  });
  const outcome = call.catch((error) => error);
  await expect.poll(() => hangs.length).toBe(1);
  if (how === "the request is cancelled") controller.abort();
  else await (how === "the client leaves" ? client : handle).close();
  expect(await outcome).toBeInstanceOf(Error);
  await expect.poll(() => hangs[0].aborted).toBe(true);
});

test("a served agent cannot read the session of one that is not served", async () => {
  const runner = await runnerWithAgents();
  await runner.invoke("parrot", "private", { sessionId: "theirs" });
  const handle = createMCPServer(runner, { agentIds: ["stored"] });
  onTestFinished(() => handle.close());
  const client = await clientOf(handle);
  const ask = (sessionId) => client.callTool({ name: "invoke_stored", arguments: { input: "hi", sessionId } });
  expect(await ask("theirs")).toMatchObject(failure(/not served here/));
  expect([await ask("own"), await ask("own")]).toMatchObject([success("heard hi"), success("heard hi, hi")]);
});
