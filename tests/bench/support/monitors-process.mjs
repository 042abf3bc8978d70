// An orchestrator with the options that its parent sends first. Each later message asks for its memory.
import { once } from "node:events";
import { createServer } from "node:http";
import { toNodeListener } from "runners/http";
import { createOrchestratorHandler } from "runners/orchestrator";

const [options] = await once(process, "message");
const handler = createOrchestratorHandler(options);
await handler.ready();
const server = createServer(toNodeListener(handler));
await once(server.listen(0, "127.0.0.1"), "listening");
process.on("message", () => process.send(Math.round(process.memoryUsage.rss() / 2 ** 20)));
process.send(`http://127.0.0.1:${server.address().port}`);
