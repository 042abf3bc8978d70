import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { constants } from "node:os";
import { resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "../..");

export function isInstalled(program) {
  return !spawnSync(program, ["--version"], { stdio: "ignore" }).error;
}

/** Runs one set-up step in the project's root, or throws. It prints to stderr: stdout is the final command's. */
export function runStep(program, args, env = {}) {
  const { error, status, signal } = spawnSync(program, args, {
    cwd: ROOT,
    env: { ...process.env, ...env },
    stdio: ["ignore", process.stderr, process.stderr],
  });
  if (status !== 0) {
    throw new Error(
      `\`${[program, ...args].join(" ")}\` failed: ${error?.message ?? signal ?? `exit status ${status}`}`,
    );
  }
}

// By ID rather than /etc/debian_version, which Ubuntu has too though it lacks the package.
export function isRootOnDebian() {
  const release = "/etc/os-release";
  return process.getuid?.() === 0 && existsSync(release) && /^ID="?debian"?$/m.test(readFileSync(release, "utf8"));
}

export function aptInstall(...packages) {
  const env = { DEBIAN_FRONTEND: "noninteractive" };
  runStep("apt-get", ["update", "-qq"], env);
  runStep("apt-get", ["install", "-y", "-qq", "--no-install-recommends", ...packages], env);
}

/** Runs a program in the foreground and gives its exit status as a shell would report it. */
export async function runToExit(program, args, env) {
  const child = spawn(program, args, { env: { ...process.env, ...env }, stdio: "inherit" });
  // Dying first would leave the program running with nobody waiting for it.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
  const [status, signal] = await once(child, "exit");
  return status ?? 128 + constants.signals[signal];
}
