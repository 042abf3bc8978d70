// The one Chromium that all runners of a process share.
import type { ChildProcess } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { mkdtempSync, rmSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { holdProcess } from "@runner-kit/internal/task";
import { messageOf } from "@runner-kit/internal/values";
import native from "@runner-kit/native";
import type { Browser } from "playwright-core";
import { currentScope, Scope, within } from "../scope.js";
import { tidyAfter } from "./cleanup.js";
import { holding, scopeContexts } from "./contexts.js";

let current: Promise<Browser> | undefined;

export async function sharedBrowser(): Promise<Browser> {
  current ??= launch();
  const asked = current;
  const forgetIt = (): void => {
    if (current === asked) current = undefined;
  };
  const browser = await asked.catch((error: unknown) => {
    forgetIt();
    throw error;
  });
  if (browser.isConnected()) return browser;
  forgetIt();
  return sharedBrowser();
}

/** Closes every context. A later `withPlaywright` starts afresh. */
export async function closeBrowser(): Promise<void> {
  const closing = current?.catch(() => undefined);
  current = undefined;
  await (await closing)?.close();
}

async function launch(): Promise<Browser> {
  const { chromium } = await import("playwright-core").catch((cause: NodeJS.ErrnoException) => {
    if (!cause.code?.includes("MODULE_NOT_FOUND")) throw cause;
    throw new Error("withPlaywright needs Playwright. Install it with `npm install playwright-core`.", { cause });
  });
  const executablePath = native.findBrowser(true);
  const chromiumSandbox = native.isSandboxWorthTrying();
  // Named by us, so that it can be removed after a kill. Downloads and videos land in it.
  const artifactsDir = mkdtempSync(join(tmpdir(), "runner-kit-artifacts-"));

  // Playwright does not expose its child, which must let go of Node: only open contexts keep the process alive.
  const launching = new Scope();
  const children: ChildProcess[] = [];
  const noteChild = (event: unknown): void => {
    if (currentScope() !== launching) return;
    const child = (event as { process: ChildProcess }).process;
    children.push(child);
    child.once("spawn", () => tidyAfter(child, artifactsDir));
  };
  const release = holdProcess();
  subscribe("child_process", noteChild);
  try {
    // Signals are the program's own. Chromium ends by itself when its pipe closes.
    const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };
    const options = { executablePath, headless: true, chromiumSandbox, artifactsDir, ...signals };
    const browser = await within(launching, () => chromium.launch(options));
    for (const child of children) for (const handle of [child, ...child.stdio]) (handle as Socket | null)?.unref();
    browser.close = holding(browser.close.bind(browser));
    scopeContexts(browser, chromiumSandbox);
    return browser;
  } catch (error) {
    rmSync(artifactsDir, { recursive: true, force: true });
    if (chromiumSandbox && native.noteSandboxFailure(messageOf(error))) return launch();
    throw error;
  } finally {
    unsubscribe("child_process", noteChild);
    release();
  }
}
