// Samples the resident memory of a process and its descendants. Reads /proc, so elsewhere it reports zero.
import { readdirSync, readFileSync } from "node:fs";

/** Gives a function that stops the sampling and returns the peaks in MiB. */
export function watchMemory(pid, intervalMs = 250) {
  const peaks = { own: 0, descendants: 0 };
  const timer = setInterval(() => {
    peaks.own = Math.max(peaks.own, mebibytes(pid, "status", "VmHWM"));
    // Chrome's processes share most of their pages; the proportional size counts each page once.
    const total = descendants(pid).reduce((sum, child) => sum + mebibytes(child, "smaps_rollup", "Pss"), 0);
    peaks.descendants = Math.max(peaks.descendants, total);
  }, intervalMs).unref();
  return () => {
    clearInterval(timer);
    return peaks;
  };
}

function descendants(root) {
  const pids = unlessGone(() => readdirSync("/proc"), []).filter((name) => /^\d+$/.test(name));
  const parents = pids.map((pid) => [Number(pid), procField(pid, "status", "PPid")]);
  const below = (parent) => parents.filter(([, of]) => of === parent).flatMap(([pid]) => [pid, ...below(pid)]);
  return below(root);
}

function mebibytes(pid, file, name) {
  return procField(pid, file, name) / 1024;
}

function procField(pid, file, name) {
  const content = unlessGone(() => readFileSync(`/proc/${pid}/${file}`, "utf8"), "");
  return Number(content.match(new RegExp(`^${name}:\\s*(\\d+)`, "m"))?.[1] ?? 0);
}

function unlessGone(read, fallback) {
  try {
    return read();
  } catch {
    return fallback;
  }
}
