import { type MCPTransport, StdioTransport, TransportLink } from "@runner-kit/internal/mcp";
import type { MCPServerOptions } from "@runner-kit/native/types/agent";
import { Caller } from "../caller.js";
import { argumentJson } from "../engine.js";
import { keyChecker } from "../keys.js";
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
  /** As `connect`, but it resolves once the client has gone, and keeps Node alive until then. */
  serve(transport: MCPTransport): Promise<void>;
  close(): Promise<void>;
}

const checkOptionKeys = keyChecker<MCPServerOptions>("the options", { name: true, version: true, agentIds: true });

/** Offers each of the runner's agents as a tool named `invoke_<id>`. */
export function createMCPServer(runner: Runner, options: MCPServerOptions = {}): MCPServerHandle {
  checkOptionKeys(options);
  const [parts, settings] = [partsOf(runner), argumentJson(options, "The options")];
  const links = new Set<TransportLink>();
  function attend(transport: MCPTransport, isBackground: boolean): Promise<unknown> {
    const link = new TransportLink(transport);
    const caller = new Caller(parts, {}, { answer: (request) => link.answer(request), isBackground });
    links.add(link);
    return caller
      .run((engine, tasks, callbacks) => engine.serveMcp(tasks, callbacks, settings))
      .finally(() => links.delete(link));
  }
  async function serve(transport: MCPTransport): Promise<void> {
    await Promise.all([attend(transport, false), transport.start()]);
  }
  const server: MCPServer = {
    async connect(transport) {
      attend(transport, true).catch((error: Error) => transport.onerror?.(error));
      await transport.start();
    },
    async close() {
      await Promise.all([...links].map((link) => link.close()));
    },
  };
  const connect = (transport: MCPTransport): Promise<MCPServer> => server.connect(transport).then(() => server);
  return { server, connect, serve, start: () => connect(new StdioTransport()), close: () => server.close() };
}
