// Replies of 1 GiB from each kind of server that we call, to a process that cannot allocate as much.
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { expect, test } from "vitest";
import { client, passAll, scriptedRegion } from "../orchestrator/harness.ts";
import { serveHosted } from "../support/hosted.ts";
import { serveModel } from "../support/model-server.ts";
import { project } from "../support/projects.ts";
import { listen } from "../support/runners-api.ts";
import { replyTo } from "./flooding-mcp.mjs";
import { bin, capMemory, flood, mebibytes, runCapped, serveNoop, show, startCapped, TOKEN, timed } from "./support.ts";

const [WHOLE, STREAMED] = ["application/json", "text/event-stream"];

function pour(response, type, pieces = flood()) {
  response.writeHead(200, { "content-type": type });
  if (type === STREAMED) response.write("data: ");
  pipeline(pieces, response).catch(() => "The caller hangs up, as it should");
}

test.each(["invoke", "stream"])("a model's reply to %s", async (mode) => {
  const { baseURL } = await serveModel((response, { body }) => pour(response, body.stream ? STREAMED : WHOLE));
  const script = `import { createRunner } from "@agent-runner/core";
    const runner = createRunner({ providers: { openai: { baseURL: "${baseURL}", apiKey: "unused" } } });
    runner.registerAgent({ id: "a", name: "A", systemPrompt: "Answer.", model: { provider: "openai", name: "m" } });
    const run = runner.${mode}("a", "hi");
    await (run.result ?? run).catch((error) => console.log(error.message));`;
  expect(await timed(`reply to ${mode}`, () => runCapped(script))).toMatch(/64 MiB/);
});

const mcpOverHttp = (type) => async () => ({
  url: await listen(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const message = await json(request);
    if (!("id" in message)) return response.writeHead(202).end();
    pour(response, message.method === "tools/call" ? type : WHOLE, replyTo(message));
  }),
});

test.each([
  ["stdio", () => ({ command: process.execPath, args: [join(import.meta.dirname, "flooding-mcp.mjs")] })],
  ["HTTP, whole", mcpOverHttp(WHOLE)],
  ["HTTP, streamed", mcpOverHttp(STREAMED)],
])("an MCP reply over %s", async (transport, serve) => {
  const script = `import { MCPClientManager } from "@agent-runner/core";
    const clients = new MCPClientManager({ kit: ${JSON.stringify(await serve())} });
    await clients.executeTool("kit", "flood", {}).catch((error) => console.log(error.code, error.message));
    await clients.shutdown();`;
  const refusal = await timed(`MCP reply over ${transport}`, () => runCapped(script));
  expect(refusal).toMatch(/^MCP_ERROR .*(64 MiB|67108864)/);
});

test.each([WHOLE, STREAMED])("a hosted reply as %s", async (type) => {
  const get_test_details = () => (response) => {
    capMemory(runner.child.pid);
    pour(response, type);
  };
  const runner = (await serveHosted([], { tools: { get_test_details } })).start();
  const { code, stdout } = await timed(`hosted reply as ${type}`, () => runner.finish());
  expect([code, stdout]).toEqual([1, expect.stringContaining("64 MiB")]);
});

test("a region's answer, after which the orchestrator goes on", async () => {
  const eu = await scriptedRegion((response, call, count) =>
    count === 1 ? pour(response, WHOLE) : passAll(response, call),
  );
  const { child, url } = await serveNoop({ start: startCapped, regions: { eu: eu.url } });
  const run = () => client(url, TOKEN).run({ mode: "remote", runners: [{ name: "noop", region: "eu" }] });
  expect(await timed("region's answer", run)).toMatchObject({
    state: "failed",
    jobs: [{ error: expect.stringContaining("64 MiB") }],
  });
  expect((await run()).summary.passed).toBe(1);
  show("orchestrator", { peakMiB: mebibytes(child.pid, "VmHWM") });
});

test("an alert channel's refusal", async () => {
  const hook = await listen((_request, response) => {
    pipeline(flood(), response.writeHead(500)).catch(() => "The caller hangs up, as it should");
  });
  const cwd = project({ "runners.config.mjs": `export default { alerts: [{ webhook: "${hook}" }] }` });
  const { exited } = await startCapped(cwd, [bin("runners"), "alerts", "test"]);
  expect(await timed("channel's answer", () => exited)).toMatchObject({
    code: 1,
    stdout: "✗ webhook 1 answered 500\n",
  });
});
