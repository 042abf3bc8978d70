import { spawnSync } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Finding } from "./finding.js";

/** Into Puppeteer's cache, where the engine looks. A machine with a display gets a browser with a window too. */
export function fetchBrowser(version: string): Finding {
  const { PUPPETEER_CACHE_DIR, RUNNERS_BROWSER_MIRROR: mirror, DISPLAY, WAYLAND_DISPLAY } = process.env;
  const folder = PUPPETEER_CACHE_DIR || join(homedir(), ".cache", "puppeteer");
  const hasDisplay = process.platform === "darwin" || DISPLAY || WAYLAND_DISPLAY;
  for (const browser of ["chrome-headless-shell", ...(hasDisplay ? ["chrome"] : [])]) {
    const install = ["install", `${browser}@${version}`, "--path", folder, ...(mirror ? ["--base-url", mirror] : [])];
    const { status } = spawnSync("npx", ["--yes", "@puppeteer/browsers@2", ...install], { stdio: ["ignore", 2, 2] });
    if (status !== 0) {
      const cure = "Install Chrome or Chromium with your package manager, or set CHROME_PATH.";
      return { subject: "Download", says: `${browser}@${version} could not be fetched`, cure };
    }
  }
  return { subject: "Download", says: `is in ${folder}` };
}
