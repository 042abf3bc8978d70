import { type MCPTransport, StdioTransport, TransportLink } from "@runner-kit/bridge/mcp";
import type { MCPServerOptions } from "@runner-kit/native/types/agent";
import { Caller } from "../caller.js";
import { toJson } from "../engine.js";
import { partsOf, type Runner } from "../runner.js";

export type { MCPServerOptions, MCPTransport };

export interface MCPServer {
  /** Serves one more client. Its messages reach the engine in the order received. */
  connect(transport: MCPTransport): Promise<void>;
  close(): Promise<void>;
}

export interface MCPServerHandle {
  server: MCPServer;
  /** Serves on stdio. */
  start(): Promise<MCPServer>;
  /** Takes a transport of the MCP SDK. */
  connect(transport: MCPTransport): Promise<MCPServer>;
  close(): Promise<void>;
}

/** Offers each of the runner's agents as a tool named `invoke_<id>`. */
export function createMCPServer(runner: Runner, options: MCPServerOptions = {}): MCPServerHandle {
  const [parts, settings] = [partsOf(runner), toJson(options, "The options")];
  const links = new Set<TransportLink>();
  const server: MCPServer = {
    async connect(transport) {
      const link = new TransportLink(transport);
      const caller = new Caller(parts, {}, { answer: (request) => link.answer(request), isBackground: true });
      const served = caller.run((engine, tasks, hosted) => engine.serveMcp(tasks, hosted, settings));
      links.add(link);
      served.catch((error: Error) => transport.onerror?.(error)).finally(() => links.delete(link));
      await transport.start();
    },
    async close() {
      await Promise.all([...links].map((link) => link.close()));
    },
  };
  const connect = (transport: MCPTransport): Promise<MCPServer> => server.connect(transport).then(() => server);
  return { server, connect, start: () => connect(new StdioTransport()), close: () => server.close() };
}
