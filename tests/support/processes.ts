// Finds a run's Chrome by the private TMPDIR that its profile lives in. Reads /proc, so Linux only.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";

const PROFILE_PREFIX = "runner-kit-profile-";
const TCP_LISTEN = "0A";

export function profileFolders(tmp) {
  return readdirSync(tmp).filter((name) => name.startsWith(PROFILE_PREFIX));
}

/** The processes whose command line names a profile in `tmp`, and their descendants. */
export function chromeProcesses(tmp) {
  const all = readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => ({
      pid: Number(pid),
      parent: Number(readIfAlive(`/proc/${pid}/status`).match(/^PPid:\s*(\d+)/m)?.[1]),
      commandLine: readIfAlive(`/proc/${pid}/cmdline`),
    }));
  const found = new Set(all.filter(({ commandLine }) => commandLine.includes(join(tmp, PROFILE_PREFIX))));
  for (const { pid } of found) {
    for (const child of all.filter(({ parent }) => parent === pid)) found.add(child);
  }
  return [...found];
}

/** A process that has ended but not been reaped has an empty command line. */
export function isRunning(pid) {
  return readIfAlive(`/proc/${pid}/cmdline`) !== "";
}

/** The local addresses on which any of these processes listens. */
export function listeningAddresses(pids) {
  const open = new Set(pids.flatMap(openFiles));
  return ["tcp", "tcp6"]
    .flatMap((table) => readIfAlive(`/proc/net/${table}`).split("\n"))
    .map((row) => row.trim().split(/\s+/))
    .filter((columns) => columns[3] === TCP_LISTEN && open.has(`socket:[${columns[9]}]`))
    .map((columns) => columns[1]);
}

function openFiles(pid) {
  const descriptors = unlessGone(() => readdirSync(`/proc/${pid}/fd`), []);
  return descriptors.map((descriptor) => unlessGone(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`), ""));
}

export function readIfAlive(path) {
  return unlessGone(() => readFileSync(path, "utf8"), "");
}

function unlessGone(read, fallback) {
  try {
    return read();
  } catch {
    return fallback;
  }
}
