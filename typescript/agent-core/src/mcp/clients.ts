import { fromJson } from "@runner-kit/internal/json";
import native from "@runner-kit/native";
import type { MCPServerConfig, RemoteTool, ServerStatus } from "@runner-kit/native/types/agent";
import { argumentJson, call, task } from "../engine.js";

export type MCPServerDetails = ServerStatus;
export type MCPServerStatus = Omit<ServerStatus, "toolNames">;
export type MCPTool = RemoteTool & { execute(input: unknown): Promise<unknown> };

const clients = new WeakMap<MCPClientManager, native.McpClients>();

export function clientsOf(manager: MCPClientManager): native.McpClients {
  return clients.get(manager) as native.McpClients;
}

/** Connections to MCP tool servers. One that has failed or died is opened again on its next use. */
export class MCPClientManager {
  #initialized = false;

  constructor(servers: Record<string, MCPServerConfig> = {}) {
    clients.set(
      this,
      call(() => new native.McpClients(argumentJson(servers, "The MCP servers"))),
    );
  }

  get initialized(): boolean {
    return this.#initialized;
  }

  /** Connects to all. A failure is kept in that server's status. */
  async initialize(): Promise<void> {
    await task((tasks) => clientsOf(this).connect(tasks));
    this.#initialized = true;
  }

  getAllTools(): MCPTool[] {
    const tools = fromJson(clientsOf(this).tools());
    return tools.map((tool) => ({ ...tool, execute: (input) => this.executeTool(tool.serverName, tool.name, input) }));
  }

  getToolsFromServer(server: string, toolNames?: string[]): MCPTool[] {
    return this.getAllTools().filter(
      ({ serverName, name }) => serverName === server && (!toolNames?.length || toolNames.includes(name)),
    );
  }

  executeTool(server: string, tool: string, input: unknown): Promise<unknown> {
    return task((tasks) => clientsOf(this).call(tasks, server, tool, argumentJson(input, "The input")));
  }

  getStatus(): MCPServerStatus[] {
    return this.#details().map(({ toolNames: _, ...status }) => status);
  }

  getServerStatus(server: string): MCPServerDetails | null {
    return this.#details().find(({ name }) => name === server) ?? null;
  }

  async shutdown(): Promise<void> {
    this.#initialized = false;
    await task((tasks) => clientsOf(this).close(tasks));
  }

  #details(): MCPServerDetails[] {
    return fromJson(clientsOf(this).statuses());
  }
}
