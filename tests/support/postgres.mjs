// A private PostgreSQL cluster on a free loopback port, for tests and benchmarks.
import { execFile, execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { findPostgres } from "../../scripts/setup/postgres.mjs";

const PROGRAMS = findPostgres();
const SETTINGS = {
  listen_addresses: "127.0.0.1",
  unix_socket_directories: "",
  fsync: "off",
  full_page_writes: "off",
  max_connections: 200,
};

/** Says so when there is none. With `CI` set, that is an error. */
export function hasPostgres() {
  if (PROGRAMS) return true;
  const missing = "PostgreSQL's initdb was not found on PATH or under /usr/lib/postgresql";
  if (process.env.CI) throw new Error(`${missing}, and CI may skip nothing`);
  console.warn(`Skipped what needs PostgreSQL. ${missing}.`);
  return false;
}

/** Runs SQL through a client that is not ours, and gives the rows. */
export async function query(url, sql, values) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql, values).finally(() => client.end())).rows;
}

/** Gives a running cluster. The caller must `destroy()` it. */
export async function startPostgres() {
  const cluster = new Cluster(await freePort());
  try {
    await cluster.initialise();
    await cluster.start();
    return cluster;
  } catch (error) {
    await cluster.destroy();
    throw error;
  }
}

class Cluster {
  /** The errors that the server has logged. */
  errors = [];
  #folder = mkdtempSync(join(tmpdir(), "rk-postgres-"));
  #password = randomUUID();
  #owner = owner();
  #options = { ...this.#owner, cwd: this.#folder, env: { LC_ALL: "C" } };
  #databases = 0;
  #server;
  #abandon = () => this.#server?.child.kill("SIGQUIT");

  constructor(port) {
    this.port = port;
  }

  async initialise() {
    process.on("exit", this.#abandon);
    if (this.#owner) chownSync(this.#folder, this.#owner.uid, this.#owner.gid);
    const access = ["-U", "postgres", "-A", "scram-sha-256", "--pwfile", this.addFile("password", this.#password)];
    const args = ["-D", "data", "-E", "UTF8", "--no-sync", ...access];
    await promisify(execFile)(join(PROGRAMS, "initdb"), args, this.#options);
  }

  /** Writes a file that only the server can read, and gives its path. */
  addFile(name, content) {
    const path = join(this.#folder, name);
    writeFileSync(path, content, { mode: 0o600 });
    if (this.#owner) chownSync(path, this.#owner.uid, this.#owner.gid);
    return path;
  }

  /** The port and the data are the same on every start. */
  async start(settings = {}) {
    const flags = Object.entries({ ...SETTINGS, port: this.port, ...settings }).map(([key, it]) => `--${key}=${it}`);
    const stdio = ["ignore", "ignore", "pipe"];
    const child = spawn(join(PROGRAMS, "postgres"), ["-D", "data", ...flags], { ...this.#options, stdio });
    const exited = once(child, "exit");
    this.#server = { child, exited };
    let log = "";
    await new Promise((resolve, reject) => {
      child.stderr.on("data", (chunk) => {
        log = (log + chunk).slice(-4000);
        this.errors.push(...(String(chunk).match(/ERROR: .*/g) ?? []));
        if (log.includes("ready to accept connections")) resolve();
      });
      exited.then(() => reject(new Error(`PostgreSQL did not start:\n${log}`)), reject);
    });
  }

  /** Cuts off every client and rolls back their transactions. */
  async stop() {
    this.#server?.child.kill("SIGINT");
    await this.#server?.exited;
  }

  async restart(settings) {
    await this.stop();
    await this.start(settings);
  }

  /** The URL of a new, empty database. */
  async database() {
    const server = `postgres://postgres:${this.#password}@127.0.0.1:${this.port}`;
    const name = `test_${++this.#databases}`;
    await query(`${server}/postgres`, `CREATE DATABASE ${name}`);
    return `${server}/${name}`;
  }

  async destroy() {
    await this.stop();
    process.off("exit", this.#abandon);
    rmSync(this.#folder, { recursive: true, force: true });
  }
}

/** The server refuses to run as root. */
export function owner() {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag) => Number(execFileSync("id", [flag, "postgres"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
