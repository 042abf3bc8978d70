// Revisions, transports, redirects and changing tools, against the official SDK's servers.
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { modernServer } from "./modern-server.mjs";
import { manager, runnerUsing, serveHttp } from "./support.ts";
import { toolServer } from "./tool-server.mjs";

const headers = { "X-Api-Key": "open-sesame" };
const echo = (config) => manager({ kit: config }).executeTool("kit", "echo", { say: "hi" });

async function listen(handle) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    handle(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { server, requests, origin: `http://127.0.0.1:${server.address().port}` };
}

async function serveModern(names) {
  const handler = createMcpHandler(() => modernServer(names), { legacy: "reject" });
  onTestFinished(() => handler.close());
  return { handler, ...(await listen(toNodeHandler(handler))) };
}

async function serveSse(connect) {
  const site = await listen((request, response) => {
    if (request.url.startsWith("/messages")) return site.transport.handlePostMessage(request, response);
    if (request.method !== "GET") return response.writeHead(405).end();
    site.transport = new SSEServerTransport("/messages", response);
    return connect(site.transport);
  });
  return Object.assign(site, { url: `${site.origin}/sse` });
}

test("a stdio server of 2026-07-28 alone is reached, and its new tools are seen", async () => {
  const clients = manager({
    kit: { command: process.execPath, args: [join(import.meta.dirname, "modern-server.mjs")] },
  });
  expect(await clients.executeTool("kit", "echo", { say: "hi" })).toBe("hi");
  await clients.executeTool("kit", "grow", {});
  await expect.poll(() => clients.getServerStatus("kit").toolNames).toContain("grown");
});

test("an HTTP server of 2026-07-28 alone is followed, also once its subscription has broken", async () => {
  const names = ["echo"];
  const { handler, origin, server } = await serveModern(names);
  const { runner, seen, call } = runnerUsing({ kit: { url: origin } });
  expect((await call([["mcp__kit__echo", { say: "hi" }]])).toolCalls[0].output).toBe("hi");
  names.push("second");
  handler.notify.toolsChanged();
  await expect.poll(() => runner.mcp.serverStatus("kit").toolNames).toContain("second");
  server.closeAllConnections();
  names.push("third");
  await expect.poll(() => call([]).then(() => seen.at(-1).tools.map(({ name }) => name))).toContain("mcp__kit__third");
});

test.each([
  ["Streamable HTTP", serveHttp],
  ["SSE", serveSse],
])("over %s, tools come and go as the server says", async (_, serve) => {
  const server = new McpServer({ name: "changing", version: "1.0.0" });
  const first = server.registerTool("first", {}, () => ({ content: [] }));
  const { url } = await serve((transport) => server.connect(transport));
  const { runner, seen, call } = runnerUsing({ kit: { url } });
  await call([]);
  first.remove();
  server.registerTool("second", {}, () => ({ content: [{ type: "text", text: "new" }] }));
  // The client opens its stream for notices only after it has connected.
  const listed = () => server.server.sendToolListChanged().then(() => runner.tools.list().map(({ name }) => name));
  await expect.poll(listed).toEqual(["mcp__kit__second"]);
  expect((await call([["mcp__kit__second", {}]])).toolCalls[0].output).toBe("new");
  expect(seen.at(-1).tools).toHaveLength(1);
});

test("an older SSE server gets the headers, and is connected again after its stream ends", async () => {
  const site = await serveSse((transport) => toolServer().connect(transport));
  const clients = manager({ kit: { url: site.url, headers } });
  expect(await clients.executeTool("kit", "echo", { say: "hi" })).toBe("hi");
  await site.transport.close();
  await expect.poll(() => clients.getServerStatus("kit").connected).toBe(false);
  expect(await clients.executeTool("kit", "echo", { say: "again" })).toBe("again");
  expect(new Set(site.requests.map((request) => request.headers["x-api-key"]))).toEqual(new Set(["open-sesame"]));
});

test.each([307, 308])("a %i within the origin is followed, with the headers", async (status) => {
  const site = await serveHttp((transport) => toolServer().connect(transport));
  const [handle] = site.server.listeners("request");
  site.server.removeAllListeners("request").on("request", (request, response) => {
    if (request.url === "/mcp") response.writeHead(status, { location: "/mcp/" }).end();
    else handle(request, response);
  });
  expect(await echo({ url: site.url, headers })).toBe("hi");
  expect(site.requests.at(-1).headers["x-api-key"]).toBe("open-sesame");
});

test("nothing is sent to another origin, whether a redirect or an SSE endpoint names it", async () => {
  const other = await listen((_, response) => response.end());
  const redirecting = await listen((_, response) => response.writeHead(307, { location: other.origin }).end());
  const pointing = await listen(({ method }, response) => {
    if (method !== "GET") return response.writeHead(405).end();
    return response
      .writeHead(200, { "content-type": "text/event-stream" })
      .write(`event: endpoint\ndata: ${other.origin}\n\n`);
  });
  for (const { origin } of [redirecting, pointing])
    await expect(echo({ url: origin, headers })).rejects.toThrow(`another origin, ${other.origin}`);
  expect(other.requests).toEqual([]);
});

test("a redirect in a circle, and an address that is no server, are named", async () => {
  const circle = await listen((_, response) => response.writeHead(307, { location: "/" }).end());
  await expect(echo({ url: circle.origin })).rejects.toThrow(/too many redirects/);
  const absent = await listen((_, response) => response.writeHead(404).end());
  await expect(echo({ url: absent.origin })).rejects.toThrow(/404/);
});
