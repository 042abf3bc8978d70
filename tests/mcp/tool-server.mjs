// A tool server made with the official SDK. Run as a program, it serves on stdio.
import { once } from "node:events";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const PAGE_SIZE = 2;
const text = (value) => ({ content: [{ type: "text", text: value }] });
const waits = { started: 0, cancelled: 0 };

export const ECHO_SCHEMA = { type: "object", properties: { say: { type: "string" } }, required: ["say"] };
const TOOLS = {
  echo: ({ say }) => text(say),
  reply: (result) => result,
  throw: () => Promise.reject(new Error("the handler threw")),
  flood: ({ mebibytes }) => text("x".repeat(mebibytes * 2 ** 20)),
  state: () => ({ content: [], structuredContent: { ...waits, pid: process.pid, env: process.env } }),
  async wait(_, { signal }) {
    waits.started++;
    await once(signal, "abort");
    waits.cancelled++;
    return text("too late");
  },
};
export const TOOL_NAMES = Object.keys(TOOLS);

export function toolServer() {
  const server = new Server({ name: "tools", version: "1.0.0" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
    const start = Number(params?.cursor ?? 0);
    const end = start + PAGE_SIZE;
    const tools = TOOL_NAMES.slice(start, end).map((name) => ({
      name,
      description: `The ${name} tool`,
      inputSchema: name === "echo" ? ECHO_SCHEMA : { type: "object" },
    }));
    return { tools, nextCursor: end < TOOL_NAMES.length ? String(end) : undefined };
  });
  server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) => TOOLS[params.name](params.arguments, extra));
  return server;
}

if (process.argv[1] === import.meta.filename) {
  if (process.argv.includes("--stubborn")) {
    setInterval(() => {}, 1000);
    process.on("SIGTERM", () => {});
  }
  process.on("SIGUSR2", () => {
    throw new Error(`the key ${process.env.KEY} has expired`);
  });
  await toolServer().connect(new StdioServerTransport());
}
