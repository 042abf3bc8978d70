// A real PgBouncer on a free loopback port.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import { findPgBouncer } from "../../scripts/setup/postgres.mjs";
import { freePort, owner } from "./postgres.mjs";

const PROGRAM = findPgBouncer();

/** Says so when there is none. With `CI` set, that is an error. */
export function hasPgBouncer(): boolean {
  if (PROGRAM) return true;
  if (process.env.CI) throw new Error("pgbouncer was not found, and CI may skip nothing");
  console.warn("Skipped what needs PgBouncer, which was not found.");
  return false;
}

/** Pools the database at `direct` until the current test ends. Gives its URL through the pooler. */
export async function throughPgBouncer(cluster, direct: string, settings = {}): Promise<string> {
  const [url, port] = [new URL(direct), await freePort()];
  const all = {
    listen_addr: "127.0.0.1",
    listen_port: port,
    unix_socket_dir: "",
    auth_type: "scram-sha-256",
    auth_file: cluster.addFile("pgbouncer-users", `"${url.username}" "${url.password}"\n`),
    ...settings,
  };
  const lines = Object.entries(all).map(([key, value]) => `${key} = ${value}`);
  const config = ["[databases]", `* = host=127.0.0.1 port=${url.port}`, "[pgbouncer]", ...lines, ""].join("\n");
  const file = cluster.addFile(`pgbouncer-${port}.ini`, config);
  const child = spawn(PROGRAM, [file], { ...owner(), stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
  });
  let log = "";
  await new Promise((resolve, reject) => {
    child.stderr.on("data", (chunk) => {
      log = (log + chunk).slice(-4000);
      if (log.includes("process up")) resolve(undefined);
    });
    exited.then(() => reject(new Error(`PgBouncer did not start:\n${log}`)), reject);
  });
  return Object.assign(url, { port }).href;
}
