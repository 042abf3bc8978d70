import { createRunner, defineAgent } from "@agent-runner/core";
import { createMCPServer } from "@agent-runner/core/mcp-server";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { ask, model, show } from "./shared.js";

const runner = createRunner({
  mcp: {
    servers: {
      remote: { url: process.env.TOOLS_URL },
      local: { command: process.execPath, args: [process.env.TOOLS_PROGRAM ?? ""] },
    },
  },
});
runner.registerAgent(
  defineAgent({
    id: "crier",
    name: "Crier",
    systemPrompt: "Make announcements.",
    model,
    tools: [
      { type: "mcp", server: "remote", tools: ["echo"] },
      { type: "mcp", server: "local" },
    ],
  }),
);
show("mcp", await ask(runner, "crier", "Announce closing time"));

const server = createMCPServer(runner);
const client = new Client({ name: "reader", version: "1.0.0" });
const [near, far] = InMemoryTransport.createLinkedPair();
await server.connect(near);
await client.connect(far);
show("mcpServer", await client.callTool({ name: "invoke_crier", arguments: { input: "Are you open?" } }));
await server.close();
await runner.shutdown();
