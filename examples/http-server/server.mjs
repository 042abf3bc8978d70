// Serves the checks beside this file. Run `node server.mjs`, then open the address that it prints.
import { createServer } from "node:http";
import { createHttpRunner, toNodeListener } from "runners/http";
import * as runners from "./checks.mjs";

const handler = createHttpRunner({ runners, region: process.env.RUNNER_REGION });

const server = createServer(toNodeListener(handler)).listen(process.env.PORT ?? 3000, "127.0.0.1", () => {
  console.log(`Try the checks at http://127.0.0.1:${server.address().port}/api/runner/docs`);
});
