// Ties each browser context to the runner that opened it, and to that run's restrictions.
import { holdProcess } from "@runner-kit/internal/task";
import native from "@runner-kit/native";
import type { Browser, BrowserContext, BrowserContextOptions } from "playwright-core";
import { currentScope } from "../scope.js";
import { collectEvidence } from "./evidence.js";
import { notePasswords } from "./passwords.js";

/** The same function, keeping Node alive until it settles. */
export function holding<Args extends unknown[], T>(work: (...args: Args) => Promise<T>): (...args: Args) => Promise<T> {
  return (...args) => work(...args).finally(holdProcess());
}

/** `browser.newPage` opens its context through `newContext` too. */
export function scopeContexts(browser: Browser, isSandboxed: boolean): void {
  const open = browser.newContext.bind(browser);
  browser.newContext = holding(async (options?: BrowserContextOptions): Promise<BrowserContext> => {
    const scope = currentScope();
    const server = scope?.proxy;
    if (server && options?.proxy) {
      throw new Error("A run for an untrusted caller cannot use its own proxy, which might reach private addresses");
    }
    if (!isSandboxed) native.admitWithoutSandbox(Boolean(server));
    const context = await open(server ? { ...options, proxy: { server, bypass: "<-loopback>" } } : options);
    const release = holdProcess();
    context.close = holding(context.close.bind(context));
    scope?.resources.add(context);
    context.once("close", () => {
      scope?.resources.delete(context);
      release();
    });
    if (scope?.hasEnded) {
      await context.close();
      throw new Error("The runner has ended, so it can open no more pages");
    }
    if (scope) {
      const { passwords } = scope.seenSecrets();
      const logins = [options?.httpCredentials, options?.proxy].flat();
      passwords.push(...logins.flatMap((login) => login?.password ?? []));
      await notePasswords(context, passwords);
    }
    // A stranger is not shown the pages.
    if (scope && !server) scope.readEvidence = collectEvidence(context);
    if (server) {
      await context.addInitScript(native.WITHOUT_WEBRTC);
      await context.route(/^(?!https?:)/i, (route) => route.abort("accessdenied"));
    }
    return context;
  });
}
