import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { createRunner, MCPClientManager } from "@agent-runner/core";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { onTestFinished } from "vitest";

export const STDIO = { command: process.execPath, args: [join(import.meta.dirname, "tool-server.mjs")] };
export const HTTP_MODES = [
  ["stateful JSON", { stateful: true, enableJsonResponse: true }],
  ["stateful SSE", { stateful: true, enableJsonResponse: false }],
  ["stateless JSON", { stateful: false, enableJsonResponse: true }],
  ["stateless SSE", { stateful: false, enableJsonResponse: false }],
];
export const USAGE = { promptTokens: 1, completionTokens: 1, totalTokens: 2 };

/** Serves Streamable HTTP on loopback, handing each new transport to `connect`. Set `status` to refuse requests. */
export async function serveHttp(connect, { stateful = true, enableJsonResponse = false } = {}) {
  const site = { requests: [], sessions: new Map(), status: undefined };
  const server = createServer(async (request, response) => {
    const body = request.method === "POST" ? await json(request) : undefined;
    site.requests.push({ headers: request.headers, body });
    const id = request.headers["mcp-session-id"];
    if (site.status) return response.writeHead(site.status).end();
    if (id && !site.sessions.has(id)) return response.writeHead(404).end();
    if (!id && !body) return response.writeHead(405).end();
    if (id) return site.sessions.get(id).handleRequest(request, response, body);
    const transport = new StreamableHTTPServerTransport({
      enableJsonResponse,
      sessionIdGenerator: stateful ? randomUUID : undefined,
      onsessioninitialized: (newId) => site.sessions.set(newId, transport),
      onsessionclosed: (oldId) => site.sessions.delete(oldId),
    });
    if (!stateful) response.on("close", () => transport.close());
    await connect(transport);
    await transport.handleRequest(request, response, body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(site, { server, url: `http://127.0.0.1:${server.address().port}/mcp` });
}

export function manager(servers) {
  const clients = new MCPClientManager(servers);
  onTestFinished(() => clients.shutdown());
  return clients;
}

/** Its agent `user` makes the calls that it is given as `[name, args]`, then answers. `seen` has the model's requests. */
export function runnerUsing(servers, tools = Object.keys(servers).map((server) => ({ type: "mcp", server }))) {
  const seen = [];
  async function generateText(request) {
    seen.push(request);
    const { role, content } = request.messages.at(-1);
    const calls = role === "user" ? JSON.parse(content) : [];
    const toolCalls = calls.map(([name, args], index) => ({ id: `c${index}`, name, args }));
    return { text: "done", toolCalls, usage: USAGE, finishReason: "stop" };
  }
  const runner = createRunner({ mcp: { servers }, modelProvider: { generateText } });
  runner.registerAgent({ id: "user", name: "User", systemPrompt: "Work.", model: { provider: "p", name: "m" }, tools });
  onTestFinished(() => runner.shutdown());
  return { runner, seen, call: (calls, options) => runner.invoke("user", JSON.stringify(calls), options) };
}
