// Serves one handler on a loopback port, which it sends to its parent. Usage: fork execute-server.mjs <runners | hono>
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { toNodeListener } from "runners/http";
import { HANDLERS } from "./execute-handlers.mjs";

const side = process.argv[2];
const listener = (side === "hono" ? getRequestListener : toNodeListener)(await HANDLERS[side]());
const server = createServer(listener).listen(0, "127.0.0.1", () => process.send(server.address().port));
