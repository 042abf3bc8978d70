// The one Chromium that all runners of a process share.
import type { ChildProcess } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import type { Socket } from "node:net";
import { holdProcess } from "@runner-kit/bridge/task";
import native from "@runner-kit/native";
import type { Browser } from "playwright-core";
import { currentScope, Scope, within } from "../scope.js";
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

  // Playwright does not expose its child, which must let go of Node: only open contexts keep the process alive.
  const launching = new Scope();
  const children: ChildProcess[] = [];
  const noteChild = (event: unknown): void => {
    if (currentScope() === launching) children.push((event as { process: ChildProcess }).process);
  };
  const release = holdProcess();
  subscribe("child_process", noteChild);
  try {
    // Signals are the program's own. Chromium ends by itself when its pipe closes.
    const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };
    const browser = await within(launching, () => chromium.launch({ executablePath, headless: true, ...signals }));
    for (const child of children) for (const handle of [child, ...child.stdio]) (handle as Socket | null)?.unref();
    browser.close = holding(browser.close.bind(browser));
    scopeContexts(browser);
    return browser;
  } finally {
    unsubscribe("child_process", noteChild);
    release();
  }
}
