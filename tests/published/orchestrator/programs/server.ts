import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { toNodeListener } from "runners/http";
import { createOrchestratorHandler } from "runners/orchestrator";

const handler: (request: Request) => Promise<Response> = createOrchestratorHandler();

const server = createServer(toNodeListener(handler)).listen(0, "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
