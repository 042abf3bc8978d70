import { createRequire } from "node:module";
import { homedir } from "node:os";
import { join } from "node:path";
import { aptInstall, isRootOnDebian } from "./commands.mjs";

/** The path of a browser for headless runs, installed first if there is none. Needs the addon to be built. */
export async function ensureBrowser() {
  const { findBrowser } = createRequire(import.meta.url)("@runner-kit/native");
  try {
    return findBrowser(true);
  } catch (error) {
    // Installing another browser would not mend a CHROME_PATH that points nowhere.
    if (process.env.CHROME_PATH) throw error;
  }
  if (isRootOnDebian()) installDebianPackage();
  else await downloadChromeForTesting();
  return findBrowser(true);
}

function installDebianPackage() {
  console.error("setup: no browser found; installing Debian's chromium-headless-shell");
  // With no font at all, text has no size and nothing that holds only text can be clicked.
  aptInstall("chromium-headless-shell", "fonts-liberation");
}

async function downloadChromeForTesting() {
  const cacheDir = process.env.PUPPETEER_CACHE_DIR || join(homedir(), ".cache", "puppeteer");
  console.error(`setup: no browser found; downloading Chrome for Testing's headless shell to ${cacheDir}`);
  // Imported late, since this script starts before any dependency is installed.
  const { Browser, detectBrowserPlatform, install, resolveBuildId } = await import("@puppeteer/browsers");
  const browser = Browser.CHROMEHEADLESSSHELL;
  try {
    const buildId = await resolveBuildId(browser, detectBrowserPlatform(), "stable");
    await install({ browser, buildId, cacheDir, downloadProgressCallback: "default" });
  } catch (cause) {
    const advice = "Install Chrome or Chromium, or set CHROME_PATH to one.";
    throw new Error(`the browser could not be downloaded (${cause.message}). ${advice}`, { cause });
  }
}
