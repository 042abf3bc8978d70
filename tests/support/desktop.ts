// A display of the test's own, with a mouse and a keyboard that are outside the browser.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { onTestFinished, vi } from "vitest";

/** No person is quicker from one action to the next. */
const PAUSE_MS = 200;

export async function openDesktop() {
  const options = ["-displayfd", "1", "-screen", "0", "1400x760x24", "-nolisten", "tcp"];
  const server = spawn("Xvfb", options, { stdio: ["ignore", "pipe", "ignore"] });
  onTestFinished(() => void server.kill());
  const DISPLAY = `:${String((await once(server.stdout, "data"))[0]).trim()}`;

  async function xdotool(...args) {
    const { stdout } = await promisify(execFile)("xdotool", args.map(String), { env: { ...process.env, DISPLAY } });
    await sleep(PAUSE_MS);
    return stdout.trim();
  }

  return {
    DISPLAY,
    xdotool,
    type: (text) => xdotool("type", text),
    key: (...keys) => xdotool("key", ...keys),
    /** Waits for a window with this title. There is no window manager to give it the keyboard. */
    async focus(title) {
      const search = () => xdotool("search", "--onlyvisible", "--name", title, "windowfocus", "--sync");
      await vi.waitFor(search, { timeout: 30_000, interval: 200 });
    },
  };
}
