// Starts and stops one app.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ENV } from "./environment.mjs";

/** Long enough for a first start, which installs the app. */
const START_LIMIT_MS = 600_000;
const KEPT_LOG_CHARACTERS = 2000;

// An app has its own process group, which Ctrl+C does not reach. Exiting runs the handler that ends it.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(128 + constants.signals[signal]));

export async function sparePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** Calls `use` with the origin of a freshly seeded copy of the flow's app. */
export async function withApp({ app, start }, { release = "old", fault = "" }, use) {
  const port = await sparePort();
  const origin = `http://127.0.0.1:${port}`;
  const state = mkdtempSync(join(tmpdir(), "app-"));
  const server = spawn(join(app.folder, "up.sh"), [release, String(port)], {
    env: { ...ENV, APP_FAULT: fault, TMPDIR: state },
    stdio: ["ignore", "ignore", "pipe"],
    detached: true,
  });
  let log = "";
  server.stderr.on("data", (chunk) => {
    log = (log + chunk).slice(-KEPT_LOG_CHARACTERS);
  });
  const exited = once(server, "exit");
  const isRunning = () => server.exitCode === null && server.signalCode === null;
  const stop = () => isRunning() && process.kill(-server.pid, "SIGKILL");
  process.on("exit", stop);

  try {
    const deadline = Date.now() + START_LIMIT_MS;
    while (!(await fetch(origin + start).catch(() => false))) {
      if (!isRunning() || Date.now() > deadline) throw new Error(`${app.name} (${release}) did not start:\n${log}`);
      await sleep(100);
    }
    return await use(origin);
  } finally {
    process.off("exit", stop);
    stop();
    await exited;
    rmSync(state, { recursive: true, maxRetries: 5 });
  }
}
