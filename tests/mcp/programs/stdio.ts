import { createMCPServer } from "@agent-runner/core/mcp-server";
import { runnerWithAgents } from "./agents.js";

await createMCPServer(await runnerWithAgents()).start();
