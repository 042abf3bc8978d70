// A tool server of revision 2026-07-28 alone, made with the official SDK. Run as a program, it serves on stdio.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

export function modernServer(names = ["echo"]) {
  const server = new McpServer({ name: "modern", version: "1.0.0" });
  const inputSchema = z.object({ say: z.string() });
  const add = (name) =>
    server.registerTool(name, { inputSchema }, ({ say }) => ({ content: [{ type: "text", text: say }] }));
  names.forEach(add);
  server.registerTool("grow", {}, () => {
    add("grown");
    return { content: [] };
  });
  return server;
}

if (process.argv[1] === import.meta.filename) serveStdio(() => modernServer(), { legacy: "reject" });
