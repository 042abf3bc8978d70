// Prints one handler's requests per second. Usage: node execute-rate.mjs <runners | hono> <requests> <in flight>
import assert from "node:assert/strict";
import { executeMany, HANDLERS, noopBody, post } from "./execute-handlers.mjs";

const handler = await HANDLERS[process.argv[2]]();
const [requests, inFlight] = process.argv.slice(3).map(Number);

assert.equal((await post(handler, noopBody(1))).status, 400, "the handler does not validate input");
await executeMany(handler, noopBody("warm-up"), requests / 4, inFlight);
const start = performance.now();
await executeMany(handler, noopBody("timed"), requests, inFlight);
console.log(JSON.stringify(requests / ((performance.now() - start) / 1000)));
