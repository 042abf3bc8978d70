// Starts two regional runner servers and an orchestrator on loopback, and checks a shop from both regions.
// Run `node demo.mjs`. The shop knows only euros, so one check fails in `us`.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const BIN = fileURLToPath(new URL("bin/runners.cjs", import.meta.resolve("runners/package.json")));
// One token for all: the command sends it to the orchestrator, and the orchestrator to the regions.
const RUNNERS_TOKEN = randomUUID();
const children = [];
process.on("exit", () => children.map((child) => child.kill()));
process.on("SIGTERM", () => process.exit(143));

/** What `npx runners …` does. */
function runners(args, { env, stdout = "inherit" } = {}) {
  const child = spawn(process.execPath, [BIN, ...args], {
    cwd: fileURLToPath(new URL(".", import.meta.url)),
    env: { ...process.env, RUNNERS_TOKEN, ...env },
    stdio: ["ignore", stdout, "inherit"],
  });
  children.push(child);
  return child;
}

/** Gives the server's address. Leave `--store` out to keep runs in a SQLite file. */
async function serve(env) {
  const { stdout } = runners(["serve", "--port", "0", "--store", ":memory:"], { env, stdout: "pipe" });
  for await (const line of createInterface(stdout)) return line.match(/http:\S+/)[0];
  throw new Error("The server did not start");
}

const shop = createServer((_request, response) => response.end("Teapot, 24 €")).listen(0, "127.0.0.1");
const [eu, us] = await Promise.all([serve({ RUNNER_REGION: "eu" }), serve({ RUNNER_REGION: "us" })]);
const regions = { eu: `${eu}/api/runner`, us: `${us}/api/runner` };
const orchestrator = await serve({ PLAYWRIGHT_RUNNERS: JSON.stringify(regions) });

const url = `http://127.0.0.1:${shop.address().port}`;
const [status] = await once(runners(["run", "--remote", orchestrator, "--region", "eu,us", "--url", url]), "exit");
process.exit(status);
