// Playwright tidies up in an exit handler, which a killed process never runs. So a shell outlives us to do it.
import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";

const PROFILE_FLAG = "--user-data-dir=";
/** A line on stdin says that Chrome has ended, and the end of stdin that we have. */
const SCRIPT = `read -r _ || kill -9 "-$0" 2>/dev/null; rm -rf -- "$@" 2>/dev/null || { sleep 1; rm -rf -- "$@"; }`;

/** Removes the browser's profile and `artifactsDir` once it or this process has ended, however that came. */
export function tidyAfter(chrome: ChildProcess, artifactsDir: string): void {
  const profile = chrome.spawnargs.find((flag) => flag.startsWith(PROFILE_FLAG))?.slice(PROFILE_FLAG.length);
  if (!profile) return;
  const shell = spawn("/bin/sh", ["-c", SCRIPT, String(chrome.pid), profile, artifactsDir], {
    // A terminal's Ctrl-C must not reach it.
    detached: true,
    stdio: ["pipe", "ignore", "inherit"],
  });
  shell.on("error", () => {}).unref();
  (shell.stdin as Socket).on("error", () => {}).unref();
  chrome.once("exit", () => shell.stdin.end("\n"));
}
